// Package hash has the interfaces of hash functions.
package hash

import "io"

type (
	Hash interface {
		io.Writer
		Sum(b []byte) []byte
		Reset()
		Size() int
		BlockSize() int
	}
	Hash32 interface {
		Hash
		Sum32() uint32
	}
	Hash64 interface {
		Hash
		Sum64() uint64
	}
	Cloner interface {
		Hash
		Clone() (Cloner, error)
	}
	XOF interface {
		io.Writer
		io.Reader
		Reset()
		BlockSize() int
	}
)
