package bytes

import (
	"errors"
	"io"
	"unicode/utf8"
)

const MinRead = 512

var ErrTooLarge = errors.New("bytes.Buffer: too large")

type Buffer struct {
	bytes []byte
	read  int
	undo  int8 // the size of the rune that the last call read, -1 after any other read, or else 0
}

func NewBuffer(buf []byte) *Buffer     { return &Buffer{bytes: buf} }
func NewBufferString(s string) *Buffer { return &Buffer{bytes: []byte(s)} }

func (b *Buffer) Bytes() []byte           { return b.bytes[b.read:] }
func (b *Buffer) Len() int                { return len(b.bytes) - b.read }
func (b *Buffer) Cap() int                { return cap(b.bytes) }
func (b *Buffer) Available() int          { return cap(b.bytes) - len(b.bytes) }
func (b *Buffer) AvailableBuffer() []byte { return b.bytes[len(b.bytes):] }
func (b *Buffer) Reset()                  { b.bytes, b.read, b.undo = b.bytes[:0], 0, 0 }

func (b *Buffer) String() string {
	if b == nil {
		return "<nil>"
	}
	return string(b.Bytes())
}

func (b *Buffer) Truncate(n int) {
	if n < 0 || n > b.Len() {
		panic("bytes.Buffer: truncation out of range")
	}
	if b.bytes, b.undo = b.bytes[:b.read+n], 0; n == 0 {
		b.Reset()
	}
}

func (b *Buffer) Grow(n int) {
	if n < 0 {
		panic("bytes.Buffer.Grow: negative count")
	}
	if n > b.Available() {
		b.makeRoom(n)
	}
}

func (b *Buffer) prepare(n int) {
	if b.undo = 0; n > b.Available() {
		b.makeRoom(n)
	}
}

// makeRoom moves the unread bytes to the front if that frees half, and otherwise to a larger array.
func (b *Buffer) makeRoom(n int) {
	if n > 1<<46 {
		panic(ErrTooLarge)
	}
	unread := b.Bytes()
	if need := len(unread) + n; need > b.Cap() || len(unread) > 0 && need > b.Cap()/2 {
		b.bytes = make([]byte, 0, max(need, 2*b.Cap(), 64))
	}
	b.bytes, b.read = append(b.bytes[:0], unread...), 0
}

func (b *Buffer) Write(p []byte) (n int, err error) { return b.WriteString(view(p)) }

func (b *Buffer) WriteString(s string) (n int, err error) {
	b.prepare(len(s))
	b.bytes = append(b.bytes, s...)
	return len(s), nil
}

func (b *Buffer) WriteByte(c byte) error {
	b.prepare(1)
	b.bytes = append(b.bytes, c)
	return nil
}

func (b *Buffer) WriteRune(r rune) (n int, err error) {
	if uint32(r) < utf8.RuneSelf {
		return 1, b.WriteByte(byte(r))
	}
	var encoded [utf8.UTFMax]byte
	return b.Write(encoded[:utf8.EncodeRune(encoded[:], r)])
}

func (b *Buffer) ReadFrom(r io.Reader) (n int64, err error) {
	for err == nil {
		b.prepare(MinRead)
		var more int
		if more, err = r.Read(b.AvailableBuffer()[:b.Available()]); more < 0 {
			panic(errors.New("bytes.Buffer: reader returned negative count from Read"))
		}
		b.bytes, n = b.bytes[:len(b.bytes)+more], n+int64(more)
	}
	if err == io.EOF {
		err = nil
	}
	return n, err
}

func (b *Buffer) WriteTo(w io.Writer) (n int64, err error) {
	written := 0
	if b.undo = 0; b.Len() > 0 {
		if written, err = w.Write(b.Bytes()); written > b.Len() {
			panic("bytes.Buffer.WriteTo: invalid Write count")
		}
	}
	if b.read += written; err == nil && b.Len() > 0 {
		err = io.ErrShortWrite
	} else if err == nil {
		b.Reset()
	}
	return int64(written), err
}

func (b *Buffer) Peek(n int) ([]byte, error) {
	if n > b.Len() {
		return b.Bytes(), io.EOF
	}
	return b.Bytes()[:n], nil
}

func (b *Buffer) Next(n int) []byte {
	next := b.Bytes()[:min(n, b.Len())]
	b.read, b.undo = b.read+len(next), int8(-min(len(next), 1))
	return next
}

// exhausted starts again at the front if there is nothing to read.
func (b *Buffer) exhausted() bool {
	if b.Len() > 0 {
		return false
	}
	b.Reset()
	return true
}

func (b *Buffer) Read(p []byte) (n int, err error) {
	if b.exhausted() && len(p) > 0 {
		return 0, io.EOF
	}
	return copy(p, b.Next(len(p))), nil
}

func (b *Buffer) ReadByte() (byte, error) {
	if b.exhausted() {
		return 0, io.EOF
	}
	b.read, b.undo = b.read+1, -1
	return b.bytes[b.read-1], nil
}

func (b *Buffer) ReadRune() (r rune, size int, err error) {
	if b.exhausted() {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRune(b.Bytes())
	b.read, b.undo = b.read+size, int8(size)
	return r, size, nil
}

func (b *Buffer) UnreadByte() error {
	if b.undo == 0 {
		return errors.New("bytes.Buffer: UnreadByte: previous operation was not a successful read")
	}
	b.read, b.undo = max(b.read-1, 0), 0
	return nil
}

func (b *Buffer) UnreadRune() error {
	if b.undo <= 0 {
		return errors.New("bytes.Buffer: UnreadRune: previous operation was not a successful ReadRune")
	}
	b.read, b.undo = max(b.read-int(b.undo), 0), 0
	return nil
}

func (b *Buffer) through(delim byte) ([]byte, error) {
	if i := IndexByte(b.Bytes(), delim); i >= 0 {
		return b.Next(i + 1), nil
	}
	return b.Next(b.Len()), io.EOF
}

func (b *Buffer) ReadBytes(delim byte) (line []byte, err error) {
	found, err := b.through(delim)
	return append(line, found...), err
}

func (b *Buffer) ReadString(delim byte) (line string, err error) {
	found, err := b.through(delim)
	return string(found), err
}
