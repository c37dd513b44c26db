package reflect

import (
	"internal/abi"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

func (r *rtype) ConvertibleTo(u Type) bool {
	return conversion(&r.t, operand(u, "ConvertibleTo")) != nil
}

func (v Value) CanConvert(t Type) bool {
	return v.Type().ConvertibleTo(t) && (v.Kind() != Slice || v.Len() >= pointee(t.descriptor()).Len)
}

func (v Value) Convert(t Type) Value {
	v.need(Bool, UnsafePointer, "Convert")
	to := t.descriptor()
	convert := conversion(v.t, to)
	if convert == nil {
		panic("reflect.Value.Convert: value of type " + v.t.String + " cannot be converted to type " + to.String)
	}
	result, f := Value{to, to.New(1), indirect | addressable}, v.flag.inherited()
	v.flag &^= hidden | embedded
	convert(v, result)
	return Value{to, result.data, indirect | f}
}

func isInteger(t *abi.Type) bool { return abi.Int <= t.Kind && t.Kind <= abi.Uintptr }
func isReal(t *abi.Type) bool    { return abi.Int <= t.Kind && t.Kind <= abi.Float64 }
func isComplex(t *abi.Type) bool { return t.Kind == abi.Complex64 || t.Kind == abi.Complex128 }

func isSliceOf(t *abi.Type, kind abi.Kind) bool {
	return t.Kind == abi.Slice && t.Elem.Kind == kind && t.Elem.PkgPath == ""
}

// conversion returns what sets a variable of one type from a value of another, or nil if Go has no
// such conversion.
func conversion(from, to *abi.Type) func(v, result Value) {
	unnamedPointers := from.Kind == abi.Pointer && to.Kind == abi.Pointer && from.Name == "" && to.Name == ""
	switch {
	case to.Kind == abi.InterfaceKind && from.Missing(to) == nil:
		return func(v, result Value) { result.Set(v) }
	case assignable(from, to), sameUnderlying(from, to, false), unnamedPointers && sameUnderlying(from.Elem, to.Elem, false):
		return reinterpret
	case isReal(from) && isReal(to):
		return convertReal
	case isComplex(from) && isComplex(to):
		return func(v, result Value) { result.SetComplex(v.Complex()) }
	case isInteger(from) && to.Kind == abi.String:
		return convertRune
	case from.Kind == abi.String && isSliceOf(to, abi.Uint8):
		return func(v, result Value) { result.SetBytes([]byte(v.String())) }
	case from.Kind == abi.String && isSliceOf(to, abi.Int32):
		return func(v, result Value) { *(*[]rune)(result.data) = []rune(v.String()) }
	case isSliceOf(from, abi.Uint8) && to.Kind == abi.String:
		return func(v, result Value) { result.SetString(string(v.Bytes())) }
	case isSliceOf(from, abi.Int32) && to.Kind == abi.String:
		return func(v, result Value) { result.SetString(string(*(*[]rune)(v.data))) }
	case from.Kind == abi.Slice && pointee(to).Kind == abi.Array && pointee(to).Elem == from.Elem:
		return convertSlice
	}
	return nil
}

func reinterpret(v, result Value) {
	if v.Kind() == Func && (v.t.Stub != result.t.Stub || (v.t.Call == nil) != (result.t.Call == nil)) {
		panic("reflect.Value.Convert: gort cannot change the struct tags in the type of a function, to or from " +
			"a type that was made at run time")
	}
	abi.Move(result.data, v.address(), v.t.Size)
}

func convertReal(v, result Value) {
	switch {
	case v.CanInt():
		setReal(result, v.Int())
	case v.CanUint():
		setReal(result, v.Uint())
	default:
		setReal(result, v.Float())
	}
}

func setReal[T int64 | uint64 | float64](v Value, x T) {
	switch {
	case v.CanInt():
		v.SetInt(int64(x))
	case v.CanUint():
		v.SetUint(uint64(x))
	default:
		v.SetFloat(float64(x))
	}
}

func convertRune(v, result Value) {
	code := v.bits()
	if v.CanInt() && v.Int() < 0 || code > utf8.MaxRune {
		code = utf8.RuneError
	}
	result.SetString(string(rune(code)))
}

// convertSlice gives an array, or a pointer to one.
func convertSlice(v, result Value) {
	slice, array := v.elements("Convert"), pointee(result.t)
	if slice.len < array.Len {
		target := "array"
		if array != result.t {
			target = "pointer to array"
		}
		panic("reflect: cannot convert slice with length " + strconv.Itoa(slice.len) + " to " + target + " with length " + strconv.Itoa(array.Len))
	}
	if array == result.t {
		abi.Move(result.data, slice.data, array.Size)
	} else {
		*(*unsafe.Pointer)(result.data) = slice.data
	}
}
