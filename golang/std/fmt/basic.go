package fmt

// Each method here that takes a verb reports whether the verb suits its type.

import (
	"internal/text"
	"strconv"
	"unicode/utf8"
)

// insert puts copies of c into the output at a place.
func (p *printer) insert(at int, c byte, count int) {
	if count <= 0 {
		return
	}
	p.out = text.Grow(p.out, count)[:len(p.out)+count]
	copy(p.out[at+count:], p.out[at:])
	for i := range count {
		p.out[at+i] = c
	}
}

// fill widens what has been written since start. Zeros, if they are wanted, go at a place in it.
func (p *printer) fill(start int, zeros bool, zerosAt int) {
	switch count := p.width - utf8.RuneCount(p.out[start:]); {
	case p.minus:
		p.insert(len(p.out), ' ', count)
	case zeros:
		p.insert(zerosAt, '0', count)
	default:
		p.insert(start, ' ', count)
	}
}

//go:noinline
func (p *printer) pad(start int) {
	if p.width > 0 {
		p.fill(start, p.zero, start)
	}
}

//go:noinline
func (p *printer) putPadded(s string) {
	start := len(p.out)
	p.put(s)
	p.pad(start)
}

//go:noinline
func (p *printer) sign(negative bool) {
	switch {
	case negative:
		p.putByte('-')
	case p.plus:
		p.putByte('+')
	case p.space:
		p.putByte(' ')
	}
}

//go:noinline
func (p *printer) capitalize(start int) {
	for i, c := range p.out[start:] {
		if 'a' <= c && c <= 'z' {
			p.out[start+i] = c - 'a' + 'A'
		}
	}
}

func (p *printer) boolean(b bool, verb rune) bool {
	if verb != 'v' && verb != 't' {
		return false
	}
	p.putPadded(strconv.FormatBool(b))
	return true
}

func (p *printer) integer(n uint64, signed bool, verb rune) bool {
	base, prefix := 10, ""
	switch verb {
	case 'v':
		if p.goSyntax && !signed {
			base, prefix = 16, "0x"
		}
	case 'd':
	case 'b':
		base, prefix = 2, "0b"
	case 'o', 'O':
		base = 8
	case 'x', 'X':
		base, prefix = 16, "0x"
	default:
		return p.character(n, verb)
	}
	if verb == 'O' {
		prefix = "0o"
	} else if !p.sharp && verb != 'v' {
		prefix = ""
	}
	start := len(p.out)
	if p.digits(n, signed && int64(n) < 0, base, prefix); verb == 'X' {
		p.capitalize(start)
	}
	return true
}

func (p *printer) digits(n uint64, negative bool, base int, prefix string) {
	start := len(p.out)
	if n == 0 && p.hasPrecision && p.precision == 0 {
		p.insert(start, ' ', p.width)
		return
	}
	if p.sign(negative); negative {
		n = -n
	}
	least := p.precision
	if p.zero && !p.minus && !p.hasPrecision {
		least = p.width - (len(p.out) - start)
	}
	if prefix != "" {
		p.put(prefix)
	}
	first := len(p.out)
	p.putUint(n, base)
	p.insert(first, '0', least-(len(p.out)-first))
	if base == 8 && p.sharp && p.out[first] != '0' {
		p.insert(first, '0', 1)
	}
	if p.width > 0 {
		p.fill(start, false, 0)
	}
}

func (p *printer) character(n uint64, verb rune) bool {
	start, r := len(p.out), rune(min(n, utf8.MaxRune+1))
	switch {
	case verb == 'c':
		p.putRune(r)
	case verb == 'q' && p.plus:
		p.out = strconv.AppendQuoteRuneToASCII(p.out, r)
	case verb == 'q':
		p.out = strconv.AppendQuoteRune(p.out, r)
	case verb == 'U':
		p.put("U+")
		p.putUint(n, 16)
		p.capitalize(start)
		p.insert(start+2, '0', max(4, p.precision)-(len(p.out)-start-2))
		if p.sharp && strconv.IsPrint(r) {
			p.put(" '")
			p.putRune(r)
			p.putByte('\'')
		}
		p.fill(start, false, 0)
		return true
	default:
		return false
	}
	p.pad(start)
	return true
}

