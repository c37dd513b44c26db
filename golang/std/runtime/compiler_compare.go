package runtime

import (
	"internal/abi"
	"unsafe"
)

//go:gort op values_equal
func valuesEqual(comparer unsafe.Pointer, a, b *abi.Interface) bool

// sameData reports whether two interfaces that have one type, or are both nil, are equal.
func sameData(t *abi.Type, a, b unsafe.Pointer) bool {
	if t == nil || t.Direct && t.Comparable {
		return a == b
	}
	return sameHeld(t, a, b)
}

//go:noinline
func sameHeld(t *abi.Type, a, b unsafe.Pointer) bool {
	switch {
	case t.Kind == abi.String:
		return *(*string)(a) == *(*string)(b)
	case t.Kind <= abi.Uintptr:
		return abi.SameBytes(a, b, int(t.Size))
	}
	return valuesEqual(abi.TypeFor[any]().Comparer, &abi.Interface{Type: t, Data: a}, &abi.Interface{Type: t, Data: b})
}
