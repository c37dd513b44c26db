package io

import "errors"

func WriteString(w Writer, s string) (n int, err error) {
	if direct, ok := w.(StringWriter); ok {
		return direct.WriteString(s)
	}
	return w.Write([]byte(s))
}

func ReadFull(r Reader, buf []byte) (n int, err error) { return ReadAtLeast(r, buf, len(buf)) }

func ReadAtLeast(r Reader, buf []byte, min int) (n int, err error) {
	if min > len(buf) {
		return 0, ErrShortBuffer
	}
	for n < min {
		if err == EOF && n > 0 {
			return n, ErrUnexpectedEOF
		} else if err != nil {
			return n, err
		}
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, nil
}

func ReadAll(r Reader) ([]byte, error) {
	all, filled := make([]byte, 512), 0
	for {
		n, err := r.Read(all[filled:])
		if filled += n; err != nil {
			return all[:filled], unlessEOF(err)
		}
		if filled == len(all) {
			grown := make([]byte, 2*filled)
			copy(grown, all)
			all = grown
		}
	}
}

func unlessEOF(err error) error {
	if err == EOF {
		return nil
	}
	return err
}

func Copy(dst Writer, src Reader) (written int64, err error) { return CopyBuffer(dst, src, nil) }

func CopyN(dst Writer, src Reader, n int64) (written int64, err error) {
	switch written, err = Copy(dst, LimitReader(src, n)); {
	case written == n:
		return n, nil
	case written < n && err == nil:
		return written, EOF
	}
	return written, err
}

func CopyBuffer(dst Writer, src Reader, buf []byte) (written int64, err error) {
	if buf != nil && len(buf) == 0 {
		panic("empty buffer in CopyBuffer")
	}
	if source, ok := src.(WriterTo); ok {
		return source.WriteTo(dst)
	}
	if sink, ok := dst.(ReaderFrom); ok {
		return sink.ReadFrom(src)
	}
	if buf == nil {
		size := int64(32 << 10)
		if limited, ok := src.(*LimitedReader); ok {
			size = max(1, min(size, limited.N))
		}
		buf = make([]byte, size)
	}
	for err == nil {
		var got int
		if got, err = src.Read(buf); got <= 0 {
			continue
		}
		put, failure := dst.Write(buf[:got])
		if put < 0 || put > got {
			if put = 0; failure == nil {
				failure = errors.New("invalid write result")
			}
		}
		if written += int64(put); failure != nil {
			return written, failure
		} else if put < got {
			return written, ErrShortWrite
		}
	}
	return written, unlessEOF(err)
}