func (p *printer) float(f float64, bits int, verb rune) bool {
	precision := -1
	switch verb {
	case 'v':
		verb = 'g'
	case 'b', 'g', 'G', 'x', 'X':
	case 'e', 'E', 'f':
		precision = 6
	case 'F':
		verb, precision = 'f', 6
	default:
		return false
	}
	if p.hasPrecision {
		precision = p.precision
	}
	start := len(p.out)
	p.out = strconv.AppendFloat(p.out, f, byte(verb), precision, bits)
	first := start + 1
	switch lead := p.out[start]; {
	case lead == '-':
	case lead == '+':
		if p.space && !p.plus {
			p.out[start] = ' '
		}
	case p.plus:
		p.insert(start, '+', 1)
	case p.space:
		p.insert(start, ' ', 1)
	default:
		first = start
	}
	finite := p.out[first] <= '9'
	if finite && p.sharp && verb != 'b' {
		p.keepPoint(first, verb, precision)
	}
	if p.width > 0 {
		p.fill(start, p.zero && finite, first)
	}
	return true
}

// keepPoint gives a number a point, and the trailing zeros that %g and %x drop.
func (p *printer) keepPoint(first int, verb rune, precision int) {
	wanted, marker := 0, byte('e')
	if verb == 'x' || verb == 'X' {
		marker = 'p'
	}
	if verb == 'g' || verb == 'G' || verb == 'x' {
		if wanted = precision; precision < 0 {
			wanted = 6
		}
	}
	end, hasPoint, significant := first, false, 0
	for ; end < len(p.out) && p.out[end]|0x20 != marker; end++ {
		if c := p.out[end]; c == '.' {
			hasPoint = true
		} else if c != '0' || significant > 0 {
			significant++
		}
	}
	if !hasPoint {
		significant = max(significant, 1)
		p.insert(end, '.', 1)
		end++
	}
	p.insert(end, '0', wanted-significant)
}

func (p *printer) complex(c complex128, bits int, verb rune) bool {
	start, plus := len(p.out), p.plus
	if p.putByte('('); !p.float(real(c), bits/2, verb) {
		p.out = p.out[:start]
		return false
	}
	p.plus = true
	p.float(imag(c), bits/2, verb)
	p.plus = plus
	p.put("i)")
	return true
}

func (p *printer) truncate(s string) string {
	if !p.hasPrecision {
		return s
	}
	end := 0
	for count := 0; count < p.precision && end < len(s); count++ {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	return s[:end]
}

func (p *printer) string(s string, verb rune) bool {
	start := len(p.out)
	switch {
	case verb == 's' || verb == 'v' && !p.goSyntax:
		p.put(p.truncate(s))
	case verb == 'q' || verb == 'v':
		p.quote(p.truncate(s))
	case verb == 'x' || verb == 'X':
		if p.hexadecimal(s); verb == 'X' {
			p.capitalize(start)
		}
	default:
		return false
	}
	p.pad(start)
	return true
}

func (p *printer) quote(s string) {
	switch {
	case p.sharp && strconv.CanBackquote(s):
		p.putByte('`')
		p.put(s)
		p.putByte('`')
	case p.plus:
		p.out = strconv.AppendQuoteToASCII(p.out, s)
	default:
		p.out = strconv.AppendQuote(p.out, s)
	}
}

func (p *printer) hexadecimal(s string) {
	const digits = "0123456789abcdef"
	for i := 0; i < len(s) && (!p.hasPrecision || i < p.precision); i++ {
		if p.space && i > 0 {
			p.putByte(' ')
		}
		if p.sharp && (p.space || i == 0) {
			p.put("0x")
		}
		p.out = append(p.out, digits[s[i]>>4], digits[s[i]&15])
	}
}
