// Package sys tells crypto/subtle that amd64 has no mode for data-independent timing.
package sys

const DITSupported = false
