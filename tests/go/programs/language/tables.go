// Long constant literals, idioms that have their own code, and the names of methods.
package main

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

type entry struct {
	name  string
	codes []int16
	next  *entry
	any   any
	call  func(string) string
	raw   []byte
}

func entries() map[string]*entry {
	return map[string]*entry{
		"a": {name: "A", codes: []int16{1, 2}, next: &entry{name: "inner", codes: []int16{}}, any: 2.5},
		"b": {call: strings.ToUpper, raw: []byte("raw"), any: "text"}, "c": nil, "d": {}, "e": {}, "f": {}, "g": {}, "h": {},
		"i": {}, "j": {}, "k": {}, "l": {}, "m": {}, "n": {}, "o": {}, "p": {codes: []int16{3: 7}},
	}
}

var squares = [...]uint8{0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 20: 225}

func tables() {
	first, second := entries(), entries()
	first["a"].codes[0], first["a"].next.name, first["b"].raw[0] = 9, "changed", 'R'
	first["a"].codes = append(first["a"].codes, 3)
	runtime.GC()
	for _, m := range []map[string]*entry{first, second} {
		a, b := m["a"], m["b"]
		fmt.Println(len(m), a.codes, a.next.name, a.next.codes != nil, a.any, b.call("up"), string(b.raw), b.any, m["c"] == nil, m["d"] != m["e"], m["p"].codes)
	}
	squares[1]++
	words := []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p"}
	fmt.Println(squares, words[15], cap(words))
}

func idioms() {
	groups, key := map[string][]int{}, []byte("key")
	for i := range 20 {
		name := string(key[:1+i%3])
		groups[name] = append(groups[name], i, len(groups))
	}
	fmt.Println(groups[string(key[:2])], string(key) == "key", string(key) < "kez", "<"+string(key)+">"+fmt.Sprint(1))
	dirty := []int{1, 2, 3, 4}
	fmt.Println(append(dirty[:1], make([]int, 2)...), dirty)
	for _, pair := range [][2]string{{"", "a"}, {"abcdefgh", "abcdefghi"}, {"abcdefghz", "abcdefghi"}, {"ab\xff", "abc"}, {"same", "same"}} {
		fmt.Print(pair[0] < pair[1], pair[0] == pair[1], pair[0] == "abcdefghz", " ")
	}
	fmt.Println(any(int8(1)) == any(int8(1)), any(1) == any(2), any("a") == "a", any(1.5) == any(1.5), any(key[0]) == 'k')
	defer func() { fmt.Println(recover()) }()
	_ = dirty[uint(len(key))-4]
}

func classify(n uint64, word string) (class int) {
	switch n {
	case 1, 2, 3, 100:
		class = 1
	case 7, 9, 11, 13, 15, 17, 19:
		class = 2
	case 1 << 63, 1<<64 - 1:
		class = 3
	}
	switch word {
	case "", "if", "in", "for":
		class += 10
	case "do", "a much longer word than thirty-two bytes":
		class += 20
	}
	return class
}

func cases() {
	words := []string{"", "if", "io", "do", "for", "a much longer word than thirty-two bytes", "a much longer word than thirty-two bytez"}
	for i, n := range []uint64{0, 1, 3, 4, 7, 8, 19, 20, 100, 1 << 63, 1<<63 + 1, 1<<64 - 1} {
		fmt.Print(classify(n, words[i%len(words)]), int(n)%4 == 0, " ")
	}
	fmt.Println()
}

// shortMoves tries the short cuts for bytes at every alignment and length.
func shortMoves() {
	text, sum := []byte(strings.Repeat("abcdefghijklmnopqrstuvwxyz", 8)), 0
	text[170] = '!'
	for start := range 40 {
		for n := range 165 {
			sum = sum*3 + bytes.IndexByte(text[start:start+n], '!') + bytes.IndexByte(text[start:start+n], 'c')
		}
		copy(text[start%5:], text[start%3:start%3+start])
	}
	fmt.Println(sum, string(text[:48]))
}

type buffered struct{ bytes.Buffer }

func names() {
	var b buffered
	for _, f := range []any{(*bytes.Buffer).Len, (*buffered).Len, b.Len, func() {}} {
		fmt.Println(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name())
	}
}

func main() {
	tables()
	idioms()
	cases()
	shortMoves()
	names()
}
