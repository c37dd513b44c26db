// Package exit ends the program.
package exit

// ZeroPanics is set while tests run, where an exit with status 0 would pass for success.
var ZeroPanics bool

// Now ends it at once.
//
//go:gort op exit
func Now(code int)
