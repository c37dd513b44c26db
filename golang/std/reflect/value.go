package reflect

import (
	"internal/abi"
	"unsafe"
)

type Value struct {
	t    *abi.Type // first, where package fmt reads it
	data unsafe.Pointer
	flag flag
}

// Libraries such as go-spew change this field through unsafe, so its name and its bits are Go's.
type flag uintptr

const (
	hidden      flag = 32 << iota // it was reached through an unexported field
	embedded                      // it is an unexported embedded field, whose own fields may be seen
	indirect                      // data points to the value; otherwise it is the value
	addressable                   // and that is a variable
	constant                      // it is part of a type's descriptor, and is hidden too
)

// inherited is what passes to an element.
func (f flag) inherited() flag {
	if f&(hidden|embedded) != 0 {
		return hidden | f&constant
	}
	return 0
}

type ValueError struct {
	Method string
	Kind   Kind
}

func (e *ValueError) Error() string {
	kind := "zero"
	if e.Kind != Invalid {
		kind = e.Kind.String()
	}
	return "reflect: call of " + e.Method + " on " + kind + " Value"
}

//go:noinline
func (v Value) misuse(method string) *ValueError {
	return &ValueError{"reflect.Value." + method, v.Kind()}
}

// need panics unless the kind is in a range. Inlining it would slow the start of every program.
//
//go:noinline
func (v Value) need(first, last Kind, method string) {
	if v.Kind()-first > last-first {
		panic(v.misuse(method))
	}
}

func ValueOf(i any) Value {
	parts := abi.Unpack(i)
	if i == nil || parts.Type.Direct {
		return Value{parts.Type, parts.Data, 0}
	}
	return Value{parts.Type, parts.Data, indirect}
}

// word returns a value that is one pointer.
func (v Value) word() unsafe.Pointer {
	if v.flag&indirect != 0 {
		return *(*unsafe.Pointer)(v.data)
	}
	return v.data
}

// address returns where the value, or a copy of it, can be read.
func (v Value) address() unsafe.Pointer {
	if v.flag&indirect != 0 {
		return v.data
	}
	word := v.data
	return unsafe.Pointer(&word)
}

// copyOf returns a value that does not change when the place does.
//
//go:noinline
func copyOf(t *abi.Type, place unsafe.Pointer, f flag) Value {
	if t.Direct {
		return Value{t, *(*unsafe.Pointer)(place), f}
	}
	data := t.New(1)
	abi.Move(data, place, t.Size)
	return Value{t, data, f | indirect}
}

// part returns a field or element. One of no size stays at the start, so as not to point past the end.
func part(t *abi.Type, base unsafe.Pointer, offset uintptr, f flag) Value {
	if t.Size != 0 {
		base = unsafe.Add(base, offset)
	}
	return Value{t, base, f}
}

func (v Value) IsValid() bool { return v.t != nil }
func (v Value) CanAddr() bool { return v.flag&addressable != 0 }
func (v Value) CanSet() bool  { return v.CanAddr() && v.flag.inherited() == 0 }

func (v Value) Kind() Kind {
	if v.t == nil {
		return Invalid
	}
	return Kind(v.t.Kind)
}

func (v Value) Type() Type {
	v.need(Bool, UnsafePointer, "Type")
	return public(v.t)
}

func (v Value) CanInterface() bool {
	v.need(Bool, UnsafePointer, "CanInterface")
	return v.flag.inherited() == 0
}

func (v Value) Interface() (i any) {
	v.need(Bool, UnsafePointer, "Interface")
	if v.flag.inherited() != 0 {
		panic("reflect.Value.Interface: cannot return value obtained from unexported field or method")
	}
	return v.pack()
}

func (v Value) pack() any {
	switch {
	case v.t.Kind == abi.InterfaceKind:
		return *(*any)(v.data)
	case v.t.Direct:
		v.data = v.word()
	case v.CanAddr():
		v = copyOf(v.t, v.data, 0)
	}
	return abi.Pack(abi.Interface{Type: v.t, Data: v.data})
}

func TypeAssert[T any](v Value) (T, bool) {
	if v.need(Bool, UnsafePointer, "TypeAssert"); v.flag.inherited() != 0 {
		panic("reflect.TypeAssert: cannot return value obtained from unexported field or method")
	} else if v.t == abi.TypeFor[T]() && v.t.Kind != abi.InterfaceKind {
		return *(*T)(v.address()), true
	}
	value, ok := v.pack().(T)
	return value, ok
}

func (v Value) CanInt() bool     { return Int <= v.Kind() && v.Kind() <= Int64 }
func (v Value) CanUint() bool    { return Uint <= v.Kind() && v.Kind() <= Uintptr }
func (v Value) CanFloat() bool   { return v.Kind() == Float32 || v.Kind() == Float64 }
func (v Value) CanComplex() bool { return v.Kind() == Complex64 || v.Kind() == Complex128 }

