package strings

import (
	"internal/reader"
)

type flavor struct{}

func (flavor) Package() string { return "strings" }

type shared = reader.Reader[flavor]

type Reader struct{ shared }

func NewReader(s string) *Reader { return &Reader{reader.Of[flavor](s)} }
func (r *Reader) Reset(s string) { r.shared = reader.Of[flavor](s) }
