package reflect

import (
	"internal/abi"
	"unsafe"
)

func Zero(typ Type) Value {
	if typ == nil {
		panic("reflect: Zero(nil)")
	}
	t := typ.descriptor()
	if !t.Direct {
		return Value{t, t.New(1), indirect}
	}
	return Value{t: t}
}

func (v Value) needExported(method string) {
	if v.need(Bool, UnsafePointer, method); v.flag.inherited() != 0 {
		panic("reflect: reflect.Value." + method + " using value obtained using unexported field")
	}
}

// place returns where a value that may be set, and has a kind in a range, is.
func (v Value) place(first, last Kind, method string) unsafe.Pointer {
	if v.needExported(method); !v.CanAddr() {
		panic("reflect: reflect.Value." + method + " using unaddressable value")
	}
	v.need(first, last, method)
	return v.data
}

// assigned returns where the value can be read as one of type t.
func (v Value) assigned(t *abi.Type, method string) unsafe.Pointer {
	if v.needExported(method); !assignable(v.t, t) {
		panic("reflect." + method + ": value of type " + v.t.String + " is not assignable to type " + t.String)
	}
	if t.Kind == abi.InterfaceKind {
		packed := v.pack()
		return unsafe.Pointer(&packed)
	}
	return v.address()
}

func (v Value) Set(x Value) {
	place := v.place(Bool, UnsafePointer, "Set")
	abi.Move(place, x.assigned(v.t, "Set"), v.t.Size)
}

func (v Value) SetZero() {
	place := v.place(Bool, UnsafePointer, "SetZero")
	abi.Zero(place, v.t.Size)
}

func (v Value) SetBool(x bool)     { *(*bool)(v.place(Bool, Bool, "SetBool")) = x }
func (v Value) SetString(x string) { *(*string)(v.place(String, String, "SetString")) = x }
func (v Value) SetInt(x int64)     { v.setBits(v.place(Int, Int64, "SetInt"), uint64(x)) }
func (v Value) SetUint(x uint64)   { v.setBits(v.place(Uint, Uintptr, "SetUint"), x) }

func (v Value) SetPointer(x unsafe.Pointer) {
	*(*unsafe.Pointer)(v.place(UnsafePointer, UnsafePointer, "SetPointer")) = x
}

func (v Value) setBits(place unsafe.Pointer, bits uint64) {
	switch v.t.Size {
	case 1:
		*(*uint8)(place) = uint8(bits)
	case 2:
		*(*uint16)(place) = uint16(bits)
	case 4:
		*(*uint32)(place) = uint32(bits)
	default:
		*(*uint64)(place) = bits
	}
}

func (v Value) SetFloat(x float64) {
	if place := v.place(Float32, Float64, "SetFloat"); v.t.Size == 4 {
		*(*float32)(place) = float32(x)
	} else {
		*(*float64)(place) = x
	}
}

func (v Value) SetComplex(x complex128) {
	if place := v.place(Complex64, Complex128, "SetComplex"); v.t.Size == 8 {
		*(*complex64)(place) = complex64(x)
	} else {
		*(*complex128)(place) = x
	}
}

func (v Value) SetBytes(x []byte) {
	place := v.place(Slice, Slice, "SetBytes")
	if v.t.Elem.Kind != abi.Uint8 {
		panic("reflect.Value.SetBytes of non-byte slice")
	}
	*(*[]byte)(place) = x
}

func (v Value) SetLen(n int) {
	slice := (*header)(v.place(Slice, Slice, "SetLen"))
	if uint(n) > uint(slice.cap) {
		panic("reflect: slice length out of range in SetLen")
	}
	slice.len = n
}

func (v Value) SetCap(n int) {
	slice := (*header)(v.place(Slice, Slice, "SetCap"))
	if n < slice.len || n > slice.cap {
		panic("reflect: slice capacity out of range in SetCap")
	}
	slice.cap = n
}

func (v Value) Clear() {
	if v.Kind() == Map {
		abi.MapClear(v.word())
		return
	}
	if v.need(Slice, Slice, "Clear"); v.flag&constant != 0 {
		v.needExported("Clear")
	}
	slice := (*header)(v.data)
	abi.Zero(slice.data, uintptr(slice.len)*v.t.Elem.Size)
}
