package strings

import (
	"internal/abi"
	"internal/text"
	"unicode/utf8"
	"unsafe"
)

// A Builder only appends, so the strings that it has given out never change. A copy would append to
// the same bytes, which is why that is refused.
type Builder struct {
	self  *Builder
	bytes []byte
}

func (b *Builder) claim() {
	if b.self != b {
		if b.self != nil {
			panic("strings: illegal use of non-zero Builder copied by value")
		}
		b.self = (*Builder)(abi.Hide(unsafe.Pointer(b))) // it is only compared, so b may stay in a frame
	}
}

func (b *Builder) String() string { return text.View(b.bytes) }
func (b *Builder) Len() int       { return len(b.bytes) }
func (b *Builder) Cap() int       { return cap(b.bytes) }
func (b *Builder) Reset()         { *b = Builder{} }

func (b *Builder) Grow(n int) {
	if b.claim(); n < 0 {
		panic("strings.Builder.Grow: negative count")
	}
	b.bytes = text.Grow(b.bytes, n)
}

func (b *Builder) Write(p []byte) (int, error) { return b.WriteString(text.View(p)) }

func (b *Builder) WriteString(s string) (int, error) {
	b.claim()
	b.bytes = append(b.bytes, s...)
	return len(s), nil
}

func (b *Builder) WriteByte(c byte) error {
	b.claim()
	b.bytes = append(b.bytes, c)
	return nil
}

func (b *Builder) WriteRune(r rune) (int, error) {
	b.claim()
	before := len(b.bytes)
	b.bytes = utf8.AppendRune(b.bytes, r)
	return len(b.bytes) - before, nil
}
