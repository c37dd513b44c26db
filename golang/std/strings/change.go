package strings

// A function here that finds nothing to change returns its argument itself.

import (
	"internal/split"
	"internal/text"
	"math/bits"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

func Clone(s string) string {
	if s == "" {
		return ""
	}
	return text.View(append([]byte(nil), s...))
}

func Join(elems []string, sep string) string {
	if len(elems) == 1 {
		return elems[0]
	}
	return text.View(split.Join(elems, sep))
}

func Repeat(s string, count int) string {
	high, length := bits.Mul(uint(len(s)), uint(count))
	switch {
	case count < 0:
		panic("strings: negative Repeat count")
	case high != 0 || int(length) < 0:
		panic("strings: Repeat output length overflow")
	case count == 1:
		return s
	}
	all := make([]byte, length)
	for filled := copy(all, s); filled < len(all); {
		filled += copy(all[filled:], all[:filled])
	}
	return text.View(all)
}

func ReplaceAll(s, old, new string) string { return Replace(s, old, new, -1) }

func Replace(s, old, new string, n int) string {
	at := Index(s, old)
	if at < 0 || n == 0 || old == new {
		return s
	}
	room := len(s)
	if len(new) > len(old) {
		room += int(min(uint(Count(s[at:], old)), uint(n))) * (len(new) - len(old))
	}
	out := make([]byte, 0, room)
	for ; at >= 0 && n != 0; n-- {
		if out, s = append(append(out, s[:at]...), new...), s[at+len(old):]; old != "" {
			at = Index(s, old)
		} else if _, at = utf8.DecodeRuneInString(s); at == 0 {
			break
		}
	}
	return text.View(append(out, s...))
}

func Map(mapping func(rune) rune, s string) string {
	var out []byte
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		mapped := mapping(r)
		if out == nil && (mapped != r || r == utf8.RuneError && size == 1) {
			out = append(make([]byte, 0, len(s)+utf8.UTFMax), s[:i]...)
		}
		if i += size; out != nil && mapped >= 0 {
			out = utf8.AppendRune(out, mapped)
		}
	}
	if out == nil {
		return s
	}
	return text.View(out)
}

// recase flips the case of 26 ASCII letters, and leaves other text to the mapping.
func recase(s string, first byte, mapping func(rune) rune) string {
	var all, changes uint64
	words := len(s) &^ 7
	for i := 0; i < words; i += 8 {
		all, changes = all|text.Word(s, i), changes|text.Letters(text.Word(s, i), first)
	}
	for i := words; i < len(s); i++ {
		all, changes = all|uint64(s[i]), changes|text.Letters(uint64(s[i]), first)
	}
	if all&text.Highs != 0 {
		return Map(mapping, s)
	} else if changes == 0 {
		return s
	}
	// The bit of a letter's case is two below the top one.
	out := make([]byte, len(s))
	for i := 0; i < words; i += 8 {
		*(*uint64)(unsafe.Pointer(&out[i])) = text.Word(s, i) ^ text.Letters(text.Word(s, i), first)>>2
	}
	for i := words; i < len(s); i++ {
		out[i] = s[i] ^ byte(text.Letters(uint64(s[i]), first)>>2)
	}
	return text.View(out)
}

func ToUpper(s string) string { return recase(s, 'a', unicode.ToUpper) }
func ToLower(s string) string { return recase(s, 'A', unicode.ToLower) }
func ToTitle(s string) string { return recase(s, 'a', unicode.ToTitle) }

func ToUpperSpecial(c unicode.SpecialCase, s string) string { return Map(c.ToUpper, s) }
func ToLowerSpecial(c unicode.SpecialCase, s string) string { return Map(c.ToLower, s) }
func ToTitleSpecial(c unicode.SpecialCase, s string) string { return Map(c.ToTitle, s) }

func Title(s string) string {
	inWord := false
	return Map(func(r rune) rune {
		starts := !inWord
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r >= utf8.RuneSelf && !unicode.IsSpace(r)
		if starts {
			return unicode.ToTitle(r)
		}
		return r
	}, s)
}

func ToValidUTF8(s, replacement string) string {
	if utf8.ValidString(s) {
		return s
	}
	out, wasValid := make([]byte, 0, len(s)), true
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		isValid := r != utf8.RuneError || size > 1
		if isValid {
			out = append(out, s[:size]...)
		} else if wasValid {
			out = append(out, replacement...)
		}
		s, wasValid = s[size:], isValid
	}
	return text.View(out)
}
