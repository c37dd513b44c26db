package reflect

import (
	"internal/abi"
	"internal/text"
	"strconv"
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

func (r rtype) Field(i int) StructField {
	fields := r.as(Struct, "Field").Fields
	if uint(i) >= uint(len(fields)) {
		panic("reflect: Field index out of bounds")
	}
	f := &fields[i]
	return StructField{f.Name, f.PkgPath, rtype{f.Type}, StructTag(f.Tag), f.Offset, []int{i}, f.Embedded}
}

// pointee looks through a pointer, as a selector does.
func pointee(t *abi.Type) *abi.Type {
	if t.Kind == abi.Pointer {
		return t.Elem
	}
	return t
}

func (r rtype) FieldByIndex(index []int) StructField {
	field := StructField{Type: rtype{r.as(Struct, "FieldByIndex")}}
	for _, i := range index {
		field = rtype{pointee(field.Type.descriptor())}.Field(i)
	}
	return field
}

func (r rtype) FieldByName(name string) (StructField, bool) {
	return r.FieldByNameFunc(func(other string) bool { return other == name })
}

// FieldByNameFunc searches a depth at a time. Two matches at one depth cancel each other.
func (r rtype) FieldByNameFunc(match func(string) bool) (StructField, bool) {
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

type StructTag string

func (tag StructTag) Get(key string) string {
	value, _ := tag.Lookup(key)
	return value
}

func (tag StructTag) Lookup(key string) (value string, ok bool) {
	for rest := string(tag); rest != ""; {
		if rest[0] == ' ' {
			rest = rest[1:]
			continue
		}
		colon := text.Index(rest, `:"`)
		if colon <= 0 || text.Has(rest[:colon], ' ') {
			break
		}
		quoted, err := strconv.QuotedPrefix(rest[colon+1:])
		if err != nil {
			break
		}
		if rest[:colon] == key {
			value, _ = strconv.Unquote(quoted)
			return value, true
		}
		rest = rest[colon+1+len(quoted):]
	}
	return "", false
}
