package plugin

import (
	"fmt"
	"host"
	"sync"
	"time"
)

func Add(a, b int64) int64 { return a + b }
func Format(n int) string  { return fmt.Sprintf("%d items", n) }

func count(n int64, add func(a, b int64) int64) (sum int64) {
	for range n {
		sum = add(sum, 1)
	}
	return sum
}

func CallAdd(n int64) int64         { return count(n, host.Add) }
func CallBlockingAdd(n int64) int64 { return count(n, host.BlockingAdd) }
func CallAsyncAdd(n int64) int64    { return count(n, host.AsyncAdd) }
func CallLength(n int64) int64 {
	return count(n, func(sum, _ int64) int64 { return sum + host.Length("twenty bytes of text")/20 })
}

type Point struct {
	X, Y float64
	Name string
}

func Text(s string) string                { return s }
func Bytes(b []byte) []byte               { return b }
func Points(p []Point) []Point            { return p }
func Map(m map[string]int) map[string]int { return m }

func Spin() {
	for {
	}
}

// Each of these allocates without end.

type node struct{ left, right *node }

var kept []any

func Nodes() {
	for list := new(node); ; kept = append(kept[:0], list) {
		list = &node{list, new(node)}
	}
}

func Buffers() {
	for size := 1; ; size = size*7%100_003 + 1 {
		buffer := make([]byte, size)
		for i := range buffer {
			buffer[i] = 1
		}
		kept = append(kept, buffer)
	}
}

func Appends() {
	for all := []int{}; ; kept = append(kept[:0], &all) {
		all = append(all, 1)
	}
}

func Maps() {
	for table, i := map[int]*int{}, 0; ; i++ {
		table[i] = new(int)
	}
}

func Strings() {
	for table, i := map[string]string{}, 0; ; i++ {
		table[Format(i)] = Format(-i)
	}
}

func Channels() {
	for size := 0; ; size = (size + 5) % 80 {
		channel := make(chan int, size)
		for range size {
			channel <- 1
		}
		kept = append(kept, channel)
	}
}

func descend(depth int, done chan bool) int {
	if depth == 0 {
		done <- true
		time.Sleep(time.Hour)
		return 0
	}
	return descend(depth-1, done) * depth
}

func Stacks() {
	for depth, done := 1, make(chan bool); ; depth = depth*7%100_003 + 1 {
		go descend(depth, done)
		<-done
	}
}

// Phases leaves much free stack memory behind before it fills the heap.
func Phases() {
	for done, i := make(chan bool), 0; i < 3; i++ {
		var all sync.WaitGroup
		for range 400 {
			all.Go(func() { visit(1500, done) })
		}
		for range 800 {
			<-done
		}
		all.Wait()
	}
	Buffers()
}

func visit(depth int, done chan bool) int {
	if depth == 0 {
		done <- true
		done <- true
		return 0
	}
	return visit(depth-1, done) * depth
}

func Queues() {
	for size := 1; ; size += size/2 + 1 {
		queue := make(chan [8]int, size)
		for range size {
			queue <- [8]int{}
		}
	}
}

func Goroutines() {
	for done := make(chan bool); ; <-done {
		go descend(1, done)
	}
}

func Defers() {
	for i := 0; ; i++ {
		defer func() { kept = append(kept, i) }()
	}
}

func Timers() {
	for {
		time.AfterFunc(time.Hour, Spin)
	}
}
