package reflect

import (
	"internal/abi"
	"unsafe"
)

func (v Value) IsZero() bool {
	switch v.need(Bool, UnsafePointer, "IsZero"); v.Kind() {
	case Array:
		return v.allParts(v, func(part, _ Value) bool { return part.IsZero() })
	case Struct:
		for i := range v.t.Fields {
			if v.t.Fields[i].Name != "_" && !v.Field(i).IsZero() {
				return false
			}
		}
		return true
	case String:
		return v.Len() == 0
	case Float32, Float64:
		return v.Float() == 0
	case Complex64, Complex128:
		return v.Complex() == 0
	case Chan, Func, Interface, Map, Pointer, Slice, UnsafePointer:
		return v.IsNil()
	}
	return v.bits() == 0
}

// allParts tests the fields or elements of two values of one type and length, in pairs.
func (v Value) allParts(u Value, test func(v, u Value) bool) bool {
	if v.Kind() == Struct {
		for i := range v.t.Fields {
			if !test(v.Field(i), u.Field(i)) {
				return false
			}
		}
		return true
	}
	for i := range v.Len() {
		if !test(v.Index(i), u.Index(i)) {
			return false
		}
	}
	return true
}

func (v Value) Comparable() bool {
	switch v.Kind() {
	case Array, Struct:
		return v.t.Comparable && v.allParts(v, func(part, _ Value) bool { return part.Comparable() })
	case Interface:
		return v.IsNil() || v.Elem().Comparable()
	}
	return v.t != nil && v.t.Comparable
}

func (v Value) Equal(u Value) bool {
	if v.Kind() == Interface {
		v = v.Elem()
	}
	if u.Kind() == Interface {
		u = u.Elem()
	}
	switch {
	case v.t != u.t || v.t == nil:
		return v.t == u.t
	case v.Kind() == Struct, v.Kind() == Array && v.Len() > 0:
		return v.allParts(u, Value.Equal)
	case !v.t.Comparable:
		panic("reflect.Value.Equal: values of type " + v.t.String + " are not comparable")
	}
	return v.pack() == u.pack()
}

func DeepEqual(x, y any) bool {
	var c comparison
	return c.equal(ValueOf(x), ValueOf(y))
}

// A comparison remembers the references that it has followed, and takes them as equal if a cycle
// brings it back.
type comparison struct{ followed map[visit]struct{} }

type visit struct {
	t      *abi.Type
	v, u   unsafe.Pointer
	length int
}

func (c *comparison) equal(v, u Value) bool {
	if v.t != u.t || v.t == nil {
		return v.t == u.t
	}
	switch v.Kind() {
	case Array, Struct:
		return v.allParts(u, c.equal)
	case Interface:
		return c.equal(v.Elem(), u.Elem())
	case Func:
		return v.IsNil() && u.IsNil()
	case Map, Pointer, Slice:
		return v.IsNil() == u.IsNil() && c.follow(v, u)
	}
	v.flag, u.flag = v.flag&indirect, u.flag&indirect // nothing keeps them, so they need no copies
	return v.pack() == u.pack()
}

func (c *comparison) follow(v, u Value) bool {
	here := visit{t: v.t, v: v.word(), u: u.word()}
	if v.Kind() != Pointer {
		if here.length = v.Len(); here.length != u.Len() {
			return false
		}
	}
	if _, seen := c.followed[here]; seen || here.v == here.u {
		return true
	}
	if v.t.Elem.Kind >= abi.Array && v.t.Elem.Kind != abi.String {
		if c.followed == nil {
			c.followed = map[visit]struct{}{}
		}
		c.followed[here] = struct{}{}
	}
	switch v.Kind() {
	case Pointer:
		return c.equal(v.Elem(), u.Elem())
	case Slice:
		return v.allParts(u, c.equal)
	}
	for _, key := range v.MapKeys() {
		if other := u.MapIndex(key); !other.IsValid() || !c.equal(v.MapIndex(key), other) {
			return false
		}
	}
	return true
}
