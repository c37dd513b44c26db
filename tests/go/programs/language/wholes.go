// Comparing and clearing large values as a whole.
package main

import (
	"fmt"
	"math"
)

type padded struct {
	small byte
	words [3]int
	_     int
}

type record struct {
	name   string
	ratio  float64
	digest [20]byte
	extra  any
	next   *int
}

type point struct{ x, y int }

// differences counts the places in which a change makes an array unequal to its copy.
func differences[A comparable](bytesOf func(*A) []byte) (count int) {
	var a, b A
	for i := range bytesOf(&a) {
		bytesOf(&a)[i] = 1
		if a != b {
			count++
		}
		bytesOf(&b)[i] = 1
		if a != b {
			count = -1000
		}
	}
	return count
}

func compare() {
	fmt.Println(
		differences(func(a *[1]byte) []byte { return a[:] }),
		differences(func(a *[7]byte) []byte { return a[:] }),
		differences(func(a *[32]byte) []byte { return a[:] }),
		differences(func(a *[33]byte) []byte { return a[:] }),
		differences(func(a *[1000]byte) []byte { return a[:] }),
	)
	x, y := 1, 1
	fmt.Println([2]*int{&x, &y} == [2]*int{&x, &y}, [2]*int{&x, &x} == [2]*int{&x, &y})
	fmt.Println([2]float64{math.NaN()} == [2]float64{math.NaN()}, [1]float64{math.Copysign(0, -1)} == [1]float64{})
	fmt.Println(padded{1, [3]int{2}, 3} == padded{1, [3]int{2}, 4}, padded{small: 1} == padded{small: 2})
	a := record{name: fmt.Sprint(12), extra: 3, next: &x}
	b := record{name: "12", extra: 3, next: &x}
	fmt.Println(a == b)
	b.digest[19]++
	a.extra, b.extra = []int{}, []int{}
	fmt.Println(a == b)
	defer func() { fmt.Println(recover()) }()
	b.digest[19]--
	fmt.Println(a == b)
}

func zero() {
	ints, others := []int{1, 2, 3, 4}, []int{5, 6, 7, 8}
	middle := ints[1:3]
	for i := range middle {
		middle[i] = 0
	}
	for i := range middle {
		others[i] = 0
	}
	fmt.Println(ints, others)
	for i := range ints {
		ints[i] = 9
	}
	boxes, lists, points, names := []any{1}, [][]int{{1}}, []point{{1, 2}}, []string{"a"}
	for i := range boxes {
		boxes[i] = 0
	}
	for i := range lists {
		lists[i] = []int{}
	}
	for i := range points {
		points[i] = point{}
	}
	for i := range names {
		names[i] = ""
	}
	fmt.Printf("%v %v %#v %v %q\n", ints, boxes, lists, points, names)
	for i := range boxes {
		boxes[i] = nil
	}
	fmt.Println(boxes)
}

func main() {
	compare()
	zero()
}
