package bytes

import (
	"internal/reader"
	"internal/text"
)

type flavor struct{}

func (flavor) Package() string { return "bytes" }

type shared = reader.Reader[flavor]

type Reader struct{ shared }

func NewReader(b []byte) *Reader { return &Reader{reader.Of[flavor](text.View(b))} }
func (r *Reader) Reset(b []byte) { r.shared = reader.Of[flavor](text.View(b)) }
