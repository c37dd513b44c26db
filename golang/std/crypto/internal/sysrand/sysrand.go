// Package sysrand gives Go's cryptography the system's random bytes.
package sysrand

import (
	"io"
	"os"
)

func Read(b []byte) {
	source, err := os.Open("/dev/urandom")
	if err == nil {
		defer source.Close()
		_, err = io.ReadFull(source, b)
	}
	if err != nil {
		panic(err)
	}
}
