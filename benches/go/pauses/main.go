// The longest pause of a collection, for live heaps of 10 MB, 100 MB and 1 GB. It runs on gort and
// on Go alike.
//
// A tree of 32-byte nodes stays alive while one goroutine makes garbage through five collections.
// The pause is what the runtime reports. The stall is the longest that the goroutine took over a
// thousand allocations, so it also counts the marking that Go makes an allocator help with.
package main

import (
	"fmt"
	"runtime"
	"time"
)

const collections = 5

type node struct {
	left, right *node
	payload     [2]int
}

var garbage *node

func grow(nodes int) *node {
	if nodes == 0 {
		return nil
	}
	return &node{left: grow(nodes / 2), right: grow((nodes - 1) / 2)}
}

// churn makes garbage until so many more collections have ended.
func churn(count uint32) (pause, stall time.Duration) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	for end := stats.NumGC + count; stats.NumGC < end; {
		before := stats.PauseTotalNs
		for range 50 {
			start := time.Now()
			for range 1000 {
				garbage = new(node)
			}
			stall = max(stall, time.Since(start))
		}
		runtime.ReadMemStats(&stats)
		pause = max(pause, time.Duration(stats.PauseTotalNs-before))
	}
	return pause, stall
}

func main() {
	for _, megabytes := range []int{10, 100, 1000} {
		tree := grow(megabytes * 1_000_000 / 32)
		churn(2) // The heap reaches its full size, so that page faults are not counted.
		pause, stall := churn(collections)
		fmt.Printf("%4d MB: pause %.2f ms, stall %.2f ms\n", megabytes, pause.Seconds()*1e3, stall.Seconds()*1e3)
		runtime.KeepAlive(tree)
	}
}
