package fips140hash

import (
	inner "crypto/internal/fips140/sha3"
	"crypto/sha3"
)

func sha3Unwrap(hash *sha3.SHA3) *inner.Digest { return sha3.fips140hash_sha3Unwrap(hash) }
