package reflect

import "internal/abi"

func (r *rtype) Implements(u Type) bool {
	if operand(u, "Implements").Kind != abi.InterfaceKind {
		panic("reflect: non-interface type passed to Type.Implements")
	}
	return r.t.Missing(u.descriptor()) == nil
}

func (r *rtype) AssignableTo(u Type) bool { return assignable(&r.t, operand(u, "AssignableTo")) }

func operand(u Type, method string) *abi.Type {
	if u == nil {
		panic("reflect: nil type passed to Type." + method)
	}
	return u.descriptor()
}

func assignable(from, to *abi.Type) bool {
	switch {
	case from == to:
		return true
	case to.Kind == abi.InterfaceKind:
		return from.Missing(to) == nil
	case from.Name != "" && to.Name != "":
		return false
	case from.Kind == abi.Chan && to.Kind == abi.Chan && ChanDir(from.Dir) == BothDir:
		return from.Elem == to.Elem
	}
	return sameUnderlying(from, to, true)
}

// sameUnderlying reports whether two types have one structure, perhaps but for struct tags.
func sameUnderlying(t, u *abi.Type, tagsCount bool) bool {
	if t.Kind != u.Kind || t.Len != u.Len || t.Dir != u.Dir || t.Variadic != u.Variadic ||
		len(t.Fields) != len(u.Fields) || len(t.In) != len(u.In) || len(t.Out) != len(u.Out) {
		return false
	}
	if t.Kind == abi.InterfaceKind {
		return t.Missing(u) == nil && u.Missing(t) == nil
	}
	for i := range t.Fields {
		f, g := &t.Fields[i], &u.Fields[i]
		if f.Name != g.Name || f.PkgPath != g.PkgPath || f.Embedded != g.Embedded ||
			tagsCount && f.Tag != g.Tag || !identical(f.Type, g.Type, tagsCount) {
			return false
		}
	}
	return identical(t.Elem, u.Elem, tagsCount) && identical(t.Key, u.Key, tagsCount) &&
		allIdentical(t.In, u.In, tagsCount) && allIdentical(t.Out, u.Out, tagsCount)
}

func identical(t, u *abi.Type, tagsCount bool) bool {
	return t == u || !tagsCount && t.Name == "" && u.Name == "" && sameUnderlying(t, u, false)
}

func allIdentical(ts, us []*abi.Type, tagsCount bool) bool {
	for i, t := range ts {
		if !identical(t, us[i], tagsCount) {
			return false
		}
	}
	return true
}
