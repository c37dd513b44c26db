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

type SliceHeader struct {
	Data     uintptr
	Len, Cap int
}

type StringHeader struct {
	Data uintptr
	Len  int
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

// arrayLen returns the length of the array that a pointer leads to.
//
//go:noinline
func (v Value) arrayLen(method string) int {
	if v.t.Elem.Kind != abi.Array {
		panic("reflect: call of reflect.Value." + method + " on ptr to non-array Value")
	}
	return v.t.Elem.Len
}

func (v Value) Len() int {
	switch kind := v.Kind(); {
	case kind == Slice:
		return (*header)(v.data).len
	case kind == String:
		return len(*(*string)(v.data))
	case kind == Map:
		return abi.MapLen(v.word())
	case kind == Chan:
		return channelLen(v.word())
	case kind == Pointer:
		return v.arrayLen("Len")
	}
	return v.elements("Len").len
}

func (v Value) Cap() int {
	switch {
	case v.Kind() == Chan:
		return channelCapacity(v.word())
	case v.Kind() == Pointer:
		return v.arrayLen("Cap")
	}
	return v.elements("Cap").cap
}

func (v Value) Index(i int) Value {
	f := v.flag.inherited() | indirect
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
	if v.Kind() != String {
		return v.slice(i, j, v.elements("Slice").cap, "Slice")
	}
	if s := *(*string)(v.data); 0 <= i && i <= j && j <= len(s) {
		s = s[i:j]
		return Value{v.t, unsafe.Pointer(&s), v.flag.inherited() | indirect}
	}
	panic("reflect.Value.Slice: string slice index out of bounds")
}

func (v Value) Slice3(i, j, k int) Value { return v.slice(i, j, k, "Slice3") }

func (v Value) slice(i, j, k int, method string) Value {
	all, t := v.elements(method), v.t
	if v.Kind() == Array {
		if t = sliceOf(t.Elem); !v.CanAddr() {
			panic("reflect.Value." + method + ": slice of unaddressable array")
		}
	}
	if i < 0 || j < i || k < j || k > all.cap {
		panic("reflect.Value." + method + ": slice index out of bounds")
	}
	if i < k {
		all.data = unsafe.Add(all.data, uintptr(i)*t.Elem.Size)
	}
	return Value{t, unsafe.Pointer(&header{all.data, j - i, k - i}), v.flag.inherited() | indirect}
}

func SliceAt(typ Type, p unsafe.Pointer, n int) Value {
	_ = unsafe.Slice((*byte)(p), n) // it panics as it would for the real type
	return Value{sliceOf(typ.descriptor()), unsafe.Pointer(&header{p, n, n}), indirect}
}

func MakeSlice(typ Type, len, cap int) Value {
	t := typ.descriptor()
	switch {
	case t.Kind != abi.Slice:
		panic("reflect.MakeSlice of non-slice type")
	case len < 0:
		panic("reflect.MakeSlice: negative len")
	case cap < 0:
		panic("reflect.MakeSlice: negative cap")
	case len > cap:
		panic("reflect.MakeSlice: len > cap")
	}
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

func (v Value) Grow(n int) { (*header)(v.place(Slice, Slice, "Grow")).grow(v.t.Elem, n) }

func (slice *header) grow(elem *abi.Type, n int) {
	switch wanted := slice.len + n; {
	case n < 0:
		panic("reflect.Value.Grow: negative len")
	case wanted < 0:
		panic("reflect.Value.Grow: slice overflow")
	case wanted > slice.cap:
		// Another goroutine may assign the slice meanwhile, so all of it is written.
		old := *slice
		data, room := abi.Grow(old.data, old.cap, old.cap, wanted, elem.Layout, int(elem.Size))
		*slice = header{data, old.len, room}
	}
}

// extend returns a slice with n more elements.
func (v Value) extend(n int, method string) Value {
	v.need(Slice, Slice, method)
	v.needExported(method)
	slice := *(*header)(v.data)
	slice.grow(v.t.Elem, n)
	slice.len += n
	return Value{v.t, unsafe.Pointer(&slice), indirect}
}

func Append(s Value, x ...Value) Value {
	all := s.extend(len(x), "Append")
	for i, element := range x {
		all.Index(s.Len() + i).Set(element)
	}
	return all
}

func AppendSlice(s, t Value) Value {
	s.need(Slice, Slice, "AppendSlice")
	if t.need(Slice, Slice, "AppendSlice"); s.t.Elem != t.t.Elem {
		panic("reflect.AppendSlice: " + s.t.Elem.String + " != " + t.t.Elem.String)
	}
	all := s.extend(t.Len(), "AppendSlice")
	Copy(all.Slice(s.Len(), all.Len()), t)
	return all
}

func Swapper(slice any) func(i, j int) {
	if v := ValueOf(slice); v.Kind() != Slice {
		panic(&ValueError{"Swapper", v.Kind()})
	}
	_, swap := sorting.Swapper(slice)
	return swap
}
