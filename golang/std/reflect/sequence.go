package reflect

import (
	"internal/abi"
	"internal/sorting"
	"unsafe"
)

type header struct {
	data     unsafe.Pointer
	len, cap int
}

// elements returns an array or a slice as a slice.
func (v Value) elements(method string) header {
	switch v.Kind() {
	case Array:
		return header{v.address(), v.t.Len, v.t.Len}
	case Slice:
		return *(*header)(v.data)
	}
	panic(v.misuse(method))
}

func (v Value) isArrayPointer() bool { return v.Kind() == Pointer && v.t.Elem.Kind == abi.Array }

//go:gort op channel_len
func channelLen(channel unsafe.Pointer) int

//go:gort op channel_capacity
func channelCapacity(channel unsafe.Pointer) int

func (v Value) Len() int {
	switch kind := v.Kind(); {
	case kind == String:
		return len(*(*string)(v.data))
	case kind == Map:
		return abi.MapLen(v.word())
	case kind == Chan:
		return channelLen(v.word())
	case v.isArrayPointer():
		return v.t.Elem.Len
	}
	return v.elements("Len").len
}

func (v Value) Cap() int {
	switch {
	case v.Kind() == Chan:
		return channelCapacity(v.word())
	case v.isArrayPointer():
		return v.t.Elem.Len
	}
	return v.elements("Cap").cap
}

func (v Value) Index(i int) Value {
	f := v.flags.inherited() | indirect
	if v.Kind() == String {
		s := *(*string)(v.data)
		if uint(i) >= uint(len(s)) {
			panic("reflect: string index out of range")
		}
		return part(abi.TypeFor[byte](), unsafe.Pointer(unsafe.StringData(s)), uintptr(i), f)
	}
	all := v.elements("Index")
	if uint(i) >= uint(all.len) {
		if v.Kind() == Array {
			panic("reflect: array index out of range")
		}
		panic("reflect: slice index out of range")
	}
	if v.Kind() == Slice || v.CanAddr() {
		f |= addressable
	}
	return part(v.t.Elem, all.data, uintptr(i)*v.t.Elem.Size, f)
}

func (v Value) Bytes() []byte {
	all := v.elements("Bytes")
	if v.t.Elem.Kind != abi.Uint8 {
		panic("reflect.Value.Bytes of non-byte " + v.Kind().String())
	}
	if v.Kind() == Array && !v.CanAddr() {
		panic("reflect.Value.Bytes of unaddressable byte array")
	}
	return *(*[]byte)(unsafe.Pointer(&all))
}

func (v Value) Slice(i, j int) Value {
	f := v.flags.inherited() | indirect
	switch v.Kind() {
	case String:
		if s := *(*string)(v.data); 0 <= i && i <= j && j <= len(s) {
			s = s[i:j]
			return Value{v.t, unsafe.Pointer(&s), f}
		}
		panic("reflect.Value.Slice: string slice index out of bounds")
	case Array:
		panic("reflect.Value.Slice: gort cannot slice an array yet")
	}
	all := v.elements("Slice")
	if i < 0 || j < i || j > all.cap {
		panic("reflect.Value.Slice: slice index out of bounds")
	}
	if i < all.cap {
		all.data = unsafe.Add(all.data, uintptr(i)*v.t.Elem.Size)
	}
	return Value{v.t, unsafe.Pointer(&header{all.data, j - i, all.cap - i}), f}
}

func MakeSlice(typ Type, len, cap int) Value {
	switch {
	case typ.Kind() != Slice:
		panic("reflect.MakeSlice of non-slice type")
	case len < 0:
		panic("reflect.MakeSlice: negative len")
	case cap < 0:
		panic("reflect.MakeSlice: negative cap")
	case len > cap:
		panic("reflect.MakeSlice: len > cap")
	}
	t := typ.descriptor()
	return Value{t, unsafe.Pointer(&header{t.Elem.New(cap), len, cap}), indirect}
}

func Copy(dst, src Value) int {
	if dst.needExported("Copy"); dst.Kind() == Array {
		dst.place(Array, Array, "Copy")
	}
	if src.needExported("Copy"); src.Kind() == String {
		return copy(dst.Bytes(), src.String())
	}
	to, from := dst.elements("Copy"), src.elements("Copy")
	if dst.t.Elem != src.t.Elem {
		panic("reflect.Copy: " + dst.t.Elem.String + " != " + src.t.Elem.String)
	}
	n := min(to.len, from.len)
	if n > 0 {
		abi.Move(to.data, from.data, uintptr(n)*dst.t.Elem.Size)
	}
	return n
}

// extend returns a slice with n more elements.
func (v Value) extend(n int, method string) Value {
	v.need(Slice, Slice, method)
	if length := v.Len() + n; length > v.Cap() {
		grown := MakeSlice(v.Type(), length, max(length, 2*v.Cap()))
		Copy(grown, v)
		return grown
	}
	return v.Slice(0, v.Len()+n)
}

func Append(s Value, x ...Value) Value {
	all := s.extend(len(x), "Append")
	for i, element := range x {
		all.Index(s.Len() + i).Set(element)
	}
	return all
}

func AppendSlice(s, t Value) Value {
	all := s.extend(t.Len(), "AppendSlice")
	Copy(all.Slice(s.Len(), all.Len()), t)
	return all
}

func Swapper(slice any) func(i, j int) {
	_, swap := sorting.Swapper(slice)
	return swap
}
