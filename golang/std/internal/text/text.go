// Package text searches strings, and views bytes as a string without copying them.
package text

import "unsafe"

// Up to this length a loop is quicker than a call to the host.
const short = 24

// View returns b as a string, which changes when b does.
func View(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

// Bytes returns s as a slice, which must not be written.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Grow returns b with room for n more bytes.
func Grow(b []byte, n int) []byte {
	if n <= cap(b)-len(b) {
		return b
	}
	grown := make([]byte, len(b), max(len(b)+n, 2*cap(b)))
	copy(grown, b)
	return grown
}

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
		end := indexByte(s, 0)
		parts, s = append(parts, s[:end]), s[end+1:]
	}
	return parts
}

// IndexByte returns the place of the first c in s, or -1.
func IndexByte(s string, c byte) int {
	// A separator is often near, so the start is tried here in any case.
	for i := range min(len(s), short/2) {
		if s[i] == c {
			return i
		}
	}
	if len(s) <= short/2 {
		return -1
	}
	return indexByte(s, c)
}

// LastIndexByte returns the place of the last c in s, or -1.
func LastIndexByte(s string, c byte) int {
	if len(s) > short {
		return lastIndexByte(s, c)
	}
	i := len(s) - 1
	for i >= 0 && s[i] != c {
		i--
	}
	return i
}

// Has reports whether c is in s.
func Has(s string, c byte) bool { return IndexByte(s, c) >= 0 }

// CountByte returns how often c is in s.
func CountByte(s string, c byte) (count int) {
	if len(s) > short {
		return countByte(s, c)
	}
	for i := 0; i < len(s); i++ {
		if s[i] == c {
			count++
		}
	}
	return count
}

// Index returns the place of the first part in s, or -1.
func Index(s, part string) int {
	switch {
	case len(part) == 0:
		return 0
	case len(part) == 1:
		return IndexByte(s, part[0])
	}
	// As in IndexByte, the start is tried here in any case.
	places := len(s) - len(part) + 1
	for i := range min(places, short) {
		if s[i] == part[0] && s[i+1] == part[1] && s[i:i+len(part)] == part {
			return i
		}
	}
	if places <= short {
		return -1
	}
	return index(s, part)
}

// LastIndex returns the place of the last part in s, or -1.
//
//go:gort host last_index
func LastIndex(s, part string) int

// Compare returns -1, 0 or 1 as a is below, equal to or above b.
func Compare(a, b string) int {
	for i := 0; i < len(a) && i < len(b); i++ {
		switch {
		case a[i] < b[i]:
			return -1
		case a[i] > b[i]:
			return 1
		case i == short:
			return compare(a, b)
		}
	}
	return max(-1, min(1, len(a)-len(b)))
}

//go:gort host index_byte
func indexByte(s string, c byte) int

//go:gort host last_index_byte
func lastIndexByte(s string, c byte) int

//go:gort host count_byte
func countByte(s string, c byte) int

//go:gort host index
func index(s, part string) int

//go:gort host compare
func compare(a, b string) int
