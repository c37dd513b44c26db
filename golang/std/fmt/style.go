package fmt

import (
	"internal/abi"
	"internal/text"
	"reflect"
)

// A style applies a verb and its flags. It is an interface so that a program with no formats does not
// reach the code for those, and starts sooner.
type style interface {
	// operand and leaf report whether they have printed it.
	operand(p *printer, operand any, verb rune) bool
	leaf(p *printer, v reflect.Value, verb rune) bool
	text(p *printer, s string, verb rune)
	// refuse describes a value that the verb does not suit.
	refuse(p *printer, v reflect.Value, verb rune)
}

type directive struct{}

func (directive) text(p *printer, s string, verb rune) { p.string(s, verb) }

func (d directive) operand(p *printer, operand any, verb rune) bool {
	v, suits := reflect.ValueOf(operand), false
	switch {
	case operand == nil && (verb == 'v' || verb == 'T'):
		p.putPadded("<nil>")
		return true
	case operand == nil:
		p.complain(verb, "(<nil>)")
		return true
	case verb == 'T':
		return p.string(descriptor(v).String, 's')
	case verb == 'p':
		suits = p.pointer(v, verb)
	default:
		switch x := operand.(type) {
		case string:
			suits = p.string(x, verb)
		case int:
			suits = p.integer(uint64(x), true, verb)
		case float64:
			suits = p.float(x, 64, verb)
		case []byte:
			if suits = true; !d.leaf(p, v, verb) {
				p.elements(v, "[]byte", verb, 0)
			}
		default:
			return false
		}
	}
	if !suits {
		d.refuse(p, v, verb)
	}
	return true
}

func (d directive) leaf(p *printer, v reflect.Value, verb rune) bool {
	suits := true
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		suits = p.boolean(v.Bool(), verb)
	case kind <= reflect.Int64:
		suits = p.integer(uint64(v.Int()), true, verb)
	case kind <= reflect.Uintptr:
		suits = p.integer(v.Uint(), false, verb)
	case kind <= reflect.Float64:
		suits = p.float(v.Float(), 32<<(kind-reflect.Float32), verb)
	case kind <= reflect.Complex128:
		suits = p.complex(v.Complex(), 64<<(kind-reflect.Complex64), verb)
	case kind == reflect.String:
		suits = p.string(v.String(), verb)
	case kind == reflect.Array || kind == reflect.Slice:
		return descriptor(v).Elem.Kind == abi.Uint8 && isStringVerb(verb) && p.string(text.View(bytesOf(v)), verb)
	case kind == reflect.Interface && p.goSyntax && v.IsNil():
		p.put(descriptor(v).String)
		p.put("(nil)")
	case kind == reflect.Interface || isComposite(kind):
		return false
	default:
		suits = p.pointer(v, verb)
	}
	if !suits {
		d.refuse(p, v, verb)
	}
	return true
}

func (directive) refuse(p *printer, v reflect.Value, verb rune) {
	p.complain(verb, "(")
	p.put(descriptor(v).String)
	p.putByte('=')
	p.erring = true
	p.value(v, 'v', 0)
	p.erring = false
	p.putByte(')')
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
		p.put(descriptor(v).String)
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
