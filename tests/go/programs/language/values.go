// Values of every shape go through variables, calls, interfaces, maps, closures and generics.
package main

import "fmt"

type point struct{ x, y int }

type large struct {
	names [4]string
	next  *large
}

type namer interface{ name() string }

func (l large) name() string {
	l.names[0] += "!"
	return l.names[0]
}

func (p *point) name() string { return fmt.Sprint(*p) }

type both struct {
	*point
	tag string
}

type stack[T any] struct{ items []T }

func (s *stack[T]) push(items ...T) { s.items = append(s.items, items...) }

func mapped[A, B any](from []A, f func(A) B) (to []B) {
	for _, a := range from {
		to = append(to, f(a))
	}
	return
}

func rotate(l large) (large, point) {
	l.names[0], l.names[1], l.names[2] = l.names[1], l.names[2], l.names[0]
	return l, point{len(l.names), len(l.names[0])}
}

func describe(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case int, string:
		return fmt.Sprint("basic ", v)
	case namer:
		return "named " + v.name()
	}
	return fmt.Sprintf("%T", value)
}

func main() {
	first := large{names: [4]string{"a", "bb", "c"}}
	second, sizes := rotate(first)
	fmt.Println(first.names, second.names, sizes, first == second, first == large{names: first.names})

	bound := first.name
	first.names[0] = "z"
	fmt.Println(bound(), bound(), namer.name(first), large.name(second))

	p := point{1, 2}
	p = point{p.y, p.x}
	var values stack[any]
	values.push(nil, 3, "s", first, both{&p, "t"}, 2i, []point{p})
	fmt.Println(mapped(values.items, describe))

	counts := map[any][]int{}
	for i, key := range []any{p, 1.5, p, first, "k", first} {
		counts[key] = append(counts[key], i)
	}
	fmt.Println(len(counts), counts[p], counts[first], counts[nil] == nil)

	var getters []func() int
	for i := 0; i < 3; i++ {
		getters = append(getters, func() int { i += 10; return i })
	}
	fmt.Println(mapped(getters, func(get func() int) int { return get() + get() }))

	shift, least := 70, int8(-128)
	fmt.Println(1<<shift == 0, least>>shift, least/int8(shift-71), []rune("añ世")[1:], string(rune(shift)), min(2.5, float64(shift)))
}
