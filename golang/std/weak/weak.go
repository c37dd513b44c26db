// Package weak has pointers that do not keep their targets alive.
package weak

import "unsafe"

// A Pointer leads to the collector's cell for its target. A target has one, so they compare as it did.
type Pointer[T any] struct {
	_    [0]*T
	cell unsafe.Pointer
}

//go:gort op make_weak
func makeWeak(object unsafe.Pointer) unsafe.Pointer

//go:gort op load_weak
func loadWeak(cell unsafe.Pointer) unsafe.Pointer

func Make[T any](ptr *T) Pointer[T] {
	if ptr == nil {
		return Pointer[T]{}
	}
	return Pointer[T]{cell: makeWeak(unsafe.Pointer(ptr))}
}

func (p Pointer[T]) Value() *T { return (*T)(loadWeak(p.cell)) }
