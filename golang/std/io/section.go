package io

import "errors"

var (
	errWhence = errors.New("Seek: invalid whence")
	errOffset = errors.New("Seek: invalid offset")
)

// A cursor is a position in a part of a file, which starts at base.
type cursor struct{ base, position int64 }

func (c *cursor) seek(offset int64, whence int) (int64, error) {
	switch whence {
	case SeekStart:
	case SeekCurrent:
		offset += c.position
	default:
		return 0, errWhence
	}
	if c.base+offset < c.base {
		return 0, errOffset
	}
	c.position = offset
	return offset, nil
}

type SectionReader struct {
	cursor
	r           ReaderAt
	size, asked int64
}

func NewSectionReader(r ReaderAt, off int64, n int64) *SectionReader {
	size := n
	if off > 1<<63-1-n {
		size = 1<<63 - 1 - off
	}
	return &SectionReader{cursor{base: off}, r, size, n}
}

func (s *SectionReader) Size() int64 { return s.size }

func (s *SectionReader) Outer() (r ReaderAt, off int64, n int64) { return s.r, s.base, s.asked }

func (s *SectionReader) Read(p []byte) (n int, err error) {
	if s.position >= s.size {
		return 0, EOF
	}
	n, err = s.ReadAt(p[:min(int64(len(p)), s.size-s.position)], s.position)
	s.position += int64(n)
	return n, err
}

func (s *SectionReader) ReadAt(p []byte, off int64) (n int, err error) {
	if off < 0 || off >= s.size {
		return 0, EOF
	}
	part := p[:min(int64(len(p)), s.size-off)]
	if n, err = s.r.ReadAt(part, s.base+off); err == nil && len(part) < len(p) {
		err = EOF
	}
	return n, err
}

func (s *SectionReader) Seek(offset int64, whence int) (int64, error) {
	if whence == SeekEnd {
		return s.seek(s.size+offset, SeekStart)
	}
	return s.seek(offset, whence)
}

type OffsetWriter struct {
	cursor
	w WriterAt
}

func NewOffsetWriter(w WriterAt, off int64) *OffsetWriter { return &OffsetWriter{cursor{base: off}, w} }

func (o *OffsetWriter) Seek(offset int64, whence int) (int64, error) { return o.seek(offset, whence) }

func (o *OffsetWriter) Write(p []byte) (n int, err error) {
	n, err = o.WriteAt(p, o.position)
	o.position += int64(n)
	return n, err
}

func (o *OffsetWriter) WriteAt(p []byte, off int64) (n int, err error) {
	if off < 0 {
		return 0, errOffset
	}
	return o.w.WriteAt(p, o.base+off)
}
