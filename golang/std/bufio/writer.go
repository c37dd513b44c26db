package bufio

import (
	"internal/text"
	"io"
	"unicode/utf8"
)

type Writer struct {
	buffer []byte
	used   int
	sink   io.Writer
	err    error // once set, it stays
}

func NewWriter(w io.Writer) *Writer { return NewWriterSize(w, defaultSize) }

func NewWriterSize(w io.Writer, size int) *Writer {
	if buffered, ok := w.(*Writer); ok && buffered.Size() >= size {
		return buffered
	}
	if size <= 0 {
		size = defaultSize
	}
	return &Writer{buffer: make([]byte, size), sink: w}
}

func (b *Writer) Reset(w io.Writer) {
	if w == io.Writer(b) {
		return
	}
	if *b = (Writer{buffer: b.buffer, sink: w}); b.buffer == nil {
		b.buffer = make([]byte, defaultSize)
	}
}

func (b *Writer) Size() int               { return len(b.buffer) }
func (b *Writer) Buffered() int           { return b.used }
func (b *Writer) Available() int          { return len(b.buffer) - b.used }
func (b *Writer) AvailableBuffer() []byte { return b.buffer[b.used:b.used] }

func (b *Writer) Flush() error {
	if b.err == nil && b.used > 0 {
		var n int
		if n, b.err = b.sink.Write(b.buffer[:b.used]); n < b.used && b.err == nil {
			b.err = io.ErrShortWrite
		}
		b.used = copy(b.buffer, b.buffer[max(0, min(n, b.used)):b.used])
	}
	return b.err
}

func (b *Writer) Write(p []byte) (nn int, err error) { return b.write(text.View(p), p) }
func (b *Writer) WriteString(s string) (int, error)  { return b.write(s, nil) }

// write is given bytes too, if that is what s is.
func (b *Writer) write(s string, bytes []byte) (done int, err error) {
	if len(s) > b.Available() {
		done = b.spill(s, bytes)
	}
	if b.err != nil {
		return done, b.err
	}
	b.used += copy(b.buffer[b.used:], s[done:])
	return len(s), nil
}

// spill writes until the rest of s fits. What would only pass through the buffer goes around it.
func (b *Writer) spill(s string, bytes []byte) (done int) {
	direct, takesStrings := b.sink.(io.StringWriter)
	for n := 0; len(s)-done > b.Available() && b.err == nil; done += n {
		switch {
		case b.used == 0 && bytes != nil:
			n, b.err = b.sink.Write(bytes[done:])
		case b.used == 0 && takesStrings:
			n, b.err = direct.WriteString(s[done:])
		default:
			n = copy(b.buffer[b.used:], s[done:])
			b.used += n
			b.Flush()
		}
	}
	return done
}

func (b *Writer) WriteByte(c byte) error {
	if b.err != nil || b.Available() == 0 && b.Flush() != nil {
		return b.err
	}
	b.buffer[b.used] = c
	b.used++
	return nil
}

func (b *Writer) WriteRune(r rune) (size int, err error) {
	if uint32(r) >= utf8.RuneSelf {
		if b.Available() < utf8.UTFMax {
			b.Flush()
		}
		return b.Write(utf8.AppendRune(b.AvailableBuffer(), r))
	}
	if err = b.WriteByte(byte(r)); err != nil {
		return 0, err
	}
	return 1, nil
}

func (b *Writer) ReadFrom(r io.Reader) (n int64, err error) {
	direct, sinkReads := b.sink.(io.ReaderFrom)
	for idle := 0; err == nil; idle++ {
		switch {
		case b.err != nil || b.Available() == 0 && b.Flush() != nil:
			return n, b.err
		case sinkReads && b.used == 0:
			var rest int64
			rest, b.err = direct.ReadFrom(r)
			return n + rest, b.err
		case idle == patience:
			return n, io.ErrNoProgress
		}
		var more int
		if more, err = r.Read(b.buffer[b.used:]); more > 0 {
			b.used, n, idle = b.used+more, n+int64(more), -1
		}
	}
	if err != io.EOF {
		return n, err
	}
	if b.Available() == 0 {
		return n, b.Flush()
	}
	return n, nil
}
