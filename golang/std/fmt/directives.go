package fmt

import (
	"internal/abi"
	"internal/text"
	"reflect"
	"unicode/utf8"
)

// The largest width, precision or index.
const largest = 1_000_000

// A script is a format and its operands, as far as they have been read.
type script struct {
	format    string
	operands  []any
	at, next  int
	reordered bool
	badIndex  bool // in this directive
}

func (s *script) accept(c byte) bool {
	if s.at < len(s.format) && s.format[s.at] == c {
		s.at++
		return true
	}
	return false
}

// number reads digits. After too many, the rest of the format is given up.
func (s *script) number() (n int, ok bool) {
	for ; s.at < len(s.format) && s.format[s.at]-'0' < 10; s.at++ {
		if n > largest {
			s.at = len(s.format)
			return 0, false
		}
		n, ok = 10*n+int(s.format[s.at]-'0'), true
	}
	return n, ok
}

// index reads an operand's number in brackets, and reports whether there was a well-formed one.
func (s *script) index() bool { return s.accept('[') && s.bracketed() }

func (s *script) bracketed() bool {
	s.reordered = true
	length := text.IndexByte(s.format[s.at:], ']')
	if length < 0 || len(s.format)-s.at < 2 {
		s.badIndex = true
		return false
	}
	inside := script{format: s.format[s.at : s.at+length]}
	n, ok := inside.number()
	s.at, ok = s.at+length+1, ok && inside.at == length
	if ok && 1 <= n && n <= len(s.operands) {
		s.next = n - 1
	} else {
		s.badIndex = true
	}
	return ok
}

// star takes a width or precision from the operands.
func (s *script) star() (int, bool) {
	if s.next >= len(s.operands) {
		return 0, false
	}
	s.next++
	switch v := reflect.ValueOf(s.operands[s.next-1]); {
	case v.CanInt() && -largest <= v.Int() && v.Int() <= largest:
		return int(v.Int()), true
	case v.CanUint() && v.Uint() <= largest:
		return int(v.Uint()), true
	}
	return 0, false
}

func (p *printer) printf(format string, operands []any) *printer {
	s := script{format: format, operands: operands}
	for {
		start, end := s.at, s.at
		for end < len(format) && format[end] != '%' {
			end++
		}
		if end > start {
			p.put(format[start:end])
		}
		if end == len(format) {
			break
		}
		s.at, s.badIndex, p.spec = end+1, false, spec{}
		bare := s.at < len(format) && format[s.at] >= 'a'
		if !bare {
			p.readSpec(&s)
		}
		if s.at == len(format) {
			p.put("%!(NOVERB)")
			break
		}
		verb, size := utf8.DecodeRuneInString(format[s.at:])
		switch s.at += size; {
		case verb == '%':
			p.putByte('%')
		case s.badIndex:
			p.complain(verb, "(BADINDEX)")
		case s.next >= len(operands):
			p.complain(verb, "(MISSING)")
		default:
			if verb == 'w' {
				p.wrapped = append(p.wrapped, s.next)
			}
			if verb == 'v' || verb == 'w' {
				p.fieldNames, p.goSyntax, p.plus, p.sharp = p.plus, p.sharp, false, false
			}
			if _, isInt := operands[s.next].(int); !bare || verb != 'v' && (verb != 'd' || !isInt) {
				p.style = directive{}
			}
			p.operand(operands[s.next], verb)
			s.next++
		}
	}
	if !s.reordered && s.next < len(operands) {
		p.extra(operands[s.next:])
	}
	return p
}

func (p *printer) readSpec(s *script) {
flags:
	for ; s.at < len(s.format); s.at++ {
		switch s.format[s.at] {
		case '+':
			p.plus = true
		case '-':
			p.minus = true
		case '#':
			p.sharp = true
		case ' ':
			p.space = true
		case '0':
			p.zero = true
		default:
			break flags
		}
	}
	// An index must be followed by a star or the verb.
	indexed := s.index()
	if s.accept('*') {
		if p.width, p.hasWidth = s.star(); !p.hasWidth {
			p.put("%!(BADWIDTH)")
		}
		if indexed = false; p.width < 0 {
			p.width, p.minus, p.zero = -p.width, true, false
		}
	} else if p.width, p.hasWidth = s.number(); p.hasWidth && indexed {
		s.badIndex = true
	}
	if s.at+1 < len(s.format) && s.accept('.') {
		s.badIndex = s.badIndex || indexed
		if indexed = s.index(); s.accept('*') {
			if p.precision, p.hasPrecision = s.star(); !p.hasPrecision || p.precision < 0 {
				p.precision, p.hasPrecision = 0, false
				p.put("%!(BADPREC)")
			}
			indexed = false
		} else {
			p.precision, _ = s.number()
			p.hasPrecision = true
		}
	}
	if !indexed {
		s.index()
	}
}

func (p *printer) complain(verb rune, complaint string) {
	p.put("%!")
	p.putRune(verb)
	p.put(complaint)
}

func (p *printer) extra(operands []any) {
	p.spec = spec{}
	separator := "%!(EXTRA "
	for _, operand := range operands {
		if p.put(separator); operand != nil {
			p.put(abi.Unpack(operand).Type.String)
			p.putByte('=')
		}
		p.operand(operand, 'v')
		separator = ", "
	}
	p.putByte(')')
}
