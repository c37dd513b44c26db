// Package text searches strings, and views bytes as a string without copying them.
package text

import (
	"internal/abi"
	"unsafe"
)

// View returns b as a string, which changes when b does.
func View(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

// Bytes returns s as a slice, which must not be written.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Grow returns b with room for n more bytes.
func Grow(b []byte, n int) []byte {
	if n <= cap(b)-len(b) {
		return b
	}
	size := 2*cap(b) + n
	if uint(size) < 32<<10 {
		size = roomFor(abi.TypeFor[byte]().Layout, size)
	}
	grown := make([]byte, len(b), size)
	copy(grown, b)
	return grown
}

//go:gort op array_capacity
func roomFor(layout, n int) int

// Fetch returns the text of a function that fills a buffer and says how long a one it needs.
func Fetch(fill func(buffer []byte) int) string {
	for size := 128; ; {
		buffer := make([]byte, size)
		if size = fill(buffer); size <= len(buffer) {
			return View(buffer[:max(size, 0)])
		}
	}
}

// Terminated returns the parts of s that each end in a zero byte.
func Terminated(s string) (parts []string) {
	for s != "" {
		end := IndexByte(s, 0)
		parts, s = append(parts, s[:end]), s[end+1:]
	}
	return parts
}
