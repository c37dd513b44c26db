// Checks that look needless and are not, and calls that the optimiser guesses wrongly.
package main

import (
	"fmt"
	"math"
)

func try(name string, f func() any) {
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println(name, failure)
		}
	}()
	fmt.Println(name, f())
}

//go:noinline
func hidden[T any](x T) T { return x }

func counters() {
	list := hidden([]int{1, 2, 3})
	try("wraps up", func() any {
		negatives := 0
		for i, turn := math.MaxInt-1, 0; turn < 4; i, turn = i+1, turn+1 {
			if i < 0 {
				negatives++
			}
		}
		return negatives
	})
	try("steps past its limit", func() any {
		for i, limit := math.MaxInt-2, hidden(math.MaxInt); i < limit; i += 3 {
			if i < 0 {
				return i
			}
		}
		return "never"
	})
	try("wraps down", func() any {
		for i := math.MinInt + 1; i <= hidden(math.MaxInt); i-- {
			if i > 0 {
				return i
			}
		}
		return "never"
	})
	try("starts below zero", func() any {
		for i := hidden(-1); i < len(list); i++ {
			list[i]++
		}
		return list
	})
	try("shrinks", func() any {
		for i := range list {
			list = list[:len(list)-1]
			list[i]++
		}
		return list
	})
	try("is one past", func() any {
		sum := 0
		for i := len(list); i >= 0; i-- {
			sum += list[i]
		}
		return sum
	})
}

type shape interface{ sides() int }

type (
	triangle struct{}
	polygon  struct{ n int }
)

func (triangle) sides() int   { return 3 }
func (p *polygon) sides() int { return p.n }

func calls() {
	try("nil among shapes", func() any {
		sum := 0
		for _, s := range hidden([]shape{triangle{}, &polygon{5}, &triangle{}, nil}) {
			sum += s.sides()
			fmt.Print(sum, " ")
		}
		return sum
	})
	try("nil among closures", func() any {
		step := hidden(float32(0.5))
		for _, f := range hidden([]func(float32) float32{func(x float32) float32 { return x + step }, nil}) {
			step = f(step)
			fmt.Print(step, " ")
		}
		return step
	})
}

func main() {
	counters()
	calls()
}
