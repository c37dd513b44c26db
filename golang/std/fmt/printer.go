package fmt

import (
	"internal/abi"
	"internal/text"
	"io"
	"strconv"
	"sync"
	"unicode/utf8"
)

// A printer gathers the output of one call.
type printer struct {
	out []byte
	spec
	erring    bool // it is describing a bad verb, and calls no methods
	panicking bool // it is describing a panic in a method
	wraps     bool // it serves Errorf
	wrapped   []int
}

// A spec is what comes between a percent sign and its verb.
type spec struct {
	style                           style // nil for a plain %v
	plus, minus, sharp, space, zero bool
	fieldNames, goSyntax            bool // %+v and %#v, which then do not set plus and sharp
	hasWidth, hasPrecision          bool
	width, precision                int
}

var printers sync.Pool

func newPrinter() *printer {
	if p, ok := printers.Get().(*printer); ok {
		return p
	}
	return &printer{out: make([]byte, 0, 128)}
}

func (p *printer) release() {
	if cap(p.out) <= 64<<10 {
		p.out, p.wrapped, p.spec, p.wraps = p.out[:0], p.wrapped[:0], spec{}, false
		printers.Put(p)
	}
}

func (p *printer) writeTo(w io.Writer) (int, error) {
	n, err := w.Write(p.out)
	p.release()
	return n, err
}

func (p *printer) toString() string {
	s := string(p.out)
	p.release()
	return s
}

func (p *printer) appendTo(b []byte) []byte {
	b = append(b, p.out...)
	p.release()
	return b
}

// These are called from everywhere, so copies of them would cost more to compile than they save.
//
//go:noinline
func (p *printer) put(s string) { p.out = append(p.out, s...) }

//go:noinline
func (p *printer) putByte(c byte) { p.out = append(p.out, c) }

//go:noinline
func (p *printer) putInt(n int64) { p.out = strconv.AppendInt(p.out, n, 10) }

//go:noinline
func (p *printer) putUint(n uint64, base int) { p.out = strconv.AppendUint(p.out, n, base) }

//go:noinline
func (p *printer) putFloat(f float64, bits int) { p.out = strconv.AppendFloat(p.out, f, 'g', -1, bits) }

//go:noinline
func (p *printer) putRune(r rune) { p.out = utf8.AppendRune(p.out, r) }

func (p *printer) Width() (int, bool)          { return p.width, p.hasWidth }
func (p *printer) Precision() (int, bool)      { return p.precision, p.hasPrecision }
func (p *printer) Write(b []byte) (int, error) { return p.WriteString(text.View(b)) }

func (p *printer) WriteString(s string) (int, error) {
	p.put(s)
	return len(s), nil
}

func (p *printer) Flag(c int) bool {
	return c == '+' && (p.plus || p.fieldNames) || c == '#' && (p.sharp || p.goSyntax) ||
		c == '-' && p.minus || c == ' ' && p.space || c == '0' && p.zero
}

func (p *printer) print(operands []any) *printer {
	afterString := true
	for _, operand := range operands {
		isString := operand != nil && abi.Unpack(operand).Type.Kind == abi.String
		if !isString && !afterString {
			p.putByte(' ')
		}
		p.operand(operand, 'v')
		afterString = isString
	}
	return p
}

func (p *printer) println(operands []any) *printer {
	for i, operand := range operands {
		if i > 0 {
			p.putByte(' ')
		}
		p.operand(operand, 'v')
	}
	p.putByte('\n')
	return p
}
