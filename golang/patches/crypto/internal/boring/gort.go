package boring

// Go's version only leaves a mark in the executable.
func Unreachable() {}
