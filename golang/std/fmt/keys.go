package fmt

import (
	"cmp"
	"internal/sorting"
	"internal/text"
	"reflect"
	"unsafe"
)

type entry struct{ key, value reflect.Value }

type entries []entry

//go:noinline
func (e entries) Less(i, j int) bool { return compareKeys(e[i].key, e[j].key) < 0 }

//go:noinline
func (e entries) Swap(i, j int) { e[i], e[j] = e[j], e[i] }

func sortedEntries(m reflect.Value) entries {
	all := make(entries, m.Len())
	for i, cursor := 0, m.MapRange(); i < len(all) && cursor.Next(); i++ {
		all[i] = entry{cursor.Key(), cursor.Value()}
	}
	sorting.Stable(all, len(all))
	return all
}

//go:noinline
func compare[T cmp.Ordered](a, b T) int { return cmp.Compare(a, b) }

// compareKeys orders two values of one type.
func compareKeys(a, b reflect.Value) (order int) {
	switch kind := a.Kind(); {
	case kind == reflect.String:
		return text.Compare(a.String(), b.String())
	case kind == reflect.Struct:
		for i := 0; order == 0 && i < len(descriptor(a).Fields); i++ {
			order = compareKeys(a.Field(i), b.Field(i))
		}
	case kind == reflect.Array:
		for i := 0; order == 0 && i < descriptor(a).Len; i++ {
			order = compareKeys(a.Index(i), b.Index(i))
		}
	case kind == reflect.Interface:
		a, b = a.Elem(), b.Elem()
		order = compare(uintptr(unsafe.Pointer(descriptor(a))), uintptr(unsafe.Pointer(descriptor(b))))
		if order == 0 && a.IsValid() {
			return compareKeys(a, b)
		}
	default:
		wordA, realA, imagA := sortKey(a, kind)
		wordB, realB, imagB := sortKey(b, kind)
		if order = compare(wordA, wordB) + compare(realA, realB); order == 0 {
			return compare(imagA, imagB)
		}
	}
	return order
}

// sortKey gives a scalar as a word, or as one or two floats.
func sortKey(v reflect.Value, kind reflect.Kind) (word uintptr, first, second float64) {
	switch {
	case kind == reflect.Bool:
		if v.Bool() {
			word = 1
		}
	case kind <= reflect.Int64:
		word = uintptr(v.Int()) ^ 1<<63
	case kind <= reflect.Uintptr:
		word = uintptr(v.Uint())
	case kind <= reflect.Float64:
		first = v.Float()
	case kind <= reflect.Complex128:
		c := v.Complex()
		first, second = real(c), imag(c)
	default:
		word = v.Pointer()
	}
	return word, first, second
}
