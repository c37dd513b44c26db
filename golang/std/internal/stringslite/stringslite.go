// Package stringslite is for Go's packages that cannot import Go's strings. They can import gort's.
package stringslite

import "strings"

func HasPrefix(s, prefix string) bool           { return strings.HasPrefix(s, prefix) }
func HasSuffix(s, suffix string) bool           { return strings.HasSuffix(s, suffix) }
func IndexByte(s string, c byte) int            { return strings.IndexByte(s, c) }
func Index(s, part string) int                  { return strings.Index(s, part) }
func Cut(s, sep string) (string, string, bool)  { return strings.Cut(s, sep) }
func CutPrefix(s, prefix string) (string, bool) { return strings.CutPrefix(s, prefix) }
func CutSuffix(s, suffix string) (string, bool) { return strings.CutSuffix(s, suffix) }
func TrimPrefix(s, prefix string) string        { return strings.TrimPrefix(s, prefix) }
func TrimSuffix(s, suffix string) string        { return strings.TrimSuffix(s, suffix) }
func Clone(s string) string                     { return strings.Clone(s) }
