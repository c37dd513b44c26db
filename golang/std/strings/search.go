// Package strings searches, splits and changes UTF-8 text.
package strings

import (
	"internal/text"
	"unicode"
	"unicode/utf8"
)

func Compare(a, b string) int            { return text.Compare(a, b) }
func Index(s, substr string) int         { return text.Index(s, substr) }
func IndexByte(s string, c byte) int     { return text.IndexByte(s, c) }
func LastIndex(s, substr string) int     { return text.LastIndex(s, substr) }
func LastIndexByte(s string, c byte) int { return text.LastIndexByte(s, c) }

func Contains(s, substr string) bool                { return Index(s, substr) >= 0 }
func ContainsAny(s, chars string) bool              { return IndexAny(s, chars) >= 0 }
func ContainsRune(s string, r rune) bool            { return IndexRune(s, r) >= 0 }
func ContainsFunc(s string, f func(rune) bool) bool { return IndexFunc(s, f) >= 0 }

func HasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }
func HasSuffix(s, suffix string) bool {
	return len(s) >= len(suffix) && s[len(s)-len(suffix):] == suffix
}

func IndexRune(s string, r rune) int {
	switch {
	case uint32(r) < utf8.RuneSelf:
		return IndexByte(s, byte(r))
	case r == utf8.RuneError:
		return IndexFunc(s, func(other rune) bool { return other == r })
	case !utf8.ValidRune(r):
		return -1
	}
	var encoded [utf8.UTFMax]byte
	return Index(s, text.View(encoded[:utf8.EncodeRune(encoded[:], r)]))
}

func IndexFunc(s string, f func(rune) bool) int {
	for i, r := range s {
		if f(r) {
			return i
		}
	}
	return -1
}

func LastIndexFunc(s string, f func(rune) bool) int {
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		if s = s[:len(s)-size]; f(r) {
			return len(s)
		}
	}
	return -1
}

// A runeSet is the characters of a string, with a bitmap of those that are ASCII.
type runeSet struct {
	ascii [2]uint64
	all   string
}

func setOf(chars string) (set runeSet) {
	for i := range len(chars) {
		if c := chars[i]; c < utf8.RuneSelf {
			set.ascii[c/64] |= 1 << (c % 64)
		} else {
			set.all = chars
		}
	}
	return set
}

func (set *runeSet) has(r rune) bool {
	if c := uint32(r); c < utf8.RuneSelf {
		return set.ascii[c/64]>>(c%64)&1 != 0
	}
	return set.all != "" && ContainsRune(set.all, r)
}

func IndexAny(s, chars string) int {
	set := setOf(chars)
	for i, r := range s {
		if set.has(r) {
			return i
		}
	}
	return -1
}

func LastIndexAny(s, chars string) int {
	set := setOf(chars)
	return LastIndexFunc(s, set.has)
}

func Count(s, substr string) int {
	switch len(substr) {
	case 0:
		return utf8.RuneCountInString(s) + 1
	case 1:
		return text.CountByte(s, substr[0])
	}
	for count := 0; ; count++ {
		i := Index(s, substr)
		if i < 0 {
			return count
		}
		s = s[i+len(substr):]
	}
}

func EqualFold(s, t string) bool {
	for s != "" && t != "" {
		a, aSize := utf8.DecodeRuneInString(s)
		b, bSize := utf8.DecodeRuneInString(t)
		if a != b && !sameLetter(a, b) {
			return false
		}
		s, t = s[aSize:], t[bSize:]
	}
	return len(s) == len(t)
}

func sameLetter(a, b rune) bool {
	if a|b < utf8.RuneSelf {
		return unicode.ToLower(a) == unicode.ToLower(b)
	}
	other := unicode.SimpleFold(a)
	for other != a && other != b {
		other = unicode.SimpleFold(other)
	}
	return other == b
}
