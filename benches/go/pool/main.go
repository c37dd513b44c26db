// The work of benches/pool.rs on sync.Pool. Given a number of goroutines and how many buffers each
// holds at once, it prints the least nanoseconds that a goroutine took for a Get and a Put.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"
	"time"
)

const pairs = 1 << 21

var pool = sync.Pool{New: func() any { return new([4096]byte) }}

func work(count int) {
	if count == 1 {
		for range pairs {
			buffer := pool.Get().(*[4096]byte)
			buffer[0] = 1
			pool.Put(buffer)
		}
		return
	}
	var held [64]*[4096]byte
	for range pairs / count {
		for i := range held[:count] {
			held[i] = pool.Get().(*[4096]byte)
			held[i][0] = 1
		}
		for _, buffer := range held[:count] {
			pool.Put(buffer)
		}
	}
}

func main() {
	threads, _ := strconv.Atoi(os.Args[1])
	count, _ := strconv.Atoi(os.Args[2])
	best := time.Duration(math.MaxInt64)
	for range 9 {
		var group sync.WaitGroup
		start := time.Now()
		for range threads {
			group.Go(func() { work(count) })
		}
		group.Wait()
		best = min(best, time.Since(start))
	}
	fmt.Println(float64(best) / pairs)
}
