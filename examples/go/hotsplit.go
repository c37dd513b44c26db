// The hot split. Compare `gort run hotsplit.go` with `GOCOPYSTACK=0 gort run hotsplit.go`.
package main

import (
	"fmt"
	"time"
)

// Go clears a frame's arrays on every call, which is most of the cost with either kind of stack.
//
//go:noinline
func callee(at int) int {
	var large [8192]int
	large[at%len(large)] = at
	return large[at/2%len(large)]
}

func main() {
	const calls = 200_000
	var small [896]int
	start := time.Now()
	for i := range calls {
		small[i%len(small)] += callee(i)
	}
	fmt.Println(time.Since(start)/calls, "a call, from a 7 KiB frame to a 64 KiB one")
}
