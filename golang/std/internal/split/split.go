// Package split cuts text into parts, for packages strings and bytes.
package split

import (
	"internal/text"
	"internal/ucd"
	"iter"
	"unicode/utf8"
	"unsafe"
)

// Text is either kind.
type Text interface{ string | []byte }

// view relies on a slice starting as a string does.
func view[T Text](s T) string { return *(*string)(unsafe.Pointer(&s)) }

// part leaves a slice no capacity, so that appending to it cannot overwrite the next part.
func part[T Text](s T, start, end int) T {
	if s = s[start:end]; unsafe.Sizeof(s) > unsafe.Sizeof("") {
		bytes := (*[]byte)(unsafe.Pointer(&s))
		*bytes = (*bytes)[:len(s):len(s)]
	}
	return s
}

// next returns where the first part ends and the second starts. An empty separator is between runes.
func next(s, separator string) (end, rest int) {
	if separator == "" {
		if _, size := utf8.DecodeRuneInString(s); size < len(s) {
			return size, size
		}
		return -1, -1
	}
	end = text.Index(s, separator)
	return end, end + len(separator)
}

// Around returns at most n parts of s, or all if n is negative. Each keeps that much of its separator.
func Around[T Text](s T, separator string, keep, n int) []T {
	if n == 0 {
		return nil
	}
	if len(s) == 0 && separator == "" {
		return []T{}
	}
	room := min(n, len(s)+1)
	if n < 0 && separator == "" {
		room = utf8.RuneCountInString(view(s))
	} else if n < 0 {
		room = text.Count(view(s), separator) + 1
	}
	parts := make([]T, 0, room)
	for len(parts)+1 != n {
		end, rest := next(view(s), separator)
		if end < 0 {
			break
		}
		parts, s = append(parts, part(s, 0, end+keep)), s[rest:]
	}
	return append(parts, s)
}

// AroundSeq yields the parts that Around returns. With lines, an empty last one is left out.
func AroundSeq[T Text](s T, separator string, keep int, lines bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			end, rest := next(view(s), separator)
			if end < 0 {
				break
			}
			first := part(s, 0, end+keep)
			if s = s[rest:]; !yield(first) {
				return
			}
		}
		if last := part(s, 0, len(s)); len(s) > 0 || !lines && separator != "" {
			s = s[len(s):]
			yield(last)
		}
	}
}

func isBlank(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// Unspaced returns where s starts and ends without the spaces around it.
func Unspaced(s string) (start, end int) {
	for end = len(s); start < end && isBlank(s[start]); {
		start++
	}
	for start < end && isBlank(s[end-1]) {
		end--
	}
	if start == end || s[start]|s[end-1] < utf8.RuneSelf {
		return start, end
	}
	for r, size := utf8.DecodeRuneInString(s[start:end]); ucd.IsSpace(r); r, size = utf8.DecodeRuneInString(s[start:end]) {
		start += size
	}
	for r, size := utf8.DecodeLastRuneInString(s[start:end]); ucd.IsSpace(r); r, size = utf8.DecodeLastRuneInString(s[start:end]) {
		end -= size
	}
	return start, end
}

// field finds the first run from a place on that has no separators, which by default are spaces.
func field(s string, from int, separates func(rune) bool) (start, end, rest int) {
	start = from
	for end = from; end < len(s); {
		if separates == nil && s[end]-'!' < utf8.RuneSelf-'!' {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[end:])
		if separates == nil && !ucd.IsSpace(r) || separates != nil && !separates(r) {
			end += size
		} else if start < end {
			return start, end, end + size
		} else {
			start, end = end+size, end+size
		}
	}
	return start, end, end
}

// Fields returns the runs of s between separators, or between spaces if that function is nil.
func Fields[T Text](s T, separates func(rune) bool) []T {
	fields := make([]T, 0, min(len(s)/4+1, 16))
	for rest := 0; rest < len(s); {
		var start, end int
		if start, end, rest = field(view(s), rest, separates); start < end {
			fields = append(fields, part(s, start, end))
		}
	}
	return fields
}

// FieldsSeq yields the runs that Fields returns.
func FieldsSeq[T Text](s T, separates func(rune) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for rest := 0; rest < len(s); {
			var start, end int
			if start, end, rest = field(view(s), rest, separates); start < end && !yield(part(s, start, end)) {
				return
			}
		}
	}
}

// Join undoes Around.
func Join[T Text](parts []T, separator T) []byte {
	length := len(separator) * max(len(parts)-1, 0)
	for _, part := range parts {
		length += len(part)
	}
	all := make([]byte, 0, length)
	for i, part := range parts {
		if i > 0 {
			all = append(all, view(separator)...)
		}
		all = append(all, view(part)...)
	}
	return all
}
