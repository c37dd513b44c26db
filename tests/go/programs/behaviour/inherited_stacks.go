// Goroutines that take over from deep ones do not keep their large stacks.
package main

import (
	"fmt"
	"runtime"
)

func descend(depth int) int {
	if depth == 0 {
		return 1
	}
	return depth*descend(depth-1) + 1
}

func main() {
	done, forever := make(chan int), make(chan int)
	for range 500 {
		go func() { done <- descend(3000) }()
		<-done
		go func() { done <- 0; <-forever }()
		<-done
	}
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Println(stats.StackInuse < 8<<20)
}
