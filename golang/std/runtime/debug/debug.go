// Package debug sets the runtime's limits, and prints stacks.
package debug

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"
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

type GCStats struct {
	LastGC         time.Time
	NumGC          int64
	PauseTotal     time.Duration
	Pause          []time.Duration
	PauseEnd       []time.Time
	PauseQuantiles []time.Duration
}

// ReadGCStats knows only the last pause, and not when it was.
func ReadGCStats(stats *GCStats) {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	last := time.Duration(m.PauseNs[uint8(m.NumGC-1)])
	stats.NumGC, stats.PauseTotal = int64(m.NumGC), time.Duration(m.PauseTotalNs)
	stats.Pause = append(stats.Pause[:0], last)[:min(m.NumGC, 1)]
	stats.PauseEnd = append(stats.PauseEnd[:0], time.Time{})[:len(stats.Pause)]
	for i := range stats.PauseQuantiles {
		stats.PauseQuantiles[i] = last
	}
}

// These three have no effect: threads are not limited, a fault at a bad address is not caught, and
// there is one kind of traceback.

var (
	moreThreads  atomic.Int64 // than Go starts by allowing
	panicOnFault atomic.Bool
)

func SetMaxThreads(threads int) int     { return 10_000 + int(moreThreads.Swap(int64(threads)-10_000)) }
func SetPanicOnFault(enabled bool) bool { return panicOnFault.Swap(enabled) }
func SetTraceback(level string)         {}
