package reflect

import (
	"errors"
	"internal/abi"
)

type StructField struct {
	Name      string
	PkgPath   string
	Type      Type
	Tag       StructTag
	Offset    uintptr
	Index     []int
	Anonymous bool
}

func (f StructField) IsExported() bool { return f.PkgPath == "" }

func (r *rtype) Field(i int) StructField {
	fields := r.as(Struct, "Field").Fields
	if uint(i) >= uint(len(fields)) {
		panic("reflect: Field index out of bounds")
	}
	f := &fields[i]
	return StructField{f.Name, f.PkgPath, public(f.Type), StructTag(f.Tag), f.Offset, []int{i}, f.Embedded}
}

// pointee looks through a pointer, as a selector does.
func pointee(t *abi.Type) *abi.Type {
	if t.Kind == abi.Pointer {
		return t.Elem
	}
	return t
}

func (r *rtype) FieldByIndex(index []int) StructField {
	field := StructField{Type: public(r.as(Struct, "FieldByIndex"))}
	for _, i := range index {
		field = public(pointee(field.Type.descriptor())).Field(i)
	}
	return field
}

func (r *rtype) FieldByName(name string) (StructField, bool) {
	for i := range r.as(Struct, "FieldByName").Fields {
		if r.t.Fields[i].Name == name {
			return r.Field(i), true
		}
	}
	return r.FieldByNameFunc(func(other string) bool { return other == name })
}

func VisibleFields(t Type) (visible []StructField) {
	if t == nil {
		panic("reflect: VisibleFields(nil)")
	} else if t.Kind() != Struct {
		panic("reflect.VisibleFields of non-struct type")
	}
	all := appendFields(nil, t.descriptor(), nil, map[*abi.Type]bool{})
	type claim struct{ depth, count int }
	shallowest := map[string]claim{}
	for _, f := range all {
		if best, ok := shallowest[f.Name]; !ok || len(f.Index) < best.depth {
			shallowest[f.Name] = claim{len(f.Index), 1}
		} else if len(f.Index) == best.depth {
			shallowest[f.Name] = claim{best.depth, best.count + 1}
		}
	}
	for _, f := range all {
		if shallowest[f.Name] == (claim{len(f.Index), 1}) {
			visible = append(visible, f)
		}
	}
	return visible
}

// appendFields appends each field of t, followed by those of its own if it is embedded.
func appendFields(all []StructField, t *abi.Type, index []int, open map[*abi.Type]bool) []StructField {
	open[t] = true
	for i, field := range t.Fields {
		f := public(t).Field(i)
		f.Index = append(index[:len(index):len(index)], i)
		if all = append(all, f); field.Embedded && !open[pointee(field.Type)] {
			all = appendFields(all, pointee(field.Type), f.Index, open)
		}
	}
	open[t] = false
	return all
}

// FieldByNameFunc searches a depth at a time. Two matches at one depth cancel each other.
func (r *rtype) FieldByNameFunc(match func(string) bool) (StructField, bool) {
	type embedding struct {
		t     *abi.Type
		index []int
	}
	searched := map[*abi.Type]bool{}
	for level := []embedding{{r.as(Struct, "FieldByName"), nil}}; len(level) > 0; {
		var found, deeper []embedding
		for _, outer := range level {
			searched[outer.t] = true
		}
		for _, outer := range level {
			for i, field := range outer.t.Fields {
				inner := embedding{pointee(field.Type), append(outer.index[:len(outer.index):len(outer.index)], i)}
				if match(field.Name) {
					found = append(found, inner)
				} else if field.Embedded && !searched[inner.t] {
					deeper = append(deeper, inner)
				}
			}
		}
		if len(found) == 1 {
			field := r.FieldByIndex(found[0].index)
			field.Index = found[0].index
			return field, true
		}
		if level = deeper; len(found) > 1 {
			break
		}
	}
	return StructField{}, false
}

func (v Value) NumField() int {
	v.need(Struct, Struct, "NumField")
	return len(v.t.Fields)
}

func (v Value) Field(i int) Value {
	if v.need(Struct, Struct, "Field"); uint(i) >= uint(len(v.t.Fields)) {
		panic("reflect: Field index out of range")
	}
	field, f := &v.t.Fields[i], v.flag&^embedded
	if field.PkgPath != "" && field.Embedded {
		f |= embedded
	} else if field.PkgPath != "" {
		f |= hidden
	}
	return part(field.Type, v.data, field.Offset, f)
}

func (v Value) FieldByIndex(index []int) Value {
	field, err := v.FieldByIndexErr(index)
	if err != nil {
		panic("reflect: indirection through nil pointer to embedded struct")
	}
	return field
}

func (v Value) FieldByIndexErr(index []int) (Value, error) {
	v.need(Struct, Struct, "FieldByIndex")
	for depth, i := range index {
		if depth > 0 && v.Kind() == Pointer && v.t.Elem.Kind == abi.Struct {
			if v.IsNil() {
				return Value{}, errors.New("reflect: indirection through nil pointer to embedded struct field " + v.t.Elem.Name)
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, nil
}

func (v Value) FieldByName(name string) Value {
	return v.FieldByNameFunc(func(other string) bool { return other == name })
}

func (v Value) FieldByNameFunc(match func(string) bool) Value {
	v.need(Struct, Struct, "FieldByName")
	if field, ok := public(v.t).FieldByNameFunc(match); ok {
		return v.FieldByIndex(field.Index)
	}
	return Value{}
}
