package slog

import (
	"log"
	"log/internal"
)

// Go's package log would have left its output function there.
var _ = func() bool {
	internal.DefaultOutput = log.defaultOutput
	return true
}()
