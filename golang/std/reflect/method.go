package reflect

import (
	"internal/abi"
	"unsafe"
)

type Method struct {
	Name    string
	PkgPath string
	Type    Type
	Func    Value
	Index   int
}

func (m Method) IsExported() bool { return m.PkgPath == "" }

func (r *rtype) NumMethod() int {
	if r.Kind() == Interface {
		return len(r.t.Methods)
	}
	return r.t.NumMethod
}

func (v Value) NumMethod() int {
	v.need(Bool, UnsafePointer, "NumMethod")
	return public(v.t).NumMethod()
}

func methodsOf(t *abi.Type) []abi.Method {
	abi.NeedMethods()
	return t.Methods
}

func methodIndex(t *abi.Type, name string) int {
	for i := range methodsOf(t) {
		if t.Methods[i].Name == name {
			return i
		}
	}
	return -1
}

func (r *rtype) Method(i int) Method {
	if uint(i) >= uint(len(methodsOf(&r.t))) {
		if r.Kind() == Interface {
			return Method{}
		}
		panic("reflect: Method index out of range")
	}
	m := &r.t.Methods[i]
	if r.Kind() == Interface {
		return Method{Name: m.Name, PkgPath: m.PkgPath, Type: public(m.Type), Index: i}
	}
	t := funcOf(append([]*abi.Type{&r.t}, m.Type.In...), m.Type.Out, m.Type.Variadic)
	return Method{Name: m.Name, Type: public(t), Func: made(t, (&unbound{&r.t, m}).run), Index: i}
}

func (r *rtype) MethodByName(name string) (Method, bool) {
	if i := methodIndex(&r.t, name); i >= 0 {
		return r.Method(i), true
	}
	return Method{}, false
}

func (v Value) Method(i int) Value {
	if v.need(Bool, UnsafePointer, "Method"); uint(i) >= uint(len(methodsOf(v.t))) {
		panic("reflect: Method index out of range")
	}
	m, receiver := &v.t.Methods[i], abi.Unpack(v.pack())
	code, f := m.Code, v.flag.inherited()
	if v.Kind() == Interface {
		if receiver.Type == nil {
			panic("reflect: Method on nil interface value")
		} else if code = *receiver.Type.Entry(m.Slot); m.PkgPath != "" {
			f = hidden
		}
	}
	method := made(m.Type, (&bound{m.Type, code, receiver.Data}).run)
	method.flag |= f
	return method
}

func (v Value) MethodByName(name string) Value {
	v.need(Bool, UnsafePointer, "MethodByName")
	if i := methodIndex(v.t, name); i >= 0 {
		return v.Method(i)
	}
	return Value{}
}

// A bound is a method with its receiver, as an interface holds that.
type bound struct {
	t        *abi.Type
	code     uintptr
	receiver unsafe.Pointer
}

//go:gort wrapper
func (b *bound) run(places abi.Places) {
	abi.NeedCallers()
	b.t.Call(b.code, b.receiver, places)
}

// An unbound is a method that takes its receiver as its first argument.
type unbound struct {
	receiver *abi.Type
	method   *abi.Method
}

//go:gort wrapper
func (u *unbound) run(places abi.Places) {
	t, receiver := u.method.Type, *places
	if u.receiver.Direct {
		receiver = *(*unsafe.Pointer)(receiver)
	}
	rest := unsafe.Slice(places, 1+len(t.In)+len(t.Out))[1:]
	(&bound{t, u.method.Code, receiver}).run(unsafe.SliceData(rest))
}
