// A pool keeps what is in steady use, and lets go of what two collections find idle.
package main

import (
	"fmt"
	"runtime"
	"sync"
)

func main() {
	made := 0
	buffers := sync.Pool{New: func() any { made++; return new([4096]byte) }}
	for range 10 {
		for range 1000 {
			buffers.Put(buffers.Get())
		}
		runtime.GC()
	}
	fmt.Println("buffers made for 10,000 uses across 10 collections:", made)

	runtime.GC()
	buffers.Get()
	fmt.Println("after an idle collection and one more use:", made)
}
