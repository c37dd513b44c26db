// Locks, atomics, channels and pools lose nothing while workers keep joining and leaving.
package main

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type shared struct {
	mutex           sync.Mutex
	rw              sync.RWMutex
	locked, written int
	added           atomic.Int64
	tokens          chan int
	pool            sync.Pool
}

func (s *shared) step() {
	s.mutex.Lock()
	s.locked++
	s.mutex.Unlock()
	s.rw.Lock()
	s.written++
	s.written++
	s.rw.Unlock()
	s.rw.RLock()
	if s.written%2 != 0 {
		panic("a reader met a writer")
	}
	s.rw.RUnlock()
	s.added.Add(1)
	s.tokens <- <-s.tokens + 1

	lent := s.pool.Get().(*atomic.Bool)
	if lent.Swap(true) {
		panic("a pooled item was lent twice")
	}
	lent.Store(false)
	s.pool.Put(lent)
}

func exclusion() {
	s := &shared{tokens: make(chan int, 2), pool: sync.Pool{New: func() any { return new(atomic.Bool) }}}
	s.tokens <- 0
	s.tokens <- 0
	var wg sync.WaitGroup
	wg.Go(func() {
		for range 500_000 {
			s.step()
		}
	})
	wg.Go(func() {
		for range 200 {
			time.Sleep(20 * time.Microsecond)
			for range 500 {
				s.step()
			}
		}
	})
	wg.Wait()
	fmt.Println(s.locked, s.written, s.added.Load(), <-s.tokens+<-s.tokens)
}

func fairness() {
	ready, idle := make(chan int), make(chan int)
	close(ready)
	var counts [3]int
	for range 30_000 {
		select {
		case <-ready:
			counts[0]++
		case <-idle:
		case <-ready:
			counts[1]++
		case <-ready:
			counts[2]++
		}
	}
	fmt.Println("fair:", min(counts[0], counts[1], counts[2]) > 9000)
}

func polling() {
	poll := func(c chan int) (sent, received bool) {
		select {
		case c <- 1:
			sent = true
		default:
		}
		select {
		case <-c:
			received = true
		default:
		}
		return sent, received
	}
	fmt.Println(poll(nil))
	fmt.Println(poll(make(chan int)))
	fmt.Println(poll(make(chan int, 1)))

	meeting := make(chan int)
	go func() { meeting <- <-meeting }()
	for sent, received := false, false; !received; {
		if !sent {
			select {
			case meeting <- 1:
				sent = true
			default:
			}
			continue
		}
		select {
		case _, received = <-meeting:
		default:
		}
	}
	close(meeting)
	defer func() { fmt.Println(recover()) }()
	poll(meeting)
}

func main() {
	exclusion()
	fairness()
	polling()
}
