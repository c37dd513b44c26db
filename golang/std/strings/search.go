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
	low, high uint64
	all       string // empty if they all are
}

func setOf(chars string) (set runeSet) {
	for i := range len(chars) {
		if c := chars[i]; c < 64 {
			set.low |= 1 << (c & 63)
		} else if c < utf8.RuneSelf {
			set.high |= 1 << (c & 63)
		} else {
			set.all = chars
		}
	}
	return set
}

func (set runeSet) hasByte(c byte) bool {
	bitmap := set.low
	if c >= 64 {
		bitmap = set.high
	}
	return bitmap>>(c&63)&1 != 0 && c < utf8.RuneSelf
}

// span returns the length of the start of s whose runes are all in the set, or all outside it.
func (set runeSet) span(s string, inside bool) (i int) {
	for i < len(s) {
		if c := s[i]; c < utf8.RuneSelf || set.all == "" {
			if set.hasByte(c) != inside {
				break
			}
			i++
		} else if r, size := utf8.DecodeRuneInString(s[i:]); ContainsRune(set.all, r) == inside {
			i += size
		} else {
			break
		}
	}
	return i
}

// spanBack returns where such an end of s starts.
func (set runeSet) spanBack(s string, inside bool) int {
	for s != "" {
		if c := s[len(s)-1]; c < utf8.RuneSelf || set.all == "" {
			if set.hasByte(c) != inside {
				break
			}
			s = s[:len(s)-1]
		} else if r, size := utf8.DecodeLastRuneInString(s); ContainsRune(set.all, r) == inside {
			s = s[:len(s)-size]
		} else {
			break
		}
	}
	return len(s)
}

func isOneByte(chars string) bool { return len(chars) == 1 && chars[0] < utf8.RuneSelf }

// Making a set pays only for a text longer than this.
const worthASet = 8

func IndexAny(s, chars string) int {
	if isOneByte(chars) {
		return IndexByte(s, chars[0])
	} else if len(s) <= worthASet && len(chars) > worthASet {
		return IndexFunc(s, func(r rune) bool { return ContainsRune(chars, r) })
	}
	set := setOf(chars)
	if i := set.span(s, false); i < len(s) {
		return i
	}
	return -1
}

func LastIndexAny(s, chars string) int {
	if isOneByte(chars) {
		return LastIndexByte(s, chars[0])
	} else if len(s) <= worthASet && len(chars) > worthASet {
		return LastIndexFunc(s, func(r rune) bool { return ContainsRune(chars, r) })
	}
	set := setOf(chars)
	s = s[:set.spanBack(s, false)]
	_, size := utf8.DecodeLastRuneInString(s)
	return len(s) - max(size, 1)
}

func Count(s, substr string) int {
	if substr == "" {
		return utf8.RuneCountInString(s) + 1
	}
	return text.Count(s, substr)
}

func EqualFold(s, t string) bool {
	i := 0
	for ; i+8 <= min(len(s), len(t)); i += 8 {
		a, b := text.Word(s, i), text.Word(t, i)
		if (a|b)&text.Highs != 0 || a|text.Letters(a, 'A')>>2 != b|text.Letters(b, 'A')>>2 {
			break
		}
	}
	for ; i < len(s) && i < len(t) && s[i]|t[i] < utf8.RuneSelf; i++ {
		if a, b := s[i], t[i]; a != b && (a^b != 'a'-'A' || (a|b)-'a' >= 26) {
			return false
		}
	}
	s, t = s[i:], t[i:]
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
