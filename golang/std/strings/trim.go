package strings

import (
	"internal/split"
	"unicode/utf8"
)

func Cut(s, sep string) (before, after string, found bool) {
	if i := Index(s, sep); i >= 0 {
		return s[:i], s[i+len(sep):], true
	}
	return s, "", false
}

func CutPrefix(s, prefix string) (after string, found bool) {
	if HasPrefix(s, prefix) {
		return s[len(prefix):], true
	}
	return s, false
}

func CutSuffix(s, suffix string) (before string, found bool) {
	if HasSuffix(s, suffix) {
		return s[:len(s)-len(suffix)], true
	}
	return s, false
}

func TrimPrefix(s, prefix string) string {
	s, _ = CutPrefix(s, prefix)
	return s
}

func TrimSuffix(s, suffix string) string {
	s, _ = CutSuffix(s, suffix)
	return s
}

func TrimLeftFunc(s string, f func(rune) bool) string {
	for i, r := range s {
		if !f(r) {
			return s[i:]
		}
	}
	return ""
}

func TrimRightFunc(s string, f func(rune) bool) string {
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		if !f(r) {
			break
		}
		s = s[:len(s)-size]
	}
	return s
}

func TrimFunc(s string, f func(rune) bool) string { return TrimRightFunc(TrimLeftFunc(s, f), f) }

func Trim(s, cutset string) string { return TrimRight(TrimLeft(s, cutset), cutset) }

func TrimLeft(s, cutset string) string {
	if !isOneByte(cutset) {
		return s[setOf(cutset).span(s, true):]
	}
	i := 0
	for c := cutset[0]; i < len(s) && s[i] == c; {
		i++
	}
	return s[i:]
}

func TrimRight(s, cutset string) string {
	if !isOneByte(cutset) {
		return s[:setOf(cutset).spanBack(s, true)]
	}
	for c := cutset[0]; s != "" && s[len(s)-1] == c; {
		s = s[:len(s)-1]
	}
	return s
}

func TrimSpace(s string) string {
	start, end := split.Unspaced(s)
	return s[start:end]
}
