// Package debug sets the runtime's limits, and prints stacks.
package debug

import (
	"os"
	"runtime"
)

//go:gort op set_gc_percent
func SetGCPercent(percent int) int

//go:gort op set_memory_limit
func SetMemoryLimit(limit int64) int64

//go:gort op set_stack_limit
func SetMaxStack(bytes int) int

//go:gort op release_memory
func releaseMemory()

func FreeOSMemory() {
	runtime.GC()
	releaseMemory()
}

//go:noinline
func Stack() []byte {
	for size := 1024; ; size *= 2 {
		buffer := make([]byte, size)
		if n := runtime.Stack(buffer, false); n < size {
			return buffer[:n]
		}
	}
}

func PrintStack() { os.Stderr.Write(Stack()) }
