package runtime

import (
	"internal/abi"
	"unsafe"
)

// Past this many bytes, the C library is worth its call.
const longText = 48

//go:gort op compare_bytes
func compareBytes(a, b unsafe.Pointer, n int) int

//go:gort op trailing_zeros
func trailingZeros(word uint64) uint64

//go:gort op values_equal
func valuesEqual(comparer unsafe.Pointer, a, b *abi.Interface) bool

// difference returns the bits in which two pieces of memory differ.
func difference[Piece uint8 | uint32 | uint64](a, b unsafe.Pointer, at int) Piece {
	return *(*Piece)(unsafe.Add(a, at)) ^ *(*Piece)(unsafe.Add(b, at))
}

//go:noinline
func sameBytes(a, b unsafe.Pointer, n int) bool {
	switch {
	case n < 4:
		return n == 0 || difference[uint8](a, b, 0)|difference[uint8](a, b, n>>1)|difference[uint8](a, b, n-1) == 0
	case n <= 8:
		return difference[uint32](a, b, 0)|difference[uint32](a, b, n-4) == 0
	case a == b:
		return true
	case n > longText:
		return compareBytes(a, b, n) == 0
	}
	for at := 0; at < n-8; at += 8 {
		if difference[uint64](a, b, at) != 0 {
			return false
		}
	}
	return difference[uint64](a, b, n-8) == 0
}

// compareStrings returns a number that is negative, zero or positive.
func compareStrings(a unsafe.Pointer, lenA int, b unsafe.Pointer, lenB int) int {
	if n := min(lenA, lenB); n > 0 && wordsAreReadable(a, b) {
		if order, at := compareWords(a, b); at < min(n, 8) {
			return order
		}
	}
	return compareAll(a, lenA, b, lenB)
}

// wordsAreReadable reports whether a word at each address ends in the page that it starts in. It can
// then be loaded, even if the string is shorter.
func wordsAreReadable(a, b unsafe.Pointer) bool {
	x, y := uintptr(abi.Hide(a)), uintptr(abi.Hide(b))
	return ((x+7)^x|((y+7)^y))&4096 == 0
}

// compareWords compares the first bytes that differ, and says where they are, or 8.
func compareWords(a, b unsafe.Pointer) (order, at int) {
	x, y := *(*uint64)(a), *(*uint64)(b)
	zeros := trailingZeros(x ^ y)
	return int(byte(x>>(zeros&56))) - int(byte(y>>(zeros&56))), int(zeros >> 3)
}

//go:noinline
func compareAll(a unsafe.Pointer, lenA int, b unsafe.Pointer, lenB int) int {
	for n := min(lenA, lenB); n > 0; n -= 8 {
		if n > longText || !wordsAreReadable(a, b) {
			if order := compareBytes(a, b, n); order != 0 {
				return order
			}
			break
		}
		if order, at := compareWords(a, b); at < min(n, 8) {
			return order
		} else if n > 8 {
			a, b = unsafe.Add(a, 8), unsafe.Add(b, 8)
		}
	}
	return lenA - lenB
}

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
		return sameBytes(a, b, int(t.Size))
	}
	return valuesEqual(abi.TypeFor[any]().Comparer, &abi.Interface{Type: t, Data: a}, &abi.Interface{Type: t, Data: b})
}
