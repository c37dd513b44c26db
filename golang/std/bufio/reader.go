// Package bufio buffers streams, and splits them into tokens.
package bufio

import (
	"errors"
	"internal/text"
	"io"
	"unicode/utf8"
)

const (
	defaultSize = 4096
	// So many reads of nothing in a row are an error.
	patience = 100
)

var (
	ErrBufferFull        = errors.New("bufio: buffer full")
	ErrNegativeCount     = errors.New("bufio: negative count")
	ErrInvalidUnreadByte = errors.New("bufio: invalid use of UnreadByte")
	ErrInvalidUnreadRune = errors.New("bufio: invalid use of UnreadRune")

	errNegativeRead  = errors.New("bufio: reader returned negative count from Read")
	errNegativeWrite = errors.New("bufio: writer returned negative count from Write")
)

type ReadWriter struct {
	*Reader
	*Writer
}

func NewReadWriter(r *Reader, w *Writer) *ReadWriter { return &ReadWriter{r, w} }

type Reader struct {
	buffer     []byte
	start, end int
	source     io.Reader
	err        error // it is given once, after what is buffered
	lastByte   byte
	undo       int8 // the size of the rune that the last call read, -1 after any other read, or else 0
}

func NewReader(rd io.Reader) *Reader { return NewReaderSize(rd, defaultSize) }

func NewReaderSize(rd io.Reader, size int) *Reader {
	if buffered, ok := rd.(*Reader); ok && buffered.Size() >= size {
		return buffered
	}
	return &Reader{buffer: make([]byte, max(size, 16)), source: rd}
}

func (b *Reader) Reset(r io.Reader) {
	if r == io.Reader(b) {
		return
	}
	if *b = (Reader{buffer: b.buffer, source: r}); b.buffer == nil {
		b.buffer = make([]byte, defaultSize)
	}
}

func (b *Reader) Size() int      { return len(b.buffer) }
func (b *Reader) Buffered() int  { return b.end - b.start }
func (b *Reader) unread() []byte { return b.buffer[b.start:b.end] }
func (b *Reader) canFill() bool  { return b.err == nil && b.Buffered() < b.Size() }

func (b *Reader) takeError() (err error) {
	err, b.err = b.err, nil
	return err
}

func (b *Reader) readSource(p []byte) (n int) {
	if n, b.err = b.source.Read(p); n < 0 {
		panic(errNegativeRead)
	}
	return n
}

// fill adds at least one byte, or an error.
func (b *Reader) fill() {
	if b.start > 0 {
		b.start, b.end = 0, copy(b.buffer, b.unread())
	}
	for range patience {
		n := b.readSource(b.buffer[b.end:])
		if b.end += n; n > 0 || b.err != nil {
			return
		}
	}
	b.err = io.ErrNoProgress
}

func (b *Reader) noteRead(bytes []byte) {
	if len(bytes) > 0 {
		b.lastByte, b.undo = bytes[len(bytes)-1], -1
	}
}

func (b *Reader) take(n int) []byte {
	taken := b.unread()[:n]
	b.start += n
	b.noteRead(taken)
	return taken
}

func (b *Reader) Peek(n int) ([]byte, error) {
	if n < 0 {
		return nil, ErrNegativeCount
	}
	for b.undo = 0; b.Buffered() < n && b.canFill(); {
		b.fill()
	}
	switch {
	case n > b.Size():
		return b.unread(), ErrBufferFull
	case n > b.Buffered():
		return b.unread(), b.takeError()
	}
	return b.unread()[:n], nil
}

func (b *Reader) Discard(n int) (discarded int, err error) {
	if n < 0 {
		return 0, ErrNegativeCount
	}
	for discarded < n {
		if b.Buffered() == 0 && b.err == nil {
			b.fill()
		}
		discarded += len(b.take(min(b.Buffered(), n-discarded)))
		if b.undo = 0; discarded < n && b.err != nil {
			return discarded, b.takeError()
		}
	}
	return n, nil
}

