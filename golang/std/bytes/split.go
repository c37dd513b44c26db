package bytes

import (
	"internal/split"
	"internal/text"
	"iter"
)

func Split(s, sep []byte) [][]byte              { return SplitN(s, sep, -1) }
func SplitAfter(s, sep []byte) [][]byte         { return SplitAfterN(s, sep, -1) }
func SplitN(s, sep []byte, n int) [][]byte      { return split.Around(s, text.View(sep), 0, n) }
func SplitAfterN(s, sep []byte, n int) [][]byte { return split.Around(s, text.View(sep), len(sep), n) }

func SplitSeq(s, sep []byte) iter.Seq[[]byte] { return split.AroundSeq(s, text.View(sep), 0, false) }
func SplitAfterSeq(s, sep []byte) iter.Seq[[]byte] {
	return split.AroundSeq(s, text.View(sep), len(sep), false)
}
func Lines(s []byte) iter.Seq[[]byte] { return split.AroundSeq(s, "\n", 1, true) }

func Fields(s []byte) [][]byte            { return split.Fields(s, nil) }
func FieldsSeq(s []byte) iter.Seq[[]byte] { return split.FieldsSeq(s, nil) }

func FieldsFunc(s []byte, f func(rune) bool) [][]byte            { return split.Fields(s, f) }
func FieldsFuncSeq(s []byte, f func(rune) bool) iter.Seq[[]byte] { return split.FieldsSeq(s, f) }
