// Package sysrand gives the system's random bytes to crypto/rand, and to Go's cryptography.
package sysrand

import "syscall"

//go:gort host random_bytes
func randomBytes(buffer []byte) int

//go:gort host random_reserve
func fromReserve(buffer []byte) bool

// Read fills b, or panics.
func Read(b []byte) {
	if len(b) <= 256 && fromReserve(b) {
		return
	}
	for len(b) > 0 {
		n := randomBytes(b)
		if n < 0 {
			panic("crypto/rand: failed to read random data: " + syscall.Errno(-n).Error())
		}
		b = b[n:]
	}
}
