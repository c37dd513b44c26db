package abi

import "unsafe"

// A program pays for a part of its descriptors only if it can reach the function that needs it.

// NeedPointers sets Pointer, in every type but some that are pointers themselves.
//
//go:gort needs pointers
func NeedPointers()

// NeedCallers sets Call in function types. It calls code with the closure or the receiver first.
//
//go:gort needs callers
func NeedCallers()

// NeedFinalizers sets Call in the types of one parameter whose results are not all in registers.
//
//go:gort needs finalizers
func NeedFinalizers()

// NeedStubs sets Stub in function types. It is the code of a [Made].
//
//go:gort needs stubs
func NeedStubs()

// NeedMethods lists the exported Methods of every type, and sets the Type of each method.
//
//go:gort needs methods
func NeedMethods()

// Unnamed returns the first of an array of the types that have no name. It ends with nil.
//
//go:gort needs unnamed
func Unnamed() **Type

// Places is an array with the address of each argument of a call, and then of each result.
type Places *unsafe.Pointer

// A Made is the closure of a function that was made at run time.
type Made struct {
	Stub uintptr
	Run  func(Places)
}

// Invoke calls a closure of this type. A type that was made at run time has no Call, but then every
// function of it was made so too.
//
//go:gort wrapper
func (t *Type) Invoke(closure *Made, places Places) {
	if closure.Stub == t.Stub {
		closure.Run(places)
	} else {
		t.Call(closure.Stub, unsafe.Pointer(closure), places)
	}
}

// A keyType is the runtime's KeyType. Its parts follow it.
type keyType struct{ isDirect, parts int }

// A KeyPart is a run of values of one type, which count when what holds them is compared.
type KeyPart struct {
	kind           int
	offset, stride uintptr
	len            int
	element        unsafe.Pointer
}

// Run returns the part for n values of type t at an offset.
func (t *Type) Run(offset uintptr, n int) KeyPart {
	const array = 5
	return KeyPart{array, offset, t.Size, n, t.Comparer}
}

// NewComparer returns the Comparer of a type that has these parts. The caller must keep their types.
func NewComparer(isDirect bool, parts []KeyPart) unsafe.Pointer {
	header := keyType{parts: len(parts)}
	if isDirect {
		header.isDirect = 1
	}
	size := unsafe.Sizeof(header) + uintptr(len(parts))*unsafe.Sizeof(KeyPart{})
	comparer := TypeFor[byte]().New(int(size))
	*(*keyType)(comparer) = header
	if len(parts) > 0 {
		copy(unsafe.Slice((*KeyPart)(unsafe.Add(comparer, unsafe.Sizeof(header))), len(parts)), parts)
	}
	return comparer
}

// NewMapType returns the MapType of a map with these keys and values.
func NewMapType(key, value *Type) unsafe.Pointer {
	return unsafe.Pointer(&struct {
		key                    unsafe.Pointer
		keyLayout, valueLayout int
	}{key.Comparer, key.Layout, value.Layout})
}

// LayOut sets the Layout of a type from its size and its structure.
func (t *Type) LayOut() { t.Layout = layoutOf(t, t.Size) }

// WithMethodsOf returns a copy of t that has the methods of another type.
func (t *Type) WithMethodsOf(other *Type) *Type {
	table := uintptr(8 * other.Slots)
	both := (*Type)(newArray(layoutOf(TypeFor[Type](), unsafe.Sizeof(*t)+table), 1))
	*both = *t
	both.Methods, both.NumMethod, both.Slots = other.Methods, other.NumMethod, other.Slots
	for slot := range other.Slots {
		*both.Entry(slot) = *other.Entry(slot)
	}
	return both
}

func layoutOf(t *Type, size uintptr) int {
	words := t.appendPointers(nil, 0)
	return makeLayout(size, unsafe.SliceData(words), len(words))
}

//go:gort op make_layout
func makeLayout(size uintptr, words *uintptr, len int) int

// appendPointers appends the index of each word that is a pointer, in a value at this offset.
func (t *Type) appendPointers(words []uintptr, offset uintptr) []uintptr {
	switch t.Kind {
	case Chan, Func, Map, Pointer, Slice, String, UnsafePointer:
		return append(words, offset/8)
	case InterfaceKind:
		return append(words, offset/8, offset/8+1)
	case Struct:
		for i := range t.Fields {
			words = t.Fields[i].Type.appendPointers(words, offset+t.Fields[i].Offset)
		}
	case Array:
		each := t.Elem.appendPointers(nil, offset)
		for i := 0; i < t.Len && each != nil; i++ {
			for _, word := range each {
				words = append(words, word+uintptr(i)*t.Elem.Size/8)
			}
		}
	}
	return words
}

// HasPointers reports whether any word of a value is a pointer.
func (t *Type) HasPointers() bool {
	for i := range t.Fields {
		if t.Fields[i].Type.HasPointers() {
			return true
		}
	}
	if t.Kind == Array {
		return t.Len > 0 && t.Elem.HasPointers()
	}
	return t.Kind > Array && t.Kind != Struct
}
