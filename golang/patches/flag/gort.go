package flag

import "internal/testmain"

// Package testing does not import this one, and is told here how to add its flags.
var _ = func() bool {
	testmain.Attach(func(value testmain.Value, name, usage string) { Var(value, name, usage) }, parseOnce)
	return true
}()

func parseOnce() {
	if !Parsed() {
		Parse()
	}
}
