// A large element is copied before its target is worked out, which here removes it from the map.
package main

import "runtime"

type pair [2]*[]int

var (
	table = map[int]pair{}
	out   [1]pair
)

//go:noinline
func fill() {
	numbers := []int{1, 2, 3}
	table[0] = pair{&numbers, &numbers}
}

func vacate() int {
	delete(table, 0)
	runtime.GC()
	for range 1000 {
		_ = append([]int(nil), 7, 7, 7)
	}
	return 0
}

func main() {
	fill()
	for _, out[vacate()] = range table {
	}
	// The specification leaves the order open, and Go reads the vacated entry.
	if first := out[0][0]; first != nil && (len(*first) != 3 || (*first)[2] != 3) {
		panic("the element was freed")
	}
}
