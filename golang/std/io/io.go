// Package io has the interfaces of streams, and what can be built from them alone.
package io

import "errors"

const (
	SeekStart   = 0
	SeekCurrent = 1
	SeekEnd     = 2
)

var (
	EOF              = errors.New("EOF")
	ErrUnexpectedEOF = errors.New("unexpected EOF")
	ErrShortBuffer   = errors.New("short buffer")
	ErrShortWrite    = errors.New("short write")
	ErrNoProgress    = errors.New("multiple Read calls return no data or error")
)

type (
	Reader interface {
		Read(p []byte) (n int, err error)
	}
	Writer interface {
		Write(p []byte) (n int, err error)
	}
	Closer interface{ Close() error }
	Seeker interface {
		Seek(offset int64, whence int) (int64, error)
	}
	ReaderAt interface {
		ReadAt(p []byte, off int64) (n int, err error)
	}
	WriterAt interface {
		WriteAt(p []byte, off int64) (n int, err error)
	}
	ReaderFrom interface {
		ReadFrom(r Reader) (n int64, err error)
	}
	WriterTo interface {
		WriteTo(w Writer) (n int64, err error)
	}
	ByteReader interface{ ReadByte() (byte, error) }
	ByteWriter interface{ WriteByte(c byte) error }
	RuneReader interface {
		ReadRune() (r rune, size int, err error)
	}
	StringWriter interface {
		WriteString(s string) (n int, err error)
	}
	ByteScanner interface {
		ByteReader
		UnreadByte() error
	}
	RuneScanner interface {
		RuneReader
		UnreadRune() error
	}
	ReadWriter interface {
		Reader
		Writer
	}
	ReadCloser interface {
		Reader
		Closer
	}
	ReadSeeker interface {
		Reader
		Seeker
	}
	WriteCloser interface {
		Writer
		Closer
	}
	WriteSeeker interface {
		Writer
		Seeker
	}
	ReadWriteCloser interface {
		Reader
		Writer
		Closer
	}
	ReadWriteSeeker interface {
		Reader
		Writer
		Seeker
	}
	ReadSeekCloser interface {
		Reader
		Seeker
		Closer
	}
)