func (b *Reader) Read(p []byte) (n int, err error) {
	if b.Buffered() == 0 && b.err == nil && len(p) > 0 {
		if len(p) >= b.Size() {
			n = b.readSource(p)
			b.noteRead(p[:n])
			return n, b.takeError()
		}
		b.start, b.end = 0, b.readSource(b.buffer)
	}
	if b.Buffered() == 0 {
		return 0, b.takeError()
	}
	return copy(p, b.take(min(len(p), b.Buffered()))), nil
}

func (b *Reader) ReadByte() (byte, error) {
	if b.start == b.end && !b.refill() {
		return 0, b.takeError()
	}
	b.lastByte, b.undo = b.buffer[b.start], -1
	b.start++
	return b.lastByte, nil
}

func (b *Reader) refill() bool {
	if b.undo = -max(b.undo, -b.undo); b.err == nil {
		b.fill()
	}
	return b.Buffered() > 0
}

func (b *Reader) UnreadByte() error {
	if b.undo == 0 || b.start == 0 && b.end > 0 {
		return ErrInvalidUnreadByte
	}
	if b.start == 0 {
		b.start, b.end = 1, 1
	}
	b.start--
	b.buffer[b.start], b.undo = b.lastByte, 0
	return nil
}

func (b *Reader) ReadRune() (r rune, size int, err error) {
	for b.Buffered() < utf8.UTFMax && !utf8.FullRune(b.unread()) && b.canFill() {
		b.fill()
	}
	if b.start == b.end && !b.refill() {
		return 0, 0, b.takeError()
	}
	r, size = utf8.DecodeRune(b.unread())
	b.start += size
	b.lastByte, b.undo = b.buffer[b.start-1], int8(size)
	return r, size, nil
}

func (b *Reader) UnreadRune() error {
	if b.undo <= 0 || int(b.undo) > b.start {
		return ErrInvalidUnreadRune
	}
	b.start, b.undo = b.start-int(b.undo), 0
	return nil
}

func (b *Reader) ReadSlice(delim byte) (line []byte, err error) {
	for searched := 0; ; b.fill() {
		if i := text.IndexByte(text.View(b.unread()[searched:]), delim); i >= 0 {
			return b.take(searched + i + 1), nil
		}
		if searched = b.Buffered(); b.err != nil {
			return b.take(searched), b.takeError()
		} else if searched == b.Size() {
			return b.take(searched), ErrBufferFull
		}
	}
}

func withoutLast(line []byte, c byte) []byte {
	if len(line) > 0 && line[len(line)-1] == c {
		return line[:len(line)-1]
	}
	return line
}

func (b *Reader) ReadLine() (line []byte, isPrefix bool, err error) {
	switch line, err = b.ReadSlice('\n'); {
	case err == ErrBufferFull:
		// A carriage return at the end may be half of the line's ending, so it waits.
		kept := withoutLast(line, '\r')
		b.start -= len(line) - len(kept)
		return kept, true, nil
	case len(line) == 0:
		return nil, false, err
	case err == nil:
		line = withoutLast(line[:len(line)-1], '\r')
	}
	return line, false, nil
}

func (b *Reader) ReadBytes(delim byte) ([]byte, error) {
	for line := []byte{}; ; {
		part, err := b.ReadSlice(delim)
		if line = append(line, part...); err != ErrBufferFull {
			return line, err
		}
	}
}

func (b *Reader) ReadString(delim byte) (string, error) {
	line, err := b.ReadBytes(delim)
	return text.View(line), err
}

func (b *Reader) WriteTo(w io.Writer) (n int64, err error) {
	for b.undo = 0; ; b.fill() {
		if b.Buffered() > 0 {
			written, err := w.Write(b.unread())
			if written < 0 {
				panic(errNegativeWrite)
			}
			if b.start, n = b.start+written, n+int64(written); err != nil {
				return n, err
			}
		}
		_, sourceWrites := b.source.(io.WriterTo)
		_, sinkReads := w.(io.ReaderFrom)
		switch {
		case b.Buffered() > 0:
			return n, io.ErrShortWrite
		case b.err == io.EOF:
			b.err = nil
			return n, nil
		case b.err != nil:
			return n, b.takeError()
		case sourceWrites || sinkReads:
			rest, err := io.Copy(w, b.source)
			return n + rest, err
		}
	}
}
