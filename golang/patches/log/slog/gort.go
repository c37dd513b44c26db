package slog

import "log"

// Go's package log would have left its output function in log/internal.
func init() { defaultLogger.Store(New(newDefaultHandler(log.defaultOutput))) }
