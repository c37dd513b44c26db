// Short arrays of every size, made and grown, never overlap.
package main

import "fmt"

func grown[T comparable](n int, value T) (wrong int) {
	var zero T
	var lists [3][]T
	for i := range n * len(lists) {
		lists[i%3] = append(lists[i%3], value)
	}
	for _, list := range lists {
		for i, found := range list[:cap(list)] {
			if i < n && found != value || i >= n && found != zero {
				wrong++
			}
		}
	}
	return wrong
}

func main() {
	var made [][]byte
	for n := range 1100 {
		bytes := make([]byte, n/2)
		for i := range bytes {
			bytes[i] += byte(n)
		}
		made = append(made, bytes)
	}
	wrong := 0
	for n, bytes := range made {
		for _, b := range bytes {
			if b != byte(n) {
				wrong++
			}
		}
	}
	for _, n := range []int{1, 2, 3, 5, 9, 17, 43, 129} {
		wrong += grown(n, byte(1)) + grown(n, [3]byte{1, 2, 3}) + grown(n, int32(-1)) +
			grown(n, [5]int{4: 1}) + grown(n, [17]int{16: 1}) + grown(n, struct{}{})
	}
	fmt.Println("wrong:", wrong)
}
