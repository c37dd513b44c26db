package io

import "sync"

var Discard Writer = discard{}

type discard struct{}

func (discard) Write(p []byte) (int, error)       { return len(p), nil }
func (discard) WriteString(s string) (int, error) { return len(s), nil }

// bins has the buffers of what is read only to be discarded.
var bins sync.Pool

func (discard) ReadFrom(r Reader) (n int64, err error) {
	bin, ok := bins.Get().(*[8192]byte)
	if !ok {
		bin = new([8192]byte)
	}
	for err == nil {
		var more int
		more, err = r.Read(bin[:])
		n += int64(more)
	}
	bins.Put(bin)
	return n, unlessEOF(err)
}

type nopCloser struct{ Reader }

func (nopCloser) Close() error { return nil }

type nopCloserWriterTo struct {
	nopCloser
	WriterTo
}

func NopCloser(r Reader) ReadCloser {
	if source, ok := r.(WriterTo); ok {
		return nopCloserWriterTo{nopCloser{r}, source}
	}
	return nopCloser{r}
}

type LimitedReader struct {
	R Reader
	N int64
}

func LimitReader(r Reader, n int64) Reader { return &LimitedReader{r, n} }

func (l *LimitedReader) Read(p []byte) (n int, err error) {
	if l.N <= 0 {
		return 0, EOF
	}
	n, err = l.R.Read(p[:min(int64(len(p)), l.N)])
	l.N -= int64(n)
	return n, err
}

type teeReader struct {
	r Reader
	w Writer
}

func TeeReader(r Reader, w Writer) Reader { return &teeReader{r, w} }

func (t *teeReader) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	if n > 0 {
		if written, failure := t.w.Write(p[:n]); failure != nil {
			return written, failure
		}
	}
	return n, err
}

type multiReader struct{ readers []Reader }

func MultiReader(readers ...Reader) Reader { return &multiReader{append([]Reader(nil), readers...)} }

func (m *multiReader) advance() { m.readers[0], m.readers = &multiReader{}, m.readers[1:] }

func (m *multiReader) Read(p []byte) (int, error) {
	for len(m.readers) > 0 {
		if inner, ok := m.readers[0].(*multiReader); ok && len(m.readers) == 1 {
			m.readers = inner.readers
			continue
		}
		n, err := m.readers[0].Read(p)
		if err != EOF {
			return n, err
		}
		if m.advance(); len(m.readers) == 0 {
			return n, EOF
		} else if n > 0 {
			return n, nil
		}
	}
	return 0, EOF
}

func (m *multiReader) WriteTo(w Writer) (total int64, err error) {
	for buffer := make([]byte, 32<<10); len(m.readers) > 0; m.advance() {
		n, err := CopyBuffer(w, m.readers[0], buffer)
		if total += n; err != nil {
			return total, err
		}
	}
	return total, nil
}

type multiWriter struct{ writers []Writer }

func MultiWriter(writers ...Writer) Writer {
	all := &multiWriter{}
	for _, w := range writers {
		if inner, ok := w.(*multiWriter); ok {
			all.writers = append(all.writers, inner.writers...)
		} else {
			all.writers = append(all.writers, w)
		}
	}
	return all
}

func (m *multiWriter) Write(p []byte) (int, error) {
	for _, w := range m.writers {
		if n, err := w.Write(p); err != nil || n != len(p) {
			return shortWrite(n, err)
		}
	}
	return len(p), nil
}

func (m *multiWriter) WriteString(s string) (n int, err error) {
	var bytes []byte // made once, if any writer needs it
	for _, w := range m.writers {
		if direct, ok := w.(StringWriter); ok {
			n, err = direct.WriteString(s)
		} else {
			if bytes == nil {
				bytes = []byte(s)
			}
			n, err = w.Write(bytes)
		}
		if err != nil || n != len(s) {
			return shortWrite(n, err)
		}
	}
	return len(s), nil
}

func shortWrite(n int, err error) (int, error) {
	if err == nil {
		err = ErrShortWrite
	}
	return n, err
}
