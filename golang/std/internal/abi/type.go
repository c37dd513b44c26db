// Package abi is what the compiler and the library agree on: type descriptors, and the operations
// on values whose types are known only at run time.
//
// A string is (data, len), a slice is (data, len, cap), and every interface is an [Interface].
// Structs and arrays are laid out as in Go on amd64.
package abi

import "unsafe"

// A Kind has the same value as its reflect.Kind.
type Kind uint8

const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	Array
	Chan
	Func
	InterfaceKind
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer
)

// A Type describes a type. Each has exactly one, so types compare as pointers.
//
// Its method table follows it in memory. A method has the same slot in every table, so a call
// through an interface needs only the type, and there are no itabs.
type Type struct {
	Comparer   unsafe.Pointer // how the runtime compares and hashes values
	MapType    unsafe.Pointer // of a map: what the runtime knows of it
	Layout     int            // the collector's number for it
	Size       uintptr
	Kind       Kind
	Align      uint8
	Direct     bool // an interface holds the value itself, and not a pointer to a copy
	Comparable bool
	Variadic   bool  // of a function
	Dir        uint8 // of a channel, as a reflect.ChanDir
	String     string
	Name       string
	PkgPath    string
	Elem       *Type
	Key        *Type
	Len        int
	Fields     []Field
	In, Out    []*Type
	Methods    []Method // those that an interface asks for, sorted by name
	NumMethod  int      // the exported methods of any other type
	Slots      int
}

// A Field is a field of a struct.
type Field struct {
	Name     string
	PkgPath  string // empty if it is exported
	Tag      string
	Type     *Type
	Offset   uintptr
	Embedded bool
}

// A Method is a name with a signature, and its slot in the method tables.
type Method struct {
	Name string
	ID   int
	Slot int
}

type entry struct {
	id   int
	code uintptr
}

// An Interface is how a value of any interface type is held.
type Interface struct {
	Type *Type
	Data unsafe.Pointer
}

// Unpack takes an interface value apart.
func Unpack(value any) Interface { return *(*Interface)(unsafe.Pointer(&value)) }

// Pack puts an interface value together.
func Pack(parts Interface) any { return *(*any)(unsafe.Pointer(&parts)) }

// TypeFor returns the descriptor of T.
func TypeFor[T any]() *Type { return Unpack((*T)(nil)).Type.Elem }

// Missing returns a method of the interface wanted that t lacks, or nil if it has them all.
func (t *Type) Missing(wanted *Type) *Method {
	for i := range wanted.Methods {
		if method := &wanted.Methods[i]; !t.has(method) {
			return method
		}
	}
	return nil
}

func (t *Type) has(method *Method) bool {
	if t.Kind == InterfaceKind {
		for i := range t.Methods {
			if t.Methods[i].ID == method.ID {
				return true
			}
		}
		return false
	}
	offset := unsafe.Sizeof(*t) + uintptr(method.Slot)*unsafe.Sizeof(entry{})
	return method.Slot < t.Slots && (*entry)(unsafe.Add(unsafe.Pointer(t), offset)).id == method.ID
}

// New allocates n zeroed values of type t.
func (t *Type) New(n int) unsafe.Pointer { return newArray(t.Layout, n) }

//go:gort op new_array
func newArray(layout, n int) unsafe.Pointer

// Move copies bytes, which may overlap and may hold pointers.
//
//go:gort op move_bytes
func Move(to, from unsafe.Pointer, bytes uintptr)

// Zero clears bytes, which may hold pointers.
//
//go:gort op zero_bytes
func Zero(to unsafe.Pointer, bytes uintptr)
