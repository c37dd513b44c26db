// Each goroutine that leaks has a line marked "leaks N", and a go statement marked "starts N".
package main

import (
	"context"
	"os"
	"runtime"
	"sync"
	"time"
	"weak"
)

type box struct {
	sync.Mutex
	signal chan int
}

var (
	global     = make(chan int)
	globalLock sync.Mutex
	table      = map[string]*box{}
	mail       = make(chan chan int, 1)
	weakBox    weak.Pointer[box]
	cancelKept context.CancelFunc
)

func receive(c chan int) { <-c }

func leak() {
	c := make(chan int)
	go func() { // starts 1
		c <- 1 // leaks 1
	}()
	go func() { // starts 2
		var none chan int
		<-none // leaks 2
	}()
	go func() { // starts 3
		select {} // leaks 3
	}()
	go func() { // starts 4
		var own sync.Mutex
		own.Lock()
		own.Lock() // leaks 4
	}()

	var rw sync.RWMutex
	rw.Lock()
	go func() { // starts 5
		rw.RLock() // leaks 5
	}()
	go func() { // starts 6
		rw.Lock() // leaks 6
	}()

	// The second could wake the first, if it had not leaked itself.
	var group sync.WaitGroup
	cond := sync.NewCond(new(sync.Mutex))
	group.Go(func() { // starts 7
		cond.L.Lock()
		cond.Wait() // leaks 7
	})
	go func() { // starts 8
		group.Wait() // leaks 8
		cond.Signal()
	}()

	forgotten, _ := context.WithCancel(context.Background())
	go func() { // starts 9
		<-forgotten.Done() // leaks 9
	}()
	stopped := time.NewTimer(time.Hour)
	stopped.Stop()
	go func() { // starts 10
		select { // leaks 10
		case <-stopped.C:
		case <-context.Background().Done():
		}
	}()
}

func wait() {
	go receive(global)
	globalLock.Lock()
	go globalLock.Lock()
	go time.Sleep(time.Hour)

	table["a"] = &box{signal: make(chan int)}
	go receive(table["a"].signal)
	posted := make(chan int)
	mail <- posted
	go receive(posted)
	offered := make(chan int)
	go receive(offered)
	go func() {
		for {
			mail <- offered
		}
	}()

	go func() {
		select {
		case <-make(chan int):
		case <-time.After(time.Hour):
		}
	}()
	timed, _ := context.WithTimeout(context.Background(), time.Hour)
	go func() { <-timed.Done() }()
	var kept context.Context
	kept, cancelKept = context.WithCancel(context.Background())
	child, _ := context.WithCancel(kept)
	go func() { <-child.Done() }()

	// A ticker that nobody has listened to holds its channel weakly.
	ticker := time.NewTicker(time.Millisecond)
	time.Sleep(10 * time.Millisecond)
	ticker.Reset(time.Hour)
	go func() { <-ticker.C }()

	weakly := &box{signal: make(chan int)}
	weakBox = weak.Make(weakly)
	go func() {
		<-weakly.signal
		runtime.KeepAlive(weakly)
	}()

	// Two chains, which hang from either end.
	first, last := global, global
	for range 2000 {
		next := make(chan int)
		go func(in, out chan int) { out <- <-in }(first, next)
		first = next
	}
	links := make([]chan int, 2000)
	for i := range links {
		links[i] = make(chan int)
	}
	for i, link := range append(links, last)[1:] {
		go func(out chan int) { out <- <-link }(links[i])
	}
}

func main() {
	leak()
	wait()
	time.Sleep(200 * time.Millisecond)
	if len(os.Args) > 1 {
		held := make(chan int)
		go receive(held)
		defer close(held)
		time.Sleep(20 * time.Millisecond)
		os.Exit(3)
	}
}
