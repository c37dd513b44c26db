package reflect

import (
	"internal/abi"
	"strconv"
	"unsafe"
)

// The functions between a reflective call and its target are wrappers, which recover looks through.

//go:gort wrapper
func (v Value) Call(in []Value) []Value { return v.call("Call", in) }

//go:gort wrapper
func (v Value) CallSlice(in []Value) []Value { return v.call("CallSlice", in) }

//go:gort wrapper
func (v Value) call(method string, in []Value) []Value {
	v.need(Func, Func, method)
	v.needExported(method)
	t, closure := v.t, (*abi.Made)(v.word())
	if closure == nil {
		panic("reflect.Value.Call: call of nil function")
	}
	in = arguments(t, in, method)
	places, results := make([]unsafe.Pointer, len(in)+len(t.Out)), make([]Value, len(t.Out))
	for i, argument := range in {
		if argument.needExported(method); !assignable(argument.t, t.In[i]) {
			panic("reflect: " + method + " using " + argument.t.String + " as type " + t.In[i].String)
		}
		places[i] = argument.assigned(t.In[i], method)
	}
	for i, result := range t.Out {
		places[len(in)+i] = result.New(1)
		results[i] = Value{result, places[len(in)+i], indirect}
	}
	abi.NeedCallers()
	t.Invoke(closure, unsafe.SliceData(places))
	return results
}

// arguments checks their number, and gathers those of a variadic parameter into its slice.
func arguments(t *abi.Type, in []Value, method string) []Value {
	gathers, fixed := t.Variadic && method == "Call", len(t.In)
	if gathers {
		fixed--
	}
	switch {
	case method == "CallSlice" && !t.Variadic:
		panic("reflect: CallSlice of non-variadic function")
	case len(in) < fixed:
		panic("reflect: " + method + " with too few input arguments")
	case len(in) > fixed && !gathers:
		panic("reflect: " + method + " with too many input arguments")
	}
	for _, argument := range in {
		if !argument.IsValid() {
			panic("reflect: " + method + " using zero Value argument")
		}
	}
	if !gathers {
		return in
	}
	rest := MakeSlice(public(t.In[fixed]), len(in)-fixed, len(in)-fixed)
	for i, argument := range in[fixed:] {
		if !assignable(argument.t, rest.t.Elem) {
			panic("reflect: cannot use " + argument.t.String + " as type " + rest.t.Elem.String + " in Call")
		}
		rest.Index(i).Set(argument)
	}
	return append(in[:fixed:fixed], rest)
}

func made(t *abi.Type, run func(abi.Places)) Value {
	abi.NeedStubs()
	return Value{t, unsafe.Pointer(&abi.Made{Stub: t.Stub, Run: run}), 0}
}

func MakeFunc(typ Type, fn func(args []Value) (results []Value)) Value {
	t := typ.descriptor()
	if t.Kind != abi.Func {
		panic("reflect: call of MakeFunc with non-Func type")
	}
	return made(t, (&implementation{t, fn}).run)
}

type implementation struct {
	t  *abi.Type
	fn func([]Value) []Value
}

//go:gort wrapper
func (f *implementation) run(first abi.Places) {
	places, in := unsafe.Slice(first, len(f.t.In)+len(f.t.Out)), make([]Value, len(f.t.In))
	for i, t := range f.t.In {
		in[i] = copyOf(t, places[i], 0)
	}
	results := f.fn(in)
	if len(results) != len(f.t.Out) {
		panic("reflect: wrong return count from function created by MakeFunc")
	}
	for i, t := range f.t.Out {
		if !results[i].IsValid() {
			panic("reflect: function created by MakeFunc returned zero Value as result " + strconv.Itoa(i))
		} else if results[i].flag.inherited() != 0 {
			panic("reflect: function created by MakeFunc returned value obtained from unexported field")
		}
		abi.Move(places[len(in)+i], results[i].assigned(t, "MakeFunc"), t.Size)
	}
}
