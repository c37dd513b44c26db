// Maps that pass back and forth over the size of one bucket, against a model,
// while loops are open on them. Each line counts faults.
package main

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
)

var state uint64 = 9

func below(n int) int {
	state = state*6364136223846793005 + 1
	return int(state>>33) % n
}

// A value stands for a number whose last two digits are those of its key.
type coding[K comparable, V any] struct {
	key    func(int) K
	value  func(int) V
	number func(V) int
}

type mirrored[K comparable, V any] struct {
	coding[K, V]
	m       map[K]V
	numbers []int // zero means absent
}

func (p *mirrored[K, V]) change() {
	switch k, choice := below(len(p.numbers)), below(100); {
	case choice == 0:
		clear(p.m)
		clear(p.numbers)
	case choice < 25:
		delete(p.m, p.key(k))
		p.numbers[k] = 0
	default:
		p.numbers[k] = 100*choice + k
		p.m[p.key(k)] = p.value(p.numbers[k])
	}
}

func (p *mirrored[K, V]) walk() (faults int) {
	stayed, seen := slices.Clone(p.numbers), make([]int, len(p.numbers))
	for key, value := range p.m {
		n := p.number(value)
		if seen[n%100]++; p.numbers[n%100] != n || p.key(n%100) != key {
			faults++
		}
		for range below(3) * below(4) {
			p.change()
			for k, n := range p.numbers {
				stayed[k] = min(stayed[k], n)
			}
		}
		if below(200) == 0 {
			runtime.GC()
		}
	}
	for k, n := range p.numbers {
		value, ok := p.m[p.key(k)]
		if stayed[k] != 0 && seen[k] != 1 || ok != (n != 0) || ok && p.number(value) != n {
			faults++
		}
	}
	return faults
}

func trial[K comparable, V any](key func(int) K, value func(int) V, number func(V) int) (faults int) {
	var all [6]mirrored[K, V]
	for range 800 {
		p := &all[below(len(all))]
		if p.m == nil || below(30) == 0 {
			hint, keys := []int{0, 1, 8, 9, 30}[below(5)], []int{6, 12, 40}[below(3)]
			*p = mirrored[K, V]{coding[K, V]{key, value, number}, make(map[K]V, hint), make([]int, keys)}
		}
		p.change()
		if below(20) == 0 {
			p.m = maps.Clone(p.m)
		} else if below(6) == 0 {
			faults += p.walk()
		}
	}
	return faults
}

func main() {
	type large [20]*int
	same, box, unbox := func(n int) int { return n }, func(n int) *int { return &n }, func(p *int) int { return *p }
	fmt.Println("integers:", trial(same, same, same))
	fmt.Println("strings:", trial(strconv.Itoa, box, unbox))
	fmt.Println("pairs:", trial(func(n int) [2]string { return [2]string{"a", strconv.Itoa(n)} }, box, unbox))
	fmt.Println("long arrays:", trial(func(n int) [5]any { return [5]any{3: n} }, box, unbox))
	fmt.Println("large values:", trial(same, func(n int) large { return large{19: &n} }, func(v large) int { return *v[19] }))
}
