// Package unique keeps one copy of each value, so that comparing values is comparing pointers.
package unique

import (
	"internal/abi"
	"sync"
	"unsafe"
	"weak"
)

type Handle[T comparable] struct{ value *T }

func (h Handle[T]) Value() T { return *h.value }

type table[T comparable] struct {
	sync.RWMutex
	copies map[T]weak.Pointer[T]
}

// tables has one for each type.
var tables sync.Map

//go:gort op set_finalizer
func setFinalizer(object unsafe.Pointer, finalizer func(unsafe.Pointer)) bool

func Make[T comparable](value T) Handle[T] {
	found, ok := tables.Load(abi.TypeFor[T]())
	if !ok {
		found, _ = tables.LoadOrStore(abi.TypeFor[T](), &table[T]{copies: map[T]weak.Pointer[T]{}})
	}
	t := found.(*table[T])
	if known := t.find(value); known != nil {
		return Handle[T]{known}
	}
	return Handle[T]{t.add(value)}
}

func (t *table[T]) find(value T) *T {
	t.RLock()
	defer t.RUnlock()
	return t.copies[value].Value()
}

func (t *table[T]) add(value T) *T {
	t.Lock()
	defer t.Unlock()
	if known := t.copies[value].Value(); known != nil {
		return known
	}
	// A NaN could be neither found nor removed.
	if cloneStrings(abi.TypeFor[T](), unsafe.Pointer(&value)); value == value {
		t.copies[value] = weak.Make(&value)
		setFinalizer(unsafe.Pointer(&value), t.forget)
	}
	return &value
}

// forget leaves an entry that has been given a new copy since the old one died.
func (t *table[T]) forget(dead unsafe.Pointer) {
	t.Lock()
	defer t.Unlock()
	if value := *(*T)(dead); t.copies[value].Value() == nil {
		delete(t.copies, value)
	}
}

// cloneStrings keeps a short string from holding on to a long one that it was cut from.
func cloneStrings(t *abi.Type, value unsafe.Pointer) {
	switch t.Kind {
	case abi.String:
		*(*string)(value) = string(append([]byte(nil), *(*string)(value)...))
	case abi.Struct:
		for _, field := range t.Fields {
			cloneStrings(field.Type, unsafe.Add(value, field.Offset))
		}
	case abi.Array:
		for i := range uintptr(t.Len) {
			cloneStrings(t.Elem, unsafe.Add(value, i*t.Elem.Size))
		}
	}
}
