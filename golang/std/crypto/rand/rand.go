// Package rand gives the operating system's random bytes, which are fit for keys.
package rand

import (
	"crypto/internal/sysrand"
	"io"
)

var Reader io.Reader = system{}

type system struct{}

func (system) Read(b []byte) (n int, err error) {
	sysrand.Read(b)
	return len(b), nil
}

// Read never returns an error, as callers do not look for one: it panics.
func Read(b []byte) (n int, err error) {
	if _, err := io.ReadFull(Reader, b); err != nil {
		panic("crypto/rand: failed to read random data: " + err.Error())
	}
	return len(b), nil
}

func Text() string {
	var letters [26]byte // of five bits each, which makes 128
	Read(letters[:])
	for i, random := range letters {
		letters[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[random%32]
	}
	return string(letters[:])
}
