package reflect

import (
	"internal/abi"
	"unsafe"
)

func MakeMap(typ Type) Value { return MakeMapWithSize(typ, 0) }

func MakeMapWithSize(typ Type, n int) Value {
	t := typ.descriptor()
	if t.Kind != abi.Map {
		panic("reflect.MakeMapWithSize of non-map type")
	}
	return Value{t, abi.MapMake(t, n), 0}
}

func (v Value) MapIndex(key Value) Value {
	v.need(Map, Map, "MapIndex")
	f := (v.flag | key.flag).inherited()
	key.flag &^= hidden | embedded
	return v.lookup(key.assigned(v.t.Key, "Value.MapIndex"), f)
}

func (v Value) lookup(key unsafe.Pointer, f flag) Value {
	// Any call after the search could let another goroutine remove the entry.
	t, data := v.t.Elem, unsafe.Pointer(nil)
	if !t.Direct {
		data = t.New(1)
	}
	place := abi.MapLookup(v.t, v.word(), key)
	if place == nil {
		return Value{}
	} else if t.Direct {
		return Value{t, *(*unsafe.Pointer)(place), f}
	}
	abi.Move(data, place, t.Size)
	return Value{t, data, f | indirect}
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
	m  Value
	at *position // nil before the first Next
}

// A position keeps to one type of map, whatever other goroutines do to its MapIter.
type position struct {
	cursor abi.Cursor
	t      *abi.Type
	flag   flag
	// Copies of the current entry, since the map may change.
	key, value unsafe.Pointer
	isOver     bool
}

func (v Value) MapRange() *MapIter {
	v.need(Map, Map, "MapRange")
	return &MapIter{m: v}
}

func (iter *MapIter) Reset(v Value) { *iter = MapIter{m: v} }

func (iter *MapIter) Key() Value {
	at := iter.need("MapIter.Key")
	return copyOf(at.t.Key, at.key, at.flag)
}

func (iter *MapIter) Value() Value {
	at := iter.need("MapIter.Value")
	return copyOf(at.t.Elem, at.value, at.flag)
}

func (v Value) SetIterKey(iter *MapIter) {
	at := iter.need("reflect: Value.SetIterKey")
	v.place(Bool, UnsafePointer, "SetIterKey")
	v.Set(Value{at.t.Key, at.key, at.flag | indirect | addressable})
}

func (v Value) SetIterValue(iter *MapIter) {
	at := iter.need("reflect: Value.SetIterValue")
	v.place(Bool, UnsafePointer, "SetIterValue")
	v.Set(Value{at.t.Elem, at.value, at.flag | indirect | addressable})
}

// need panics unless there is a current entry.
//
//go:noinline
func (iter *MapIter) need(method string) *position {
	at := iter.at
	if at == nil {
		panic(method + " called before Next")
	} else if at.isOver {
		panic(method + " called on exhausted iterator")
	}
	return at
}

func (iter *MapIter) Next() bool {
	m := iter.m
	if m.t == nil {
		panic("MapIter.Next called on an iterator that does not have an associated map Value")
	}
	if iter.at == nil {
		at := &position{t: m.t, flag: m.flag.inherited(), key: m.t.Key.New(1), value: m.t.Elem.New(1)}
		abi.MapRange(&at.cursor, m.word())
		iter.at = at
	}
	at := iter.need("MapIter.Next")
	key := abi.MapNext(&at.cursor)
	if key == nil {
		at.isOver = true
		return false
	}
	abi.Move(at.key, key, at.t.Key.Size)
	abi.Move(at.value, at.cursor.Value, at.t.Elem.Size)
	return true
}
