package main

import (
	"math"
	"runtime"
	"sync"
)

// What every generated program may use. Only mix, note and the functions that call them have effects.
var (
	state  uint64
	fuel   int // Closures may call each other in a circle, so each call spends some.
	number int
	word   string
)

var edges = []int{0, 1, 2, 7, -1, 127, 128, 255, 32767, -32768, 1<<31 - 1, 1 << 31, 1<<63 - 1, -1 << 63, 0x1234567}

func run(seed int, parts ...func()) {
	state, fuel, number, word = 0, 60, seed%97, "wörd"
	print(seed)
	// Running costs far less than compiling, and another number takes other branches.
	for range 4 {
		for _, part := range parts {
			try(part)
		}
		print(" ", state)
		fuel, number = 40, number*5+3
	}
	println()
}

func join(a, b uint64) uint64 { return (a<<7 | a>>57 ^ b) * 0x9e3779b97f4a7c15 }
func mix(v uint64)            { state = join(state+1, v) }

// Which of one expression's faults comes first is not specified, so all count the same.
func note(v any) {
	switch v := v.(type) {
	case nil:
		mix(1)
	case runtime.Error:
		mix(2)
	case func() uint64:
		mix(v())
	}
}

func rescue() { note(recover()) }

func try(f func()) {
	defer rescue()
	f()
}

// For a function that has only one way to fail.
func tryExactly(f func()) {
	defer func() {
		if fault, ok := recover().(error); ok {
			mix(hashString(fault.Error()))
		}
	}()
	f()
}

func hashBool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func hashFloat(x float64) uint64 {
	if x != x || x == 0 {
		return hashBool(x == 0)
	}
	return math.Float64bits(x)
}

func hashString(s string) (h uint64) {
	for i := 0; i < len(s); i++ {
		h = join(h+1, uint64(s[i]))
	}
	return
}

func makeString(n int) string {
	const text = "the quick brown föx \xff jumps over 世界 and a lazy dog's back"
	return text[uint(n)%13:][:uint(n)%41]
}

func clip(s string) string           { return s[:min(len(s), 70)] }
func tight[T any](s []T) []T         { return s[:len(s):len(s)] }
func below(n, limit int) int         { return int(uint(n) % uint(limit)) }
func boxed[T any](v T) *T            { return &v }
func same[T comparable](a, b T) bool { return a == b }

//go:noinline
func hidden[T any](v T) T { return v }

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

type list[T any] struct {
	next  *list[T]
	value T
}

func (l *list[T]) push(v T) *list[T] { return &list[T]{l, v} }

func (l *list[T]) all(yield func(int, T) bool) {
	for i := 0; l != nil && yield(i, l.value); i++ {
		l = l.next
	}
}

func twice[T any](a, b T) func(func(int, T) bool) {
	return func(yield func(int, T) bool) {
		defer mix(3)
		_ = yield(0, a) && yield(1, b)
	}
}

// Calls f below that many frames, each of which points into the one before.
func descend(depth int, outer *[3]int, f func()) {
	inner := [3]int{depth, outer[0], outer[1]}
	if depth == 0 {
		f()
	} else {
		descend(depth-1, &inner, f)
	}
	outer[2] += inner[2] + inner[1]
}

func together(count int, f func(int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { f(i) })
	}
	group.Wait()
}