func (v Value) Bool() bool {
	v.need(Bool, Bool, "Bool")
	return *(*bool)(v.data)
}

//go:noinline
func (v Value) bits() uint64 {
	switch v.t.Size {
	case 1:
		return uint64(*(*uint8)(v.data))
	case 2:
		return uint64(*(*uint16)(v.data))
	case 4:
		return uint64(*(*uint32)(v.data))
	}
	return *(*uint64)(v.data)
}

// spareBits is how many of an integer's 64 bits its type lacks.
func (v Value) spareBits() uintptr { return (64 - 8*v.t.Size) & 63 }

func (v Value) Int() int64 {
	v.need(Int, Int64, "Int")
	return int64(v.bits()) << v.spareBits() >> v.spareBits()
}

func (v Value) Uint() uint64 {
	v.need(Uint, Uintptr, "Uint")
	return v.bits()
}

func (v Value) Float() float64 {
	if v.need(Float32, Float64, "Float"); v.t.Size == 4 {
		return float64(*(*float32)(v.data))
	}
	return *(*float64)(v.data)
}

func (v Value) Complex() complex128 {
	if v.need(Complex64, Complex128, "Complex"); v.t.Size == 8 {
		return complex128(*(*complex64)(v.data))
	}
	return *(*complex128)(v.data)
}

func (v Value) OverflowInt(x int64) bool {
	v.need(Int, Int64, "OverflowInt")
	return x<<v.spareBits()>>v.spareBits() != x
}

func (v Value) OverflowUint(x uint64) bool {
	v.need(Uint, Uintptr, "OverflowUint")
	return x<<v.spareBits()>>v.spareBits() != x
}

func (v Value) OverflowFloat(x float64) bool {
	v.need(Float32, Float64, "OverflowFloat")
	return v.t.Size == 4 && overflowsFloat32(x)
}

func (v Value) OverflowComplex(x complex128) bool {
	v.need(Complex64, Complex128, "OverflowComplex")
	return v.t.Size == 8 && (overflowsFloat32(real(x)) || overflowsFloat32(imag(x)))
}

func overflowsFloat32(x float64) bool {
	size := max(x, -x)
	return 0x1.fffffep127 < size && size <= 0x1.fffffffffffffp1023
}

func (v Value) String() string {
	switch v.Kind() {
	case String:
		return *(*string)(v.data)
	case Invalid:
		return "<invalid Value>"
	}
	return "<" + v.t.String + " Value>"
}

//go:noinline
func (v Value) pointer(method string) unsafe.Pointer {
	switch v.Kind() {
	case Chan, Func, Map, Pointer, Slice, String, UnsafePointer:
		return v.word()
	}
	panic(v.misuse(method))
}

func (v Value) Pointer() uintptr { return uintptr(v.UnsafePointer()) }

func (v Value) UnsafePointer() unsafe.Pointer {
	word := v.pointer("Pointer")
	if v.Kind() == Func && word != nil {
		return *(*unsafe.Pointer)(word) // a closure starts with the address of its code
	}
	return word
}

func (v Value) InterfaceData() [2]uintptr {
	v.need(Interface, Interface, "InterfaceData")
	return *(*[2]uintptr)(v.data)
}

func New(typ Type) Value {
	if typ == nil {
		panic("reflect: New(nil)")
	}
	t := typ.descriptor()
	return Value{pointerTo(t), t.New(1), 0}
}

func NewAt(typ Type, p unsafe.Pointer) Value { return Value{pointerTo(typ.descriptor()), p, 0} }

func (v Value) Addr() Value {
	if !v.CanAddr() {
		panic("reflect.Value.Addr of unaddressable value")
	}
	return Value{pointerTo(v.t), v.data, v.flag & (hidden | embedded | constant)}
}

func (v Value) UnsafeAddr() uintptr {
	if v.need(Bool, UnsafePointer, "UnsafeAddr"); !v.CanAddr() {
		panic("reflect.Value.UnsafeAddr of unaddressable value")
	}
	return uintptr(v.data)
}

func (v Value) IsNil() bool {
	if v.Kind() != UnsafePointer {
		v.need(Chan, Slice, "IsNil")
	}
	return v.word() == nil
}

func (v Value) Elem() Value {
	switch v.Kind() {
	case Interface:
		held := ValueOf(*(*any)(v.data))
		if held.IsValid() {
			held.flag |= v.flag.inherited()
		}
		return held
	case Pointer:
		if v.word() == nil {
			return Value{}
		}
		if v.t.Elem.Name == "rtype" && v.t.Elem.PkgPath == "reflect" {
			v.flag |= hidden | constant
		}
		return Value{v.t.Elem, v.word(), v.flag | indirect | addressable}
	}
	panic(v.misuse("Elem"))
}

func Indirect(v Value) Value {
	if v.Kind() == Pointer {
		return v.Elem()
	}
	return v
}
