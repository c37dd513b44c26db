package subtle

// The timing of amd64 has no mode to switch.
func WithDataIndependentTiming(f func()) { f() }
