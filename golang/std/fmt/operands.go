package fmt

import (
	"internal/abi"
	"math"
	"reflect"
	"strconv"
	"unsafe"
)

// operand prints the commonest types directly, and the rest by their methods or by reflection.
func (p *printer) operand(operand any, verb rune) {
	if p.style != nil && p.style.operand(p, operand, verb) {
		return
	}
	switch x := operand.(type) {
	case nil:
		p.put("<nil>")
	case string:
		p.put(x)
	case int:
		p.putInt(int64(x))
	case reflect.Value:
		if x.IsValid() {
			p.part(x, verb, 0)
		} else {
			p.put("<invalid reflect.Value>")
		}
	default:
		if !p.byMethod(operand, verb) {
			p.value(reflect.ValueOf(operand), verb, 0)
		}
	}
}

// byMethod prints a value by a method of its own, if it has one for the verb.
func (p *printer) byMethod(operand any, verb rune) bool {
	if verb == 'w' {
		if _, ok := operand.(error); !ok || !p.wraps {
			p.style.refuse(p, reflect.ValueOf(operand), verb)
			return true
		}
		verb = 'v'
	}
	return !p.erring && abi.Unpack(operand).Type.NumMethod > 0 && p.call(operand, verb)
}

func isStringVerb(verb rune) bool { return verb == 's' || verb == 'q' || verb == 'x' || verb == 'X' }

func (p *printer) call(operand any, verb rune) (called bool) {
	method := "Format"
	defer func() {
		if failure := recover(); failure != nil {
			p.describePanic(failure, operand, method, verb)
			called = true
		}
	}()
	var s string
	if own, ok := operand.(Formatter); ok {
		own.Format(p, verb)
		return true
	} else if own, ok := operand.(GoStringer); ok && p.goSyntax {
		method = "GoString"
		p.putText(own.GoString(), 's')
		return true
	} else if p.goSyntax || verb != 'v' && !isStringVerb(verb) {
		return false
	} else if own, ok := operand.(error); ok {
		method = "Error"
		s = own.Error()
	} else if own, ok := operand.(Stringer); ok {
		method = "String"
		s = own.String()
	} else {
		return false
	}
	p.putText(s, verb)
	return true
}

//go:noinline
func (p *printer) putText(s string, verb rune) {
	if p.style == nil {
		p.put(s)
	} else {
		p.style.text(p, s, verb)
	}
}

func (p *printer) describePanic(failure, operand any, method string, verb rune) {
	if parts := abi.Unpack(operand); parts.Type.Kind == abi.Pointer && parts.Data == nil {
		p.putText("<nil>", 's')
		return
	}
	if p.panicking {
		panic(failure)
	}
	outer := p.spec
	p.spec, p.panicking = spec{}, true
	p.complain(verb, "(PANIC=")
	p.put(method)
	p.put(" method: ")
	p.operand(failure, 'v')
	p.putByte(')')
	p.spec, p.panicking = outer, false
}

// part prints a value that was found in another. Only exported ones have their methods called.
func (p *printer) part(v reflect.Value, verb rune, depth int) {
	mayHaveMethods := v.Kind() != reflect.Interface && (verb == 'w' || descriptor(v).NumMethod > 0)
	if !mayHaveMethods || !v.CanInterface() {
		p.value(v, verb, depth)
		return
	}
	operand := v.Interface()
	if held, ok := operand.(reflect.Value); ok && depth > 0 && held.IsValid() {
		p.part(held, verb, depth)
	} else if !p.byMethod(operand, verb) {
		p.value(v, verb, depth)
	}
}

func (p *printer) value(v reflect.Value, verb rune, depth int) {
	kind := v.Kind()
	if kind == reflect.Pointer && depth == 0 && isComposite(v.Elem().Kind()) {
		p.putByte('&')
		p.part(v.Elem(), verb, 1)
		return
	}
	if p.style != nil && p.style.leaf(p, v, verb) {
		return
	}
	switch kind {
	case reflect.Struct:
		p.fields(v, verb, depth)
	case reflect.Array, reflect.Slice:
		p.elements(v, descriptor(v).String, verb, depth)
	case reflect.Map:
		p.entries(v, verb, depth)
	case reflect.Interface:
		if held := v.Elem(); held.IsValid() {
			p.part(held, verb, depth+1)
		} else {
			p.put("<nil>")
		}
	default:
		p.leaf(v, kind)
	}
}

// leaf prints a value that has no parts, as %v does.
func (p *printer) leaf(v reflect.Value, kind reflect.Kind) {
	switch {
	case kind == reflect.Bool:
		p.put(strconv.FormatBool(v.Bool()))
	case kind <= reflect.Int64:
		p.putInt(v.Int())
	case kind <= reflect.Uintptr:
		p.putUint(v.Uint(), 10)
	case kind <= reflect.Float64:
		p.putFloat(v.Float(), 32<<(kind-reflect.Float32))
	case kind <= reflect.Complex128:
		c, bits := v.Complex(), 32<<(kind-reflect.Complex64)
		p.putByte('(')
		p.putFloat(real(c), bits)
		// Negative numbers and infinities bring their own signs.
		if y := imag(c); y != y || !math.Signbit(y) && y <= math.MaxFloat64 {
			p.putByte('+')
		}
		p.putFloat(imag(c), bits)
		p.put("i)")
	case kind == reflect.String:
		p.put(v.String())
	default:
		if address := v.Pointer(); address == 0 {
			p.put("<nil>")
		} else {
			p.put("0x")
			p.putUint(uint64(address), 16)
		}
	}
}

func isComposite(kind reflect.Kind) bool {
	return kind == reflect.Struct || kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map
}

// open starts a composite value, unless it is nil in Go's syntax, and returns what ends it.
func (p *printer) open(v reflect.Value, name, start, end string) string {
	if !p.goSyntax {
		p.put(start)
		return end
	}
	if p.put(name); (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.IsNil() {
		return "(nil)"
	}
	p.putByte('{')
	return "}"
}

//go:noinline
func (p *printer) separate(i int) {
	if i > 0 && p.goSyntax {
		p.put(", ")
	} else if i > 0 {
		p.putByte(' ')
	}
}

// descriptor is for what reflect.Type would give too slowly, or with too much to compile.
func descriptor(v reflect.Value) *abi.Type { return *(**abi.Type)(unsafe.Pointer(&v)) }

func (p *printer) fields(v reflect.Value, verb rune, depth int) {
	t := descriptor(v)
	end := p.open(v, t.String, "{", "}")
	for i := range t.Fields {
		if p.separate(i); p.fieldNames || p.goSyntax {
			p.put(t.Fields[i].Name)
			p.putByte(':')
		}
		p.part(v.Field(i), verb, depth+1)
	}
	p.put(end)
}

func (p *printer) elements(v reflect.Value, name string, verb rune, depth int) {
	end := p.open(v, name, "[", "]")
	for i := range v.Len() {
		p.separate(i)
		p.part(v.Index(i), verb, depth+1)
	}
	p.put(end)
}

// Sorting a map takes a fifth of the code that Println needs.
//
//go:gort given maps
func (p *printer) entries(v reflect.Value, verb rune, depth int) {
	end := p.open(v, descriptor(v).String, "map[", "]")
	for i, entry := range sortedEntries(v) {
		p.separate(i)
		p.part(entry.key, verb, depth+1)
		p.putByte(':')
		p.part(entry.value, verb, depth+1)
	}
	p.put(end)
}
