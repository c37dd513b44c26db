package fips140

// FIPS 140 mode needs assembly, and package check refuses it. So its self-tests need not be
// compiled, and nothing counts as approved.

func CAST(string, func() error) {}
func PCT(string, func() error)  {}
func setIndicator(uint8)        {}
func getIndicator() uint8       { return indicatorFalse }
