// Every verb with a range of flags on a range of values, bad formats, and scanning.
package main

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

type celsius float64

func (c celsius) String() string { return fmt.Sprintf("%.1f°C", float64(c)) }

type node struct {
	Name   string
	Heat   celsius
	hidden celsius
	Next   *node
	Err    error
	Any    any
}

type formatter struct{}

func (formatter) Format(f fmt.State, verb rune) { fmt.Fprint(f, fmt.FormatString(f, verb)) }

type broken struct{ text *string }

func (b *broken) Error() string { return *b.text }

func main() {
	values := []any{
		nil, true, 0, -42, int8(-128), uint16(0x4e16), uint64(math.MaxUint64), 1e6, 1e21, -0.000012345,
		float32(0.1), math.Inf(1), math.NaN(), 1.5 - 2i, "", "a\"é\xff", []byte("hi"), [2]byte{1, 2},
		[]int(nil), []any{1, nil, "x"}, map[string]int{"b": 2, "a": 1}, map[[2]int]bool{{2, 1}: true, {1, 2}: false},
		celsius(21.55), node{"n", 1, 2, nil, nil, 3}, &node{}, (*node)(nil), errors.ErrUnsupported.Error(),
		formatter{},
	}
	for _, verb := range "vdsqxXoObcUeEfgtT" {
		for _, flags := range []string{"", "+", "#", "-7", "07", " .2", "+#9.3"} {
			format := "%" + flags + string(verb)
			fmt.Print(format, ":")
			for _, value := range values {
				fmt.Printf(" "+format, value)
			}
			fmt.Println()
		}
	}
	for _, format := range []string{"%d", "%d %d %d", "%[2]d %[1]d", "%[3]d", "%*d", "%.*d", "%!", "%", "%-*[1]d|", "%w"} {
		fmt.Printf(format+"\n", 4, 5)
	}
	fmt.Print("a", 1, 2, "b", nil, 3, "\n")
	fmt.Println(&broken{}, (*broken)(nil))

	first, second := errors.New("first"), errors.New("second")
	both := fmt.Errorf("%w and %w", first, fmt.Errorf("wrapped %w", second))
	var target *broken
	fmt.Println(both, errors.Is(both, second), errors.As(both, &target), errors.Unwrap(both))
	text := "found"
	fmt.Println(errors.As(errors.Join(first, &broken{&text}), &target), target)

	for _, input := range []string{"12 ab 1.5", "0x1f\ncd -2e3", "300 x 1", "7", ""} {
		var n uint8
		var word string
		var f float64
		fmt.Println(fmt.Fscan(strings.NewReader(input), &n, &word, &f))
		fmt.Println(fmt.Sscanf(input, "%d %1s", &n, &word))
		fmt.Println(n, word, f)
	}
}
