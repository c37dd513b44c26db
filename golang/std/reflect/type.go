// Package reflect inspects and changes values whose types are known only at run time.
package reflect

import (
	"internal/abi"
	"iter"
	"strconv"
	"unsafe"
)

type Kind uint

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
	Interface
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer

	Ptr = Pointer
)

func (k Kind) String() string {
	if k > UnsafePointer {
		return "kind" + strconv.Itoa(int(k))
	}
	return kindNames[k]
}

var kindNames = [...]string{
	"invalid", "bool", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64",
	"uintptr", "float32", "float64", "complex64", "complex128", "array", "chan", "func", "interface", "map",
	"ptr", "slice", "string", "struct", "unsafe.Pointer",
}

type ChanDir int

const (
	RecvDir ChanDir = 1
	SendDir ChanDir = 2
	BothDir         = RecvDir | SendDir
)

func (d ChanDir) String() string {
	switch d {
	case RecvDir:
		return "<-chan"
	case SendDir:
		return "chan<-"
	case BothDir:
		return "chan"
	}
	return "ChanDir" + strconv.Itoa(int(d))
}

type Type interface {
	Align() int
	AssignableTo(u Type) bool
	Bits() int
	CanSeq() bool
	CanSeq2() bool
	ChanDir() ChanDir
	Comparable() bool
	ConvertibleTo(u Type) bool
	Elem() Type
	Field(i int) StructField
	FieldAlign() int
	FieldByIndex(index []int) StructField
	FieldByName(name string) (StructField, bool)
	FieldByNameFunc(match func(string) bool) (StructField, bool)
	Fields() iter.Seq[StructField]
	Implements(u Type) bool
	In(i int) Type
	Ins() iter.Seq[Type]
	IsVariadic() bool
	Key() Type
	Kind() Kind
	Len() int
	Method(i int) Method
	MethodByName(name string) (Method, bool)
	Methods() iter.Seq[Method]
	Name() string
	NumField() int
	NumIn() int
	NumMethod() int
	NumOut() int
	Out(i int) Type
	Outs() iter.Seq[Type]
	OverflowComplex(x complex128) bool
	OverflowFloat(x float64) bool
	OverflowInt(x int64) bool
	OverflowUint(x uint64) bool
	PkgPath() string
	Size() uintptr
	String() string

	// A struct that embeds a Type can replace every method but this, so no other is trusted.
	descriptor() *abi.Type
}

type rtype struct{ t abi.Type }

func public(t *abi.Type) *rtype { return (*rtype)(unsafe.Pointer(t)) }

func typeOf(t *abi.Type) Type {
	if t == nil {
		return nil
	}
	return public(t)
}

func TypeOf(i any) Type    { return typeOf(abi.Unpack(i).Type) }
func TypeFor[T any]() Type { return public(abi.TypeFor[T]()) }

func (r *rtype) descriptor() *abi.Type { return &r.t }
func (r *rtype) Align() int            { return int(r.t.Align) }
func (r *rtype) FieldAlign() int       { return int(r.t.Align) }
func (r *rtype) Comparable() bool      { return r.t.Comparable }
func (r *rtype) Kind() Kind            { return Kind(r.t.Kind) }
func (r *rtype) Name() string          { return r.t.Name }
func (r *rtype) PkgPath() string       { return r.t.PkgPath }
func (r *rtype) Size() uintptr         { return r.t.Size }
func (r *rtype) String() string        { return r.t.String }

// as returns the descriptor, for a method that needs a kind.
func (r *rtype) as(kind Kind, method string) *abi.Type {
	if r.Kind() != kind {
		panic("reflect: " + method + " of non-" + kind.String() + " type " + r.t.String)
	}
	return &r.t
}

func (r *rtype) ChanDir() ChanDir { return ChanDir(r.as(Chan, "ChanDir").Dir) }
func (r *rtype) Key() Type        { return public(r.as(Map, "Key").Key) }
func (r *rtype) Len() int         { return r.as(Array, "Len").Len }
func (r *rtype) NumField() int    { return len(r.as(Struct, "NumField").Fields) }
func (r *rtype) IsVariadic() bool { return r.as(Func, "IsVariadic").Variadic }
func (r *rtype) NumIn() int       { return len(r.as(Func, "NumIn").In) }
func (r *rtype) NumOut() int      { return len(r.as(Func, "NumOut").Out) }
func (r *rtype) In(i int) Type    { return public(r.as(Func, "In").In[i]) }
func (r *rtype) Out(i int) Type   { return public(r.as(Func, "Out").Out[i]) }

func (r *rtype) Elem() Type {
	if r.t.Elem == nil {
		panic("reflect: Elem of invalid type " + r.t.String)
	}
	return public(r.t.Elem)
}

func (r *rtype) Bits() int {
	if r.Kind() < Int || r.Kind() > Complex128 {
		panic("reflect: Bits of non-arithmetic Type " + r.t.String)
	}
	return 8 * int(r.t.Size)
}

func (r *rtype) OverflowInt(x int64) bool          { return Value{t: &r.t}.OverflowInt(x) }
func (r *rtype) OverflowUint(x uint64) bool        { return Value{t: &r.t}.OverflowUint(x) }
func (r *rtype) OverflowFloat(x float64) bool      { return Value{t: &r.t}.OverflowFloat(x) }
func (r *rtype) OverflowComplex(x complex128) bool { return Value{t: &r.t}.OverflowComplex(x) }
