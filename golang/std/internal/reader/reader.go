// Package reader is the Reader of packages strings and bytes.
package reader

import (
	"errors"
	"internal/text"
	"io"
	"unicode/utf8"
)

// A Flavor says which it is.
type Flavor interface{ Package() string }

// A Reader reads a string, or a view of bytes.
type Reader[F Flavor] struct {
	text     string
	position int64
	lastRune int // its size, if the last call was ReadRune
}

// Of returns a Reader at the start of s.
func Of[F Flavor](s string) Reader[F] { return Reader[F]{text: s} }

func (r *Reader[F]) name() string {
	var flavor F
	return flavor.Package()
}

func (r *Reader[F]) failure(message string) error { return errors.New(r.name() + ".Reader." + message) }

func (r *Reader[F]) atStart(method string) error {
	if r.name() == "bytes" {
		return r.failure(method + ": at beginning of slice")
	}
	return r.failure(method + ": at beginning of string")
}

func (r *Reader[F]) rest() string { return r.text[min(r.position, r.Size()):] }
func (r *Reader[F]) Len() int     { return len(r.rest()) }
func (r *Reader[F]) Size() int64  { return int64(len(r.text)) }

func (r *Reader[F]) advance(n int) { r.position, r.lastRune = r.position+int64(n), 0 }

func (r *Reader[F]) Read(b []byte) (n int, err error) {
	if r.Len() == 0 {
		return 0, io.EOF
	}
	n = copy(b, r.rest())
	r.advance(n)
	return n, nil
}

func (r *Reader[F]) ReadAt(b []byte, off int64) (n int, err error) {
	if off < 0 {
		return 0, r.failure("ReadAt: negative offset")
	}
	if n = copy(b, r.text[min(off, r.Size()):]); n < len(b) || off >= r.Size() {
		err = io.EOF
	}
	return n, err
}

func (r *Reader[F]) ReadByte() (byte, error) {
	if r.lastRune = 0; r.position >= r.Size() {
		return 0, io.EOF
	}
	r.position++
	return r.text[r.position-1], nil
}

func (r *Reader[F]) UnreadByte() error {
	if r.position == 0 {
		return r.atStart("UnreadByte")
	}
	r.advance(-1)
	return nil
}

func (r *Reader[F]) ReadRune() (ch rune, size int, err error) {
	ch, size = utf8.DecodeRuneInString(r.rest())
	if r.position, r.lastRune = r.position+int64(size), size; size == 0 {
		return 0, 0, io.EOF
	}
	return ch, size, nil
}

func (r *Reader[F]) UnreadRune() error {
	if r.position == 0 {
		return r.atStart("UnreadRune")
	}
	if r.lastRune == 0 {
		return r.failure("UnreadRune: previous operation was not ReadRune")
	}
	r.advance(-r.lastRune)
	return nil
}

func (r *Reader[F]) Seek(offset int64, whence int) (int64, error) {
	switch r.lastRune = 0; whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += r.position
	case io.SeekEnd:
		offset += r.Size()
	default:
		return 0, r.failure("Seek: invalid whence")
	}
	if offset < 0 {
		return 0, r.failure("Seek: negative position")
	}
	r.position = offset
	return offset, nil
}

func (r *Reader[F]) WriteTo(w io.Writer) (n int64, err error) {
	rest, written := r.rest(), 0
	switch {
	case rest == "":
	case r.name() == "bytes":
		written, err = w.Write(text.Bytes(rest))
	default:
		written, err = io.WriteString(w, rest)
	}
	if written > len(rest) {
		panic(r.failure("WriteTo: invalid Write count").Error())
	}
	if r.advance(written); written < len(rest) && err == nil {
		err = io.ErrShortWrite
	}
	return int64(written), err
}
