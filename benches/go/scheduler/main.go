// The work of benches/native_work/work.ir, in Go. It takes the name of the work and a count, and
// prints the seconds that it took and the bytes that are then resident.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

type object struct {
	first, second *object
	third, fourth int
}

var (
	group sync.WaitGroup
	mutex sync.Mutex
	count int
	sink  *object
)

func finish() { group.Done() }

func batches(n, size int) {
	for range n / size {
		for range size {
			group.Add(1)
			go finish()
		}
		group.Wait()
	}
}

func forkJoin(n int) int {
	if n < 2 {
		return n
	}
	result := make(chan int, 1)
	go func() { result <- forkJoin(n / 2) }()
	return forkJoin(n-n/2) + <-result
}

func producing(capacity, n int) chan int {
	channel := make(chan int, capacity)
	go func() {
		for i := range n {
			channel <- i
		}
	}()
	return channel
}

func guarded() {
	defer func() { recover() }()
	panic(&count)
}

func descend(depth int, above *int) {
	mine := depth
	if depth != 0 {
		descend(depth-1, &mine)
	}
	*above += mine
}

var work = map[string]func(n int){
	"round_trips": func(n int) {
		ping, pong := make(chan int), make(chan int)
		go func() {
			for ball := range ping {
				pong <- ball
			}
		}()
		for i := range n {
			ping <- i
			<-pong
		}
	},
	"spawns":         func(n int) { batches(n, 1000) },
	"single_spawns":  func(n int) { batches(n, 1) },
	"spawns_at_once": func(n int) { batches(n, n) },
	"fork_join":      func(n int) { forkJoin(n) },
	"yields": func(n int) {
		for range n {
			runtime.Gosched()
		}
	},
	"buffered": func(n int) {
		channel := producing(128, n)
		for range n {
			<-channel
		}
	},
	"selects": func(n int) {
		a, b, c, d := producing(0, n/4), producing(0, n/4), producing(0, n/4), producing(0, n/4)
		for range n {
			select {
			case <-a:
			case <-b:
			case <-c:
			case <-d:
			}
		}
	},
	"contention": func(n int) {
		for range 8 {
			group.Go(func() {
				for range n / 8 {
					mutex.Lock()
					count++
					mutex.Unlock()
				}
			})
		}
		group.Wait()
	},
	"panics": func(n int) {
		for range n {
			guarded()
		}
	},
	"allocation": func(n int) {
		held := &object{}
		for i := range n {
			sink = &object{first: held, third: i}
		}
	},
	"recursion": func(n int) { descend(n, new(int)) },
	"park": func(n int) {
		gate := make(chan struct{})
		group.Add(n)
		for range n {
			go func() {
				group.Done()
				<-gate
			}()
		}
		group.Wait()
	},
}

func main() {
	n, err := strconv.Atoi(os.Args[2])
	if err != nil {
		panic(err)
	}
	start := time.Now()
	work[os.Args[1]](n)
	elapsed := time.Since(start)

	var size, resident int
	pages, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(pages), &size, &resident)
	fmt.Println(elapsed.Seconds(), resident*os.Getpagesize())
}
