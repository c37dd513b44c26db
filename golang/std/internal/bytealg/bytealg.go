// Package bytealg has the searches that Go's packages expect to be in assembly.
package bytealg

import "internal/text"

func Equal(a, b []byte) bool                   { return string(a) == string(b) }
func CountString(s string, c byte) int         { return text.CountByte(s, c) }
func IndexByteString(s string, c byte) int     { return text.IndexByte(s, c) }
func LastIndexByteString(s string, c byte) int { return text.LastIndexByte(s, c) }
