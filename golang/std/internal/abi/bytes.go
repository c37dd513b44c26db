package abi

import "unsafe"

// Past this many bytes, the C library is worth its call.
const longText = 48

//go:gort op compare_bytes
func compareLong(a, b unsafe.Pointer, n int) int

//go:gort op trailing_zeros
func trailingZeros(word uint64) uint64

// difference returns the bits in which two pieces of memory differ.
func difference[Piece uint8 | uint32 | uint64](a, b unsafe.Pointer, at int) Piece {
	return *(*Piece)(unsafe.Add(a, at)) ^ *(*Piece)(unsafe.Add(b, at))
}

// SameBytes reports whether two pieces of memory are equal.
//
//go:noinline
func SameBytes(a, b unsafe.Pointer, n int) bool {
	switch {
	case n < 4:
		return n == 0 || difference[uint8](a, b, 0)|difference[uint8](a, b, n>>1)|difference[uint8](a, b, n-1) == 0
	case n <= 8:
		return difference[uint32](a, b, 0)|difference[uint32](a, b, n-4) == 0
	case a == b:
		return true
	case n > longText:
		return compareLong(a, b, n) == 0
	}
	for at := 0; at < n-8; at += 8 {
		if difference[uint64](a, b, at) != 0 {
			return false
		}
	}
	return difference[uint64](a, b, n-8) == 0
}

// CompareBytes returns a number that is negative, zero or positive.
func CompareBytes(a unsafe.Pointer, lenA int, b unsafe.Pointer, lenB int) int {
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
	x, y := uintptr(Hide(a)), uintptr(Hide(b))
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
			if order := compareLong(a, b, n); order != 0 {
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
