// Package slices has functions of slices of any type.
package slices

import (
	"internal/abi"
	"math/bits"
	"unsafe"
)

func Equal[S ~[]E, E comparable](s1, s2 S) bool {
	if len(s1) != len(s2) {
		return false
	}
	for i := range s1 {
		if s1[i] != s2[i] {
			return false
		}
	}
	return true
}

func EqualFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, eq func(E1, E2) bool) bool {
	if len(s1) != len(s2) {
		return false
	}
	for i := range s1 {
		if !eq(s1[i], s2[i]) {
			return false
		}
	}
	return true
}

func Index[S ~[]E, E comparable](s S, v E) int {
	for i := range s {
		if s[i] == v {
			return i
		}
	}
	return -1
}

func IndexFunc[S ~[]E, E any](s S, f func(E) bool) int {
	for i := range s {
		if f(s[i]) {
			return i
		}
	}
	return -1
}

func Contains[S ~[]E, E comparable](s S, v E) bool         { return Index(s, v) >= 0 }
func ContainsFunc[S ~[]E, E any](s S, f func(E) bool) bool { return IndexFunc(s, f) >= 0 }

func Clip[S ~[]E, E any](s S) S { return s[:len(s):len(s)] }

func Clone[S ~[]E, E any](s S) S {
	if s == nil {
		return nil
	}
	return append(S{}, s...)
}

func Grow[S ~[]E, E any](s S, n int) S {
	if n < 0 {
		panic("cannot be negative")
	}
	if room := cap(s) - len(s); room < n {
		return append(s[:cap(s)], make(S, n-room)...)[:len(s)]
	}
	return s
}

func Concat[S ~[]E, E any](slices ...S) S {
	total := 0
	for _, s := range slices {
		if total += len(s); total < 0 {
			panic("len out of range")
		}
	}
	all := Grow[S](nil, total)
	for _, s := range slices {
		all = append(all, s...)
	}
	return all
}

func Repeat[S ~[]E, E any](x S, count int) S {
	if count < 0 {
		panic("cannot be negative")
	}
	high, total := bits.Mul(uint(len(x)), uint(count))
	if high != 0 || int(total) < 0 {
		panic("the result of (len(x) * count) overflows")
	}
	all := make(S, total)
	for filled := copy(all, x); filled < len(all); {
		filled += copy(all[filled:], all[:filled])
	}
	return all
}

func Reverse[S ~[]E, E any](s S) {
	for i, j := 0, len(s)-1; i < j; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}

// shorten clears what it cuts off, so that nothing is kept alive from there.
func shorten[S ~[]E, E any](s S, length int) S {
	if length < len(s) {
		clear(s[length:])
	}
	return s[:length]
}

func Delete[S ~[]E, E any](s S, i, j int) S {
	if len(s[i:j:len(s)]) == 0 {
		return s
	}
	return shorten(s, i+copy(s[i:], s[j:]))
}

func Insert[S ~[]E, E any](s S, i int, v ...E) S { return Replace(s, i, i, v...) }

func Replace[S ~[]E, E any](s S, i, j int, v ...E) S {
	_ = s[i:j:len(s)]
	tail, end := s[j:], i+len(v)
	switch length := end + len(tail); {
	case length <= len(s):
		copy(s[i:], v)
		copy(s[end:], tail)
		return shorten(s, length)
	case length > cap(s):
		s = append(s[:i], make(S, length-i)...)
	default:
		if s = s[:length]; overlap(v, s[end:]) {
			v = Clone(v)
		}
	}
	copy(s[end:], tail)
	copy(s[i:], v)
	return s
}

func overlap[E any](a, b []E) bool {
	size := unsafe.Sizeof(a[0])
	gap := uintptr(abi.Hide(unsafe.Pointer(unsafe.SliceData(b)))) - uintptr(abi.Hide(unsafe.Pointer(unsafe.SliceData(a))))
	return gap < uintptr(len(a))*size || -gap < uintptr(len(b))*size
}

func DeleteFunc[S ~[]E, E any](s S, del func(E) bool) S {
	kept := 0
	for i := range s {
		if !del(s[i]) {
			if kept != i {
				s[kept] = s[i]
			}
			kept++
		}
	}
	return shorten(s, kept)
}

func Compact[S ~[]E, E comparable](s S) S {
	kept := 1
	for kept < len(s) && s[kept] != s[kept-1] {
		kept++
	}
	if kept >= len(s) {
		return s
	}
	for i := kept + 1; i < len(s); i++ {
		if s[i] != s[i-1] {
			s[kept] = s[i]
			kept++
		}
	}
	return shorten(s, kept)
}

func CompactFunc[S ~[]E, E any](s S, eq func(E, E) bool) S {
	kept := min(len(s), 1)
	for i := 1; i < len(s); i++ {
		if !eq(s[i], s[i-1]) {
			if kept != i {
				s[kept] = s[i]
			}
			kept++
		}
	}
	return shorten(s, kept)
}
