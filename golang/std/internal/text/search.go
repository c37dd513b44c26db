package text

// What is sought is often near. So the start of a text is searched here, a word at a time, and only
// the rest by the host, whose vectors are quicker but whose call costs as much as several words.

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

const (
	near = 48 // in bytes

	ones = 0x0101010101010101
	// Highs has the top bit of each byte of a word.
	Highs = 0x80 * ones
)

// Word returns eight bytes of s, which must have them.
func Word(s string, at int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))
}

// zeros sets the top bit of each byte that is zero.
func zeros(word uint64) uint64 { return Highs &^ (word | (word&^Highs + (Highs - ones))) }

// Letters sets the top bit of each byte that is one of the 26 from a. The word must be ASCII.
func Letters(word uint64, a byte) uint64 {
	return (word + Highs - uint64(a)*ones) &^ (word + Highs - uint64(a+26)*ones) & Highs
}

func first(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// IndexByte returns the place of the first c in s, or -1.
//
//go:gort op find_byte
func IndexByte(s string, c byte) int

// LastIndexByte returns the place of the last c in s, or -1.
func LastIndexByte(s string, c byte) int {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i] == c {
			return i
		} else if i == len(s)-16 {
			return lastIndexByte(s, c)
		}
	}
	return -1
}

// Has reports whether c is in s.
func Has(s string, c byte) bool { return IndexByte(s, c) >= 0 }

// CountByte returns how often c is in s.
func CountByte(s string, c byte) (count int) {
	if len(s) > 2*near {
		return countByte(s, c)
	}
	for ; len(s) >= 8; s = s[8:] {
		count += bits.OnesCount64(zeros(Word(s, 0) ^ uint64(c)*ones))
	}
	for i := range len(s) {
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
	// A place is worth comparing if it has the part's first and last bytes. The host has to study
	// the part first, so this goes further than IndexByte does.
	places, end, i := len(s)-len(part)+1, len(part)-1, 0
	for head, tail := uint64(part[0])*ones, uint64(part[end])*ones; i+8 <= places; i += 8 {
		if i == 4*near {
			if found := index(s[i:], part); found >= 0 {
				return i + found
			}
			return -1
		}
		for marks := zeros((Word(s, i) ^ head) | (Word(s, i+end) ^ tail)); marks != 0; marks &= marks - 1 {
			if at := i + first(marks); s[at:at+len(part)] == part {
				return at
			}
		}
	}
	for ; i < places; i++ {
		if s[i] == part[0] && s[i:i+len(part)] == part {
			return i
		}
	}
	return -1
}

// LastIndex returns the place of the last part in s, or -1.
func LastIndex(s, part string) int {
	switch {
	case len(part) == 0:
		return len(s)
	case len(part) == 1:
		return LastIndexByte(s, part[0])
	}
	for i := len(s) - len(part); i >= 0; i-- {
		if s[i] == part[0] && s[i:i+len(part)] == part {
			return i
		} else if i == len(s)-len(part)-near {
			return lastIndex(s, part)
		}
	}
	return -1
}

// Count returns how often part, which is not empty, is in s without overlapping.
func Count(s, part string) int {
	if len(part) == 1 {
		return CountByte(s, part[0])
	}
	for n := 0; ; n++ {
		i := Index(s, part)
		if i < 0 {
			return n
		}
		s = s[i+len(part):]
	}
}

// Compare returns -1, 0 or 1 as a is below, equal to or above b.
func Compare(a, b string) int {
	order := abi.CompareBytes(unsafe.Pointer(unsafe.StringData(a)), len(a), unsafe.Pointer(unsafe.StringData(b)), len(b))
	return order>>63 | int(uint(-order)>>63)
}

//go:gort host last_index_byte
func lastIndexByte(s string, c byte) int

//go:gort host count_byte
func countByte(s string, c byte) int

//go:gort host index
func index(s, part string) int

//go:gort host last_index
func lastIndex(s, part string) int
