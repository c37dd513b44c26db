package reflect

import (
	"internal/abi"
	"unsafe"
)

func MakeMap(typ Type) Value { return MakeMapWithSize(typ, 0) }

func MakeMapWithSize(typ Type, n int) Value {
	if typ.Kind() != Map {
		panic("reflect.MakeMapWithSize of non-map type")
	}
	return Value{typ.descriptor(), abi.MapMake(typ.descriptor(), n), 0}
}

func (v Value) MapIndex(key Value) Value {
	v.need(Map, Map, "MapIndex")
	f := (v.flags | key.flags).inherited()
	key.flags &^= hidden | embedded
	return v.lookup(key.assigned(v.t.Key, "Value.MapIndex"), f)
}

func (v Value) lookup(key unsafe.Pointer, f flags) Value {
	if place := abi.MapLookup(v.t, v.word(), key); place != nil {
		return copyOf(v.t.Elem, place, f)
	}
	return Value{}
}

func (v Value) SetMapIndex(key, elem Value) {
	v.need(Map, Map, "SetMapIndex")
	v.needExported("SetMapIndex")
	at := key.assigned(v.t.Key, "Value.SetMapIndex")
	if !elem.IsValid() {
		abi.MapDelete(v.t, v.word(), at)
		return
	}
	from := elem.assigned(v.t.Elem, "Value.SetMapIndex")
	abi.Move(abi.MapAssign(v.t, v.word(), at), from, v.t.Elem.Size)
}

func (v Value) MapKeys() []Value {
	v.need(Map, Map, "MapKeys")
	keys := make([]Value, 0, v.Len())
	abi.MapRange(v.t, v.word(), func(key, _ unsafe.Pointer) bool {
		keys = append(keys, copyOf(v.t.Key, key, v.flags.inherited()))
		return true
	})
	return keys
}

// A MapIter goes through the entries that the map had at the first Next, skipping any that have been
// deleted since.
type MapIter struct {
	m       Value
	started bool
	entries [][2]Value // from the current one on
}

func (v Value) MapRange() *MapIter {
	v.need(Map, Map, "MapRange")
	return &MapIter{m: v}
}

func (iter *MapIter) Reset(v Value) { *iter = MapIter{m: v} }
func (iter *MapIter) Key() Value    { return iter.current("Key")[0] }
func (iter *MapIter) Value() Value  { return iter.current("Value")[1] }

//go:noinline
func (iter *MapIter) current(method string) *[2]Value {
	if !iter.started {
		panic("MapIter." + method + " called before Next")
	}
	if len(iter.entries) == 0 {
		panic("MapIter." + method + " called on exhausted iterator")
	}
	return &iter.entries[0]
}

func (iter *MapIter) Next() bool {
	m, f := iter.m, iter.m.flags.inherited()
	if !m.IsValid() {
		panic("MapIter.Next called on an iterator that does not have an associated map Value")
	}
	if !iter.started {
		iter.started, iter.entries = true, make([][2]Value, 0, m.Len())
		abi.MapRange(m.t, m.word(), func(key, value unsafe.Pointer) bool {
			entry := [2]Value{copyOf(m.t.Key, key, f)}
			if abi.MapLookup(m.t, m.word(), entry[0].address()) == nil {
				entry[1] = copyOf(m.t.Elem, value, f) // the key has a NaN, so now is the only chance
			}
			iter.entries = append(iter.entries, entry)
			return true
		})
	} else {
		iter.current("Next")
		iter.entries = iter.entries[1:]
	}
	for ; len(iter.entries) > 0; iter.entries = iter.entries[1:] {
		entry := &iter.entries[0]
		if !entry[1].IsValid() {
			entry[1] = m.lookup(entry[0].address(), f)
		}
		if entry[1].IsValid() {
			return true
		}
	}
	return false
}
