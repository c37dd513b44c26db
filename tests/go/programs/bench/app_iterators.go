// Generic containers and iterators: a search tree, chains of range-over-func, slices and maps.
package main

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
)

type tree[K cmp.Ordered, V any] struct {
	left, right *tree[K, V]
	key         K
	value       V
}

func (t *tree[K, V]) with(key K, value V) *tree[K, V] {
	switch {
	case t == nil:
		return &tree[K, V]{key: key, value: value}
	case key < t.key:
		t.left = t.left.with(key, value)
	case key > t.key:
		t.right = t.right.with(key, value)
	}
	return t
}

func (t *tree[K, V]) visit(yield func(V) bool) bool {
	return t == nil || t.left.visit(yield) && yield(t.value) && t.right.visit(yield)
}

func (t *tree[K, V]) values() iter.Seq[V] { return func(yield func(V) bool) { t.visit(yield) } }

func filter[T any](all iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for x := range all {
			if keep(x) && !yield(x) {
				return
			}
		}
	}
}

func transform[T, U any](all iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) {
		for x := range all {
			if !yield(f(x)) {
				return
			}
		}
	}
}

type order struct {
	id, customer int
	cents        int64
}

func main() {
	var byID *tree[int, order]
	seed := uint32(1)
	for range 20_000 {
		seed = seed*1664525 + 1013904223
		id := int(seed >> 6)
		byID = byID.with(id, order{id, id % 300, int64(id % 9973)})
	}
	var sum int64
	for round := range 150 {
		large := filter(byID.values(), func(o order) bool { return o.cents > int64(round) })
		orders := slices.Collect(large)
		for range 10 {
			for cents := range transform(filter(slices.Values(orders), func(o order) bool { return o.id%64 != 0 }), func(o order) int64 { return o.cents * 2 }) {
				sum += cents
			}
		}
		spent := map[int]int64{}
		for _, o := range slices.Backward(orders) {
			spent[o.customer] += o.cents
		}
		slices.SortFunc(orders, func(a, b order) int { return cmp.Or(cmp.Compare(a.cents, b.cents), a.id-b.id) })
		at, _ := slices.BinarySearchFunc(orders, 5000, func(o order, cents int64) int { return cmp.Compare(o.cents, cents) })
		sum += int64(at) + slices.Sorted(maps.Values(spent))[round]
	}
	fmt.Println(sum)
}
