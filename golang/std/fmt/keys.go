package fmt

import (
	"cmp"
	"internal/sorting"
	"reflect"
)

type entry struct{ key, value reflect.Value }

type entries []entry

func (e entries) Less(i, j int) bool { return compareKeys(e[i].key, e[j].key) < 0 }
func (e entries) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }

func sortedEntries(m reflect.Value) entries {
	all := make(entries, m.Len())
	for i, cursor := 0, m.MapRange(); i < len(all) && cursor.Next(); i++ {
		all[i] = entry{cursor.Key(), cursor.Value()}
	}
	sorting.Stable(all, len(all))
	return all
}

// compareKeys orders two values of one type.
func compareKeys(a, b reflect.Value) (order int) {
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		if order = cmp.Compare(real(a.Complex()), real(b.Complex())); order == 0 {
			return cmp.Compare(imag(a.Complex()), imag(b.Complex()))
		}
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool:
		return rank(a.Bool()) - rank(b.Bool())
	case kind == reflect.Struct:
		for i := 0; order == 0 && i < a.NumField(); i++ {
			order = compareKeys(a.Field(i), b.Field(i))
		}
	case kind == reflect.Array:
		for i := 0; order == 0 && i < a.Len(); i++ {
			order = compareKeys(a.Index(i), b.Index(i))
		}
	case kind != reflect.Interface:
		return cmp.Compare(uint64(a.Pointer()), uint64(b.Pointer()))
	case a.IsNil() || b.IsNil():
		return rank(b.IsNil()) - rank(a.IsNil())
	case descriptor(a.Elem()) != descriptor(b.Elem()):
		return compareKeys(reflect.ValueOf(descriptor(a.Elem())), reflect.ValueOf(descriptor(b.Elem())))
	default:
		return compareKeys(a.Elem(), b.Elem())
	}
	return order
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}
