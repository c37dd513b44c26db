// Loops over maps of one bucket, which compiled code opens by itself.
package main

import "fmt"

type large [40]int

func filled[V any](n int, value V) map[int]V {
	m := map[int]V{}
	for k := range n {
		m[k] = value
	}
	return m
}

func keys[V any](m map[int]V) (bits int) {
	for k := range m {
		bits += 1 << k
	}
	return bits
}

// changed makes a change at the first entry, and counts the old keys that are produced.
func changed(n int, change func(m map[int]int, first int)) (old int) {
	m, isFirst := filled(n, 0), true
	for k := range m {
		if isFirst {
			change(m, k)
			isFirst = false
		}
		if k < n {
			old++
		}
	}
	return old
}

func main() {
	fmt.Println(keys[int](nil), keys(map[int]int{}))
	for n := 1; n <= 9; n++ {
		sum := 0
		for k, v := range filled(n, large{39: 2}) {
			sum += k * v[39]
		}
		for k, v := range filled(n, "abc") {
			sum += k * len(v)
		}
		fmt.Println(keys(filled(n, struct{}{})), keys(filled(n, int8(1))), sum,
			changed(n, func(m map[int]int, _ int) { clear(m); m[0] = 1 }) <= 2,
			changed(n, func(m map[int]int, first int) { delete(m, (first+1)%n) }),
			changed(n, func(m map[int]int, _ int) {
				for k := range 100 {
					m[100+k] = k
				}
			}))
	}

	m, firsts := filled(8, 0), 0
	for range 1000 {
		for k := range m {
			firsts |= 1 << k
			break
		}
	}
	fmt.Println("each key comes first:", firsts == 255)
}
