package fmt

import (
	"internal/abi"
	"internal/text"
	"reflect"
	"strconv"
)

func typeName(operand any) string { return abi.Unpack(operand).Type.String }

// operand prints the commonest types directly, and the rest by their methods or by reflection.
func (p *printer) operand(operand any, verb rune) {
	switch x := operand.(type) {
	case nil:
		if verb == 'v' || verb == 'T' {
			p.putPadded("<nil>")
		} else {
			p.complain(verb, "(<nil>)")
		}
		return
	case string:
		if p.string(x, verb) {
			return
		}
	case int:
		if p.spec == (spec{}) && (verb == 'v' || verb == 'd') {
			p.out = strconv.AppendInt(p.out, int64(x), 10)
			return
		}
	case float64:
		if p.float(x, 64, verb) {
			return
		}
	}
	v := reflect.ValueOf(operand)
	if verb == 'T' {
		p.string(typeName(operand), 's')
	} else if verb == 'p' {
		p.check(p.pointer(v, verb), v, verb)
	} else if _, ok := operand.([]byte); ok {
		p.elements(v, "[]byte", verb, 0)
	} else if held, ok := operand.(reflect.Value); !ok {
		if !p.byMethod(operand, verb) {
			p.value(v, verb, 0)
		}
	} else if held.IsValid() {
		p.part(held, verb, 0)
	} else {
		p.put("<invalid reflect.Value>")
	}
}

// check describes a value, if the verb did not suit it.
func (p *printer) check(suits bool, v reflect.Value, verb rune) {
	if !suits {
		p.complain(verb, "(")
		p.put(v.Type().String())
		p.putByte('=')
		p.erring = true
		p.value(v, 'v', 0)
		p.erring = false
		p.putByte(')')
	}
}

// byMethod prints a value by a method of its own, if it has one for the verb.
func (p *printer) byMethod(operand any, verb rune) bool {
	if p.erring {
		return false
	}
	if verb == 'w' {
		if _, ok := operand.(error); !ok || !p.wraps {
			p.check(false, reflect.ValueOf(operand), verb)
			return true
		}
		verb = 'v'
	}
	method := ""
	if _, ok := operand.(Formatter); ok {
		method = "Format"
	} else if p.goSyntax {
		if _, ok := operand.(GoStringer); ok {
			method = "GoString"
		}
	} else if isStringVerb(verb) || verb == 'v' {
		switch operand.(type) {
		case error:
			method = "Error"
		case Stringer:
			method = "String"
		}
	}
	if method != "" {
		p.call(operand, method, verb)
	}
	return method != ""
}

func isStringVerb(verb rune) bool { return verb == 's' || verb == 'q' || verb == 'x' || verb == 'X' }

func (p *printer) call(operand any, method string, verb rune) {
	defer func() {
		if failure := recover(); failure != nil {
			p.describePanic(failure, operand, method, verb)
		}
	}()
	switch method {
	case "Error":
		p.string(operand.(error).Error(), verb)
	case "String":
		p.string(operand.(Stringer).String(), verb)
	case "GoString":
		p.string(operand.(GoStringer).GoString(), 's')
	default:
		operand.(Formatter).Format(p, verb)
	}
}

func (p *printer) describePanic(failure, operand any, method string, verb rune) {
	if parts := abi.Unpack(operand); parts.Type.Kind == abi.Pointer && parts.Data == nil {
		p.string("<nil>", 's')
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
	mayHaveMethods := v.Kind() != reflect.Interface && (verb == 'w' || v.NumMethod() > 0)
	if !mayHaveMethods || !v.CanInterface() {
		p.value(v, verb, depth)
	} else if held, ok := v.Interface().(reflect.Value); ok && depth > 0 && held.IsValid() {
		p.part(held, verb, depth)
	} else if !p.byMethod(v.Interface(), verb) {
		p.value(v, verb, depth)
	}
}

func (p *printer) value(v reflect.Value, verb rune, depth int) {
	suits := true
	switch kind := v.Kind(); {
	case v.CanInt():
		suits = p.integer(uint64(v.Int()), true, verb)
	case v.CanUint():
		suits = p.integer(v.Uint(), false, verb)
	case v.CanFloat():
		suits = p.float(v.Float(), 32<<(kind-reflect.Float32), verb)
	case v.CanComplex():
		suits = p.complex(v.Complex(), 64<<(kind-reflect.Complex64), verb)
	case kind == reflect.Bool:
		suits = p.boolean(v.Bool(), verb)
	case kind == reflect.String:
		suits = p.string(v.String(), verb)
	case kind == reflect.Struct:
		p.fields(v, verb, depth)
	case kind == reflect.Array || kind == reflect.Slice:
		p.elements(v, descriptor(v).String, verb, depth)
	case kind == reflect.Map:
		p.entries(v, verb, depth)
	case kind == reflect.Interface && !v.IsNil():
		p.part(v.Elem(), verb, depth+1)
	case kind == reflect.Interface && p.goSyntax:
		p.put(v.Type().String())
		p.put("(nil)")
	case kind == reflect.Interface:
		p.put("<nil>")
	case kind == reflect.Pointer && depth == 0 && isComposite(v.Elem().Kind()):
		p.putByte('&')
		p.part(v.Elem(), verb, 1)
	default:
		suits = p.pointer(v, verb)
	}
	p.check(suits, v, verb)
}

func isComposite(kind reflect.Kind) bool {
	return kind == reflect.Struct || kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map
}

func (p *printer) pointer(v reflect.Value, verb rune) bool {
	kind := v.Kind()
	if (kind < reflect.Chan || kind > reflect.Slice) && kind != reflect.UnsafePointer {
		return false
	}
	address, prefix := uint64(v.Pointer()), "0x"
	switch {
	case verb == 'v' && p.goSyntax:
		p.putByte('(')
		p.put(v.Type().String())
		if p.put(")("); address == 0 {
			p.put("nil")
		} else {
			p.digits(address, false, 16, prefix)
		}
		p.putByte(')')
	case verb == 'v' && address == 0:
		p.putPadded("<nil>")
	case verb == 'v' || verb == 'p':
		if p.sharp {
			prefix = ""
		}
		p.digits(address, false, 16, prefix)
	default:
		return verb < 0x80 && text.Has("bodxX", byte(verb)) && p.integer(address, false, verb)
	}
	return true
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

func (p *printer) separate(i int) {
	if i > 0 && p.goSyntax {
		p.put(", ")
	} else if i > 0 {
		p.putByte(' ')
	}
}

// descriptor is for what reflect.Type would give too slowly, or with too much to compile.
func descriptor(v reflect.Value) *abi.Type { return (*abi.Type)(abi.Unpack(v.Type()).Data) }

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
	if descriptor(v).Elem.Kind == abi.Uint8 && isStringVerb(verb) {
		p.string(text.View(bytesOf(v)), verb)
		return
	}
	end := p.open(v, name, "[", "]")
	for i := range v.Len() {
		p.separate(i)
		p.part(v.Index(i), verb, depth+1)
	}
	p.put(end)
}

func bytesOf(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return v.Bytes()
	}
	bytes := make([]byte, v.Len())
	for i := range bytes {
		bytes[i] = byte(v.Index(i).Uint())
	}
	return bytes
}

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
