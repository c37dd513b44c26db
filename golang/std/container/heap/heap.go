// Package heap keeps the least element of a collection first.
package heap

import "sort"

type Interface interface {
	sort.Interface
	Push(x any)
	Pop() any
}

func Init(h Interface) {
	n := h.Len()
	for i := n / 2; i > 0; i-- {
		sink(h, i-1, n)
	}
}

func Push(h Interface, x any) {
	h.Push(x)
	rise(h, h.Len()-1)
}

func Pop(h Interface) any {
	last := h.Len() - 1
	h.Swap(0, last)
	sink(h, 0, last)
	return h.Pop()
}

func Remove(h Interface, i int) any {
	if last := h.Len() - 1; i != last {
		h.Swap(i, last)
		settle(h, i, last)
	}
	return h.Pop()
}

func Fix(h Interface, i int) { settle(h, i, h.Len()) }

func settle(h Interface, i, n int) {
	if sink(h, i, n) == i {
		rise(h, i)
	}
}

func rise(h Interface, i int) {
	for ; i > 0 && h.Less(i, (i-1)/2); i = (i - 1) / 2 {
		h.Swap((i-1)/2, i)
	}
}

// sink returns where the element ends up, among the first n.
func sink(h Interface, i, n int) int {
	for i < n/2 {
		child := 2*i + 1
		if child+1 < n && h.Less(child+1, child) {
			child++
		}
		if !h.Less(child, i) {
			break
		}
		h.Swap(i, child)
		i = child
	}
	return i
}
