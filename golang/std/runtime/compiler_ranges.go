package runtime

// failYield panics for a loop's body that was called in a state other than ready.
func failYield(state int) {
	after := "function for loop body returned false"
	switch state {
	case 1:
		after = "loop body panic"
	case 2:
		after = "whole loop exit"
	}
	panic(plainError("runtime error: range function continued iteration after " + after))
}

func failSwallowedPanic() {
	panic(plainError("runtime error: range function recovered a loop body panic and did not resume panicking"))
}

// A rangeDefer is a call that the body of a loop over a function has deferred.
type rangeDefer struct {
	call    func()
	earlier *rangeDefer
}

func deferInRange(latest **rangeDefer, call func()) { *latest = &rangeDefer{call, *latest} }

// runRangeDefers is deferred in their place. It is a wrapper, so that they can recover.
//
//go:gort wrapper
func runRangeDefers(latest **rangeDefer) {
	if deferred := *latest; deferred != nil {
		*latest = deferred.earlier
		defer runRangeDefers(latest)
		deferred.call()
	}
}
