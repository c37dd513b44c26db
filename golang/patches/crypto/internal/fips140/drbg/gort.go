package drbg

import "crypto/internal/sysrand"

// Only FIPS 140 mode uses the generator, whose source of entropy reserves 32 MiB.
func Read(b []byte) { sysrand.Read(b) }
