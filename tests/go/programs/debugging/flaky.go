// Each argument names a bug that shows in only some interleavings. It exits with 1 if it did.
package main

import (
	"os"
	"sync"
	"sync/atomic"
)

var (
	plain   int
	counter atomic.Int64
	a, b    sync.Mutex
)

func both(first, second func()) {
	var group sync.WaitGroup
	group.Go(first)
	group.Go(second)
	group.Wait()
}

func twice(work func()) { both(work, work) }

func nested(outer, inner *sync.Mutex) func() {
	return func() {
		outer.Lock()
		inner.Lock()
		inner.Unlock()
		outer.Unlock()
	}
}

func isRight(bug string) bool {
	switch bug {
	case "increment":
		twice(func() { plain++ })
		return plain == 2
	case "atomics":
		twice(func() { counter.Store(counter.Load() + 1) })
		return counter.Load() == 2
	case "check-then-act":
		twice(func() {
			a.Lock()
			isFirst := plain == 0
			a.Unlock()
			if isFirst {
				a.Lock()
				plain++
				a.Unlock()
			}
		})
		return plain == 1
	case "deadlock":
		both(nested(&a, &b), nested(&b, &a))
	}
	return true
}

func main() {
	if !isRight(os.Args[1]) {
		os.Exit(1)
	}
}
