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
	f := (v.flag | key.flag).inherited()
	key.flag &^= hidden | embedded
	return v.lookup(key.assigned(v.t.Key, "Value.MapIndex"), f)
}

func (v Value) lookup(key unsafe.Pointer, f flag) Value {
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
	var place abi.Cursor
	abi.MapRange(&place, v.word())
	for key := abi.MapNext(&place); key != nil; key = abi.MapNext(&place) {
		keys = append(keys, copyOf(v.t.Key, key, v.flag.inherited()))
	}
	return keys
}

type MapIter struct {
	m     Value
	place *abi.Cursor // nil before the first Next
	// Copies of the current entry, since the map may change. They are nil after the last.
	key, value unsafe.Pointer
}

func (v Value) MapRange() *MapIter {
	v.need(Map, Map, "MapRange")
	return &MapIter{m: v}
}

func (iter *MapIter) Reset(v Value) { *iter = MapIter{m: v} }

func (iter *MapIter) Key() Value {
	f := iter.need("MapIter.Key")
	return copyOf(iter.m.t.Key, iter.key, f)
}

func (iter *MapIter) Value() Value {
	f := iter.need("MapIter.Value")
	return copyOf(iter.m.t.Elem, iter.value, f)
}

func (v Value) SetIterKey(iter *MapIter) {
	f := iter.need("reflect: Value.SetIterKey")
	v.place(Bool, UnsafePointer, "SetIterKey")
	v.Set(Value{iter.m.t.Key, iter.key, f | indirect | addressable})
}

func (v Value) SetIterValue(iter *MapIter) {
	f := iter.need("reflect: Value.SetIterValue")
	v.place(Bool, UnsafePointer, "SetIterValue")
	v.Set(Value{iter.m.t.Elem, iter.value, f | indirect | addressable})
}

// need panics unless there is a current entry, and returns the flag of its parts.
//
//go:noinline
func (iter *MapIter) need(method string) flag {
	if iter.place == nil {
		panic(method + " called before Next")
	} else if iter.key == nil {
		panic(method + " called on exhausted iterator")
	}
	return iter.m.flag.inherited()
}

func (iter *MapIter) Next() bool {
	t := iter.m.t
	if t == nil {
		panic("MapIter.Next called on an iterator that does not have an associated map Value")
	}
	if iter.place == nil {
		iter.place, iter.key, iter.value = new(abi.Cursor), t.Key.New(1), t.Elem.New(1)
		abi.MapRange(iter.place, iter.m.word())
	}
	iter.need("MapIter.Next")
	key := abi.MapNext(iter.place)
	if key == nil {
		iter.key, iter.value = nil, nil
		return false
	}
	abi.Move(iter.key, key, t.Key.Size)
	abi.Move(iter.value, iter.place.Value, t.Elem.Size)
	return true
}
