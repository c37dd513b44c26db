// Soak keeps 100,000 goroutines at mixed work, replacing each in time, and prints the process's
// memory. Its argument is the number of minutes.
package main

import (
	"context"
	"fmt"
	"math/rand"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const goroutines = 100_000

var (
	buffers = sync.Pool{New: func() any { return new([]byte) }}
	lock    sync.Mutex
	table   = map[int]*string{}
	tasks   atomic.Int64
)

func descend(depth int) int {
	if depth == 0 {
		panic("bottom")
	}
	return depth * descend(depth-1)
}

var chores = []func(){
	func() {
		defer func() { recover() }()
		descend(rand.Intn(2000))
	},
	func() {
		buffer := buffers.Get().(*[]byte)
		*buffer = append((*buffer)[:0], make([]byte, rand.Intn(20_000))...)
		buffers.Put(buffer)
	},
	func() {
		key, text := rand.Intn(200_000), fmt.Sprint(rand.Int())
		lock.Lock()
		defer lock.Unlock()
		if table[key] = &text; key%2 == 0 {
			delete(table, key+1)
		}
	},
	func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Duration(rand.Intn(2000))*time.Microsecond)
		defer cancel()
		answer := make(chan map[string]int, 1)
		go func() { answer <- map[string]int{"answer": 42} }()
		select {
		case <-answer:
		case <-ctx.Done():
		}
	},
	func() { runtime.SetFinalizer(new([64]int), func(*[64]int) {}) },
}

func work() {
	for range 1 + rand.Intn(10) {
		time.Sleep(time.Duration(rand.Intn(20_000)) * time.Millisecond)
		chores[rand.Intn(len(chores))]()
		tasks.Add(1)
	}
	go work()
}

func status(field string) string {
	text, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(text), field)
	return strings.Fields(rest)[0]
}

func main() {
	minutes, _ := strconv.Atoi(os.Args[1])
	for range goroutines {
		go work()
	}
	for minute := 1; minute <= minutes; minute++ {
		time.Sleep(time.Minute)
		fmt.Printf("minute %2d: %s KiB resident, %s at most, %s threads, %d tasks\n",
			minute, status("VmRSS:"), status("VmHWM:"), status("Threads:"), tasks.Load())
	}
}
