package strings

import (
	"internal/split"
	"iter"
)

func Split(s, sep string) []string              { return SplitN(s, sep, -1) }
func SplitAfter(s, sep string) []string         { return SplitAfterN(s, sep, -1) }
func SplitN(s, sep string, n int) []string      { return split.Around(s, sep, 0, n) }
func SplitAfterN(s, sep string, n int) []string { return split.Around(s, sep, len(sep), n) }

func SplitSeq(s, sep string) iter.Seq[string]      { return split.AroundSeq(s, sep, 0, false) }
func SplitAfterSeq(s, sep string) iter.Seq[string] { return split.AroundSeq(s, sep, len(sep), false) }
func Lines(s string) iter.Seq[string]              { return split.AroundSeq(s, "\n", 1, true) }

func Fields(s string) []string            { return split.Fields(s, nil) }
func FieldsSeq(s string) iter.Seq[string] { return split.FieldsSeq(s, nil) }

func FieldsFunc(s string, f func(rune) bool) []string            { return split.Fields(s, f) }
func FieldsFuncSeq(s string, f func(rune) bool) iter.Seq[string] { return split.FieldsSeq(s, f) }
