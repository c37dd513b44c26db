// Package background counts the library's own goroutines, which runtime.NumGoroutine leaves out.
package background

var count int

//go:gort op atomic_add
func add(place *int, delta int) int

// Count returns how many there are.
func Count() int { return add(&count, 0) }

// Add changes the count.
func Add(delta int) { add(&count, delta) }

// Detach keeps this goroutine, and those that it starts, from belonging to a call of the host's.
//
//go:gort host leave_call
func Detach()
