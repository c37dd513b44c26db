package fips140

// FIPS 140 mode needs assembly, and package check refuses it. So its self-tests need not be
// compiled, and no one can read its indicator.

func CAST(string, func() error) {}
func PCT(string, func() error)  {}
func RecordApproved()           {}
func RecordNonApproved()        {}
