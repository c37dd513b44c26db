// Package bytes searches, splits and changes slices of bytes. It is package strings, on views of them.
package bytes

import (
	"internal/split"
	"internal/text"
	"strings"
	"unicode"
	"unsafe"
)

func view(b []byte) string { return text.View(b) }

func Equal(a, b []byte) bool          { return view(a) == view(b) }
func EqualFold(s, t []byte) bool      { return strings.EqualFold(view(s), view(t)) }
func Compare(a, b []byte) int         { return text.Compare(view(a), view(b)) }
func Count(s, sep []byte) int         { return strings.Count(view(s), view(sep)) }
func HasPrefix(s, prefix []byte) bool { return strings.HasPrefix(view(s), view(prefix)) }
func HasSuffix(s, suffix []byte) bool { return strings.HasSuffix(view(s), view(suffix)) }

func Contains(b, subslice []byte) bool              { return Index(b, subslice) >= 0 }
func ContainsAny(b []byte, chars string) bool       { return IndexAny(b, chars) >= 0 }
func ContainsRune(b []byte, r rune) bool            { return IndexRune(b, r) >= 0 }
func ContainsFunc(b []byte, f func(rune) bool) bool { return IndexFunc(b, f) >= 0 }

func Index(s, sep []byte) int                         { return text.Index(view(s), view(sep)) }
func IndexByte(b []byte, c byte) int                  { return text.IndexByte(view(b), c) }
func IndexRune(s []byte, r rune) int                  { return strings.IndexRune(view(s), r) }
func IndexAny(s []byte, chars string) int             { return strings.IndexAny(view(s), chars) }
func IndexFunc(s []byte, f func(r rune) bool) int     { return strings.IndexFunc(view(s), f) }
func LastIndex(s, sep []byte) int                     { return text.LastIndex(view(s), view(sep)) }
func LastIndexByte(s []byte, c byte) int              { return text.LastIndexByte(view(s), c) }
func LastIndexAny(s []byte, chars string) int         { return strings.LastIndexAny(view(s), chars) }
func LastIndexFunc(s []byte, f func(r rune) bool) int { return strings.LastIndexFunc(view(s), f) }

func Cut(s, sep []byte) (before, after []byte, found bool) {
	if i := Index(s, sep); i >= 0 {
		return s[:i], s[i+len(sep):], true
	}
	return s, nil, false
}

func CutPrefix(s, prefix []byte) (after []byte, found bool) {
	return TrimPrefix(s, prefix), HasPrefix(s, prefix)
}
func CutSuffix(s, suffix []byte) (before []byte, found bool) {
	return TrimSuffix(s, suffix), HasSuffix(s, suffix)
}

func TrimPrefix(s, prefix []byte) []byte {
	return s[len(s)-len(strings.TrimPrefix(view(s), view(prefix))):]
}
func TrimSuffix(s, suffix []byte) []byte { return s[:len(strings.TrimSuffix(view(s), view(suffix)))] }

// ending returns as much of the end of s as was kept, or nil.
func ending(s []byte, kept string) []byte {
	if kept == "" {
		return nil
	}
	return s[len(s)-len(kept):]
}

func TrimLeft(s []byte, cutset string) []byte  { return ending(s, strings.TrimLeft(view(s), cutset)) }
func TrimRight(s []byte, cutset string) []byte { return s[:len(strings.TrimRight(view(s), cutset))] }
func Trim(s []byte, cutset string) []byte      { return TrimRight(TrimLeft(s, cutset), cutset) }

func TrimSpace(s []byte) []byte {
	start, end := split.Unspaced(view(s))
	if start == end {
		return nil
	}
	return s[start:end]
}

func TrimLeftFunc(s []byte, f func(r rune) bool) []byte {
	return ending(s, strings.TrimLeftFunc(view(s), f))
}
func TrimRightFunc(s []byte, f func(r rune) bool) []byte {
	return s[:len(strings.TrimRightFunc(view(s), f))]
}
func TrimFunc(s []byte, f func(r rune) bool) []byte { return TrimRightFunc(TrimLeftFunc(s, f), f) }

func Clone(b []byte) []byte {
	if b == nil {
		return nil
	}
	return append([]byte{}, b...)
}

func Join(s [][]byte, sep []byte) []byte { return split.Join(s, sep) }
func Runes(s []byte) []rune              { return []rune(view(s)) }

// own takes what package strings made from s: either new bytes, or s itself, which is copied.
func own(s []byte, result string) []byte {
	if result == "" || unsafe.StringData(result) == unsafe.SliceData(s) {
		return append([]byte{}, result...)
	}
	return text.Bytes(result)
}

func Repeat(b []byte, count int) []byte {
	if count < 0 {
		panic("bytes: negative Repeat count")
	}
	if count > 0 && len(b) > (1<<63-1)/count {
		panic("bytes: Repeat output length overflow")
	}
	return own(b, strings.Repeat(view(b), count))
}

func Replace(s, old, new []byte, n int) []byte {
	return own(s, strings.Replace(view(s), view(old), view(new), n))
}
func ReplaceAll(s, old, new []byte) []byte { return Replace(s, old, new, -1) }

func Map(mapping func(r rune) rune, s []byte) []byte { return own(s, strings.Map(mapping, view(s))) }

func ToValidUTF8(s, replacement []byte) []byte {
	return own(s, strings.ToValidUTF8(view(s), view(replacement)))
}

func Title(s []byte) []byte   { return own(s, strings.Title(view(s))) }
func ToUpper(s []byte) []byte { return own(s, strings.ToUpper(view(s))) }
func ToLower(s []byte) []byte { return own(s, strings.ToLower(view(s))) }
func ToTitle(s []byte) []byte { return own(s, strings.ToTitle(view(s))) }

func ToUpperSpecial(c unicode.SpecialCase, s []byte) []byte { return Map(c.ToUpper, s) }
func ToLowerSpecial(c unicode.SpecialCase, s []byte) []byte { return Map(c.ToLower, s) }
func ToTitleSpecial(c unicode.SpecialCase, s []byte) []byte { return Map(c.ToTitle, s) }
