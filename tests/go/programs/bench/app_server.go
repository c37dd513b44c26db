// A pool of workers: requests with contexts and timers, a select over many channels, and shared state.
package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type user struct{}

type job struct {
	ctx   context.Context
	key   int
	reply chan int
}

type store struct {
	sync.RWMutex
	counts map[int]int
}

func (s *store) touch(key int) {
	s.RLock()
	count := s.counts[key]
	s.RUnlock()
	if count < 50 {
		s.Lock()
		defer s.Unlock()
		s.counts[key]++
	}
}

func work(lanes *[6]chan job, quit <-chan struct{}, s *store, served *atomic.Int64) {
	for {
		var j job
		select {
		case j = <-lanes[0]:
		case j = <-lanes[1]:
		case j = <-lanes[2]:
		case j = <-lanes[3]:
		case j = <-lanes[4]:
		case j = <-lanes[5]:
		case <-quit:
			return
		}
		select {
		case <-j.ctx.Done():
		default:
			s.touch(j.key)
			served.Add(1)
			j.reply <- j.key + j.ctx.Value(user{}).(int)
		}
	}
}

func main() {
	var lanes [6]chan job
	for i := range lanes {
		lanes[i] = make(chan job, 8)
	}
	quit, s := make(chan struct{}), &store{counts: map[int]int{}}
	var served, total atomic.Int64
	for range 4 {
		go work(&lanes, quit, s, &served)
	}
	var clients sync.WaitGroup
	for id := range 32 {
		clients.Go(func() {
			session := context.WithValue(context.Background(), user{}, id)
			for i := range 20_000 {
				ctx, cancel := context.WithTimeout(session, time.Minute)
				j := job{ctx, i % 500, make(chan int, 1)}
				lanes[i%len(lanes)] <- j
				select {
				case answer := <-j.reply:
					total.Add(int64(answer))
				case <-ctx.Done():
				}
				cancel()
			}
		})
	}
	clients.Wait()
	close(quit)
	fmt.Println(served.Load(), total.Load(), len(s.counts))
}
