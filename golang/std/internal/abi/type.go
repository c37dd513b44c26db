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
	Methods    []Method // those that an interface asks for, sorted by name; and see NeedMethods
	NumMethod  int      // the exported methods of any other type
	Slots      int

	// These are set only in a program that needs them: see reflection.go.
	Pointer *Type
	Call    func(code uintptr, first unsafe.Pointer, places Places)
	Stub    uintptr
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

// A Method is a name with a signature.
type Method struct {
	Name    string
	PkgPath string  // empty if it is exported
	Type    *Type   // without the receiver
	Slot    int     // of an interface's method: where every method table has it
	Code    uintptr // of any other: a function of an interface's data word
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
			if t.Methods[i].Slot == method.Slot {
				return true
			}
		}
		return false
	}
	return t.HasSlot(method.Slot)
}

// HasSlot reports whether t has the method that every table keeps in this slot.
func (t *Type) HasSlot(slot int) bool { return slot < t.Slots && *t.Entry(slot) != 0 }

// Entry returns the place of the code in a slot of the method table.
func (t *Type) Entry(slot int) *uintptr {
	return (*uintptr)(unsafe.Add(unsafe.Pointer(t), int(unsafe.Sizeof(*t))+8*slot))
}

// New allocates n zeroed values of type t.
func (t *Type) New(n int) unsafe.Pointer {
	if t.Size == 0 {
		return unsafe.Pointer(new(struct{})) // all that has no size shares one address
	}
	return newArray(t.Layout, n)
}

//go:gort op new_array
func newArray(layout, n int) unsafe.Pointer

//go:gort op array_capacity
func roomFor(layout, n int) int

// Grow copies a slice to an array that has room for wanted elements of the given layout and size.
func Grow(old unsafe.Pointer, length, capacity, wanted, layout, size int) (unsafe.Pointer, int) {
	if size == 0 {
		return newArray(layout, 0), wanted
	}
	// Small slices double, and large ones grow by a quarter.
	grown := 2 * capacity
	if capacity >= 256 {
		grown = capacity + (capacity+768)/4
	}
	grown = roomFor(layout, max(grown, wanted))
	array := newArray(layout, grown)
	if length > 0 {
		Move(array, old, uintptr(length*size))
	}
	return array, grown
}

// Hide returns p, in such a way that what it points to does not escape. The result is only for
// comparing, for its bits, or for keeping in that same object.
//
//go:gort op hide
func Hide(p unsafe.Pointer) unsafe.Pointer

// Move copies bytes, which may overlap and may hold pointers.
//
//go:gort op move_bytes
func Move(to, from unsafe.Pointer, bytes uintptr)

// Zero clears bytes, which may hold pointers.
//
//go:gort op zero_bytes
func Zero(to unsafe.Pointer, bytes uintptr)
