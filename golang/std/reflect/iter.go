package reflect

import (
	"internal/abi"
	"iter"
)

// each yields what at gives for every index below n.
func each[T any](n int, at func(int) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := 0; i < n && yield(at(i)); i++ {
		}
	}
}

func pairs[K, V any](n int, key func(int) K, value func(int) V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := 0; i < n && yield(key(i), value(i)); i++ {
		}
	}
}

func (r *rtype) Fields() iter.Seq[StructField] {
	return each(len(r.as(Struct, "Fields").Fields), r.Field)
}
func (r *rtype) Ins() iter.Seq[Type]       { return each(len(r.as(Func, "Ins").In), r.In) }
func (r *rtype) Outs() iter.Seq[Type]      { return each(len(r.as(Func, "Outs").Out), r.Out) }
func (r *rtype) Methods() iter.Seq[Method] { return each(r.NumMethod(), r.Method) }

func (v Value) Fields() iter.Seq2[StructField, Value] {
	return pairs(v.NumField(), public(v.t).Field, v.Field)
}
func (v Value) Methods() iter.Seq2[Method, Value] {
	return pairs(v.NumMethod(), public(v.t).Method, v.Method)
}

func (r *rtype) CanSeq() bool {
	return isInteger(&r.t) || r.Kind() == Chan || isCollection(&r.t) || yields(&r.t, 1)
}
func (r *rtype) CanSeq2() bool { return isCollection(&r.t) || yields(&r.t, 2) }

func isCollection(t *abi.Type) bool {
	return pointee(t).Kind == abi.Array || t.Kind == abi.Slice || t.Kind == abi.String || t.Kind == abi.Map
}

// yields reports whether t is an iterator that gives n values at a time.
func yields(t *abi.Type, n int) bool {
	if len(t.In) != 1 || len(t.Out) != 0 {
		return false
	}
	yield := t.In[0]
	return len(yield.In) == n && len(yield.Out) == 1 && yield.Out[0] == abi.TypeFor[bool]()
}

func (v Value) Seq() iter.Seq[Value] {
	if !v.Type().CanSeq() {
		panic("reflect: " + v.t.String + " cannot produce iter.Seq[Value]")
	}
	return func(yield func(Value) bool) {
		switch v.Kind() {
		case Func:
			v.iterate(func(in []Value) bool { return yield(in[0]) })
		case Chan:
			for x, ok := v.Recv(); ok && yield(x); x, ok = v.Recv() {
			}
		case Map, String:
			v.Seq2()(func(key, _ Value) bool { return yield(key) })
		case Array, Pointer, Slice:
			each(v.Len(), indexValue)(yield)
		default:
			for i := uint64(0); (v.CanUint() || v.Int() > 0) && i < v.bits() && yield(ValueOf(i).Convert(v.Type())); i++ {
			}
		}
	}
}

func (v Value) Seq2() iter.Seq2[Value, Value] {
	if !v.Type().CanSeq2() {
		panic("reflect: " + v.t.String + " cannot produce iter.Seq2[Value, Value]")
	}
	return func(yield func(Value, Value) bool) {
		switch v.Kind() {
		case Func:
			v.iterate(func(in []Value) bool { return yield(in[0], in[1]) })
		case Map:
			for entry := v.MapRange(); entry.Next() && yield(entry.Key(), entry.Value()); {
			}
		case String:
			for i, r := range v.String() {
				if !yield(ValueOf(i), ValueOf(r)) {
					return
				}
			}
		default:
			pairs(v.Len(), indexValue, Indirect(v).Index)(yield)
		}
	}
}

func indexValue(i int) Value { return ValueOf(i) }

func (v Value) iterate(yield func([]Value) bool) {
	v.Call([]Value{MakeFunc(public(v.t.In[0]), func(in []Value) []Value { return []Value{ValueOf(yield(in))} })})
}
