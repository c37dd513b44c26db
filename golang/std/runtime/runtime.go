// Package runtime lets a program look at and steer the runtime.
package runtime

import (
	"internal/background"
	"internal/environment"
)

const (
	Compiler        = "gc"
	GOOS     string = "linux"
	GOARCH   string = "amd64"
)

// Version returns the release of Go whose language and library gort follows.
func Version() string { return "go1.26" }

// GOROOT returns the variable of that name, since gort was not built in one.
func GOROOT() string { return environment.Get("GOROOT") }

// Without cgo or raw system calls nothing belongs to a thread, so these have nothing to do.

func LockOSThread()     {}
func UnlockOSThread()   {}
func NumCgoCall() int64 { return 0 }

// Breakpoint panics, as no debugger knows this code.
func Breakpoint() { panic(plainError("runtime.Breakpoint: trace trap")) }

//go:gort op gosched
func Gosched()

//go:gort op goexit
func Goexit()

//go:gort host count_cpus
func NumCPU() int

//go:gort op count_goroutines
func countGoroutines() int

func NumGoroutine() int { return max(1, countGoroutines()-background.Count()) }

//go:gort op limit_workers
func limitWorkers(count int) (configured int)

//go:gort op atomic_swap
func swapInt(place *int, value int) int

//go:gort op atomic_load
func loadInt(place *int) int

// The last GOMAXPROCS that the program asked for, or 0.
var procs int

func SetDefaultGOMAXPROCS() { GOMAXPROCS(limitWorkers(0)) }

func GOMAXPROCS(n int) int {
	old := loadInt(&procs)
	if n > 0 {
		old = swapInt(&procs, n)
	}
	if configured := limitWorkers(n); old == 0 {
		return configured
	}
	return old
}
