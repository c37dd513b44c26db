// Packages strings, bytes, strconv, unicode and bufio on seeded random text.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var random = rand.New(rand.NewSource(1))

func text(most int, pieces ...string) string {
	var b strings.Builder
	for range random.Intn(most + 1) {
		b.WriteString(pieces[random.Intn(len(pieces))])
	}
	return b.String()
}

func show(values ...any) { fmt.Printf("%q\n", fmt.Sprintln(values...)) }

func main() {
	replacer := strings.NewReplacer("ab", "1", "a", "2", "é", "")
	for range 25 {
		s, part := text(30, "a", "b", "B", " ", ",", "\n", "é", "ǅ", "世", "\xff"), text(2, "a", "b", ",")
		b := []byte(s)
		show(strings.Index(s, part), strings.LastIndex(s, part), strings.Count(s, part), strings.IndexAny(s, "é,"),
			strings.SplitN(s, part, 3), strings.Fields(s), strings.Trim(s, "ab\xff"), strings.ToUpper(s),
			strings.Replace(s, part, "-", 2), replacer.Replace(s), strings.EqualFold(s, strings.ToLower(s)),
			len(slices.Collect(strings.Lines(s))), strings.Compare(s, part), utf8.RuneCount(b), utf8.Valid(b))
		show(len(bytes.Split(b, []byte(part))), string(bytes.ToTitle(bytes.TrimSpace(b))), strconv.QuoteToASCII(s))
		show(strconv.Unquote(strconv.Quote(s)))

		words := bufio.NewScanner(strings.NewReader(s))
		words.Split(bufio.ScanWords)
		var buffer bytes.Buffer
		out := bufio.NewWriterSize(&buffer, 4)
		for words.Scan() {
			fmt.Fprintf(out, "%s;", words.Bytes())
		}
		out.Flush()
		show(bufio.NewReader(io.LimitReader(&buffer, 20)).ReadString(','))
	}
	for range 40 {
		s := text(1, "-", "0x") + text(6, "1", "9", "0", "_", ".", "e", "p")
		n, err := strconv.ParseInt(s, 0, 16)
		f, floatErr := strconv.ParseFloat(s, 64)
		bits := math.Float64frombits(random.Uint64())
		show(n, err, f, floatErr, bits, strconv.FormatFloat(bits, 'x', 3, 64), strconv.FormatFloat(bits, 'e', 20, 64))
	}
	for _, r := range "aZ5_ éßǅİᾳΣж世٣€\u00ad\U0001F600" {
		show(r, unicode.IsLetter(r), unicode.IsUpper(r), unicode.IsDigit(r), unicode.IsPunct(r), unicode.IsPrint(r),
			unicode.ToUpper(r), unicode.ToLower(r), unicode.ToTitle(r), unicode.SimpleFold(r), unicode.In(r, unicode.Greek, unicode.Han))
	}
}
