package slices

import (
	"cmp"
	"internal/sorting"
)

// An ordered has no NaNs.
type ordered[E cmp.Ordered] []E

func (s ordered[E]) Less(i, j int) bool { return s[i] < s[j] }
func (s ordered[E]) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

type compared[E any] struct {
	items   []E
	compare func(a, b E) int
}

func (s compared[E]) Less(i, j int) bool { return s.compare(s.items[i], s.items[j]) < 0 }
func (s compared[E]) Swap(i, j int)      { s.items[i], s.items[j] = s.items[j], s.items[i] }

func Sort[S ~[]E, E cmp.Ordered](x S) {
	nans := 0
	for i, value := range x {
		if value != value {
			x[i], x[nans], nans = x[nans], value, nans+1
		}
	}
	sorting.Sort(ordered[E](x[nans:]), len(x)-nans)
}

func SortFunc[S ~[]E, E any](x S, cmp func(a, b E) int) { sorting.Sort(compared[E]{x, cmp}, len(x)) }

func SortStableFunc[S ~[]E, E any](x S, cmp func(a, b E) int) {
	sorting.Stable(compared[E]{x, cmp}, len(x))
}

func IsSorted[S ~[]E, E cmp.Ordered](x S) bool {
	for i := 1; i < len(x); i++ {
		if cmp.Less(x[i], x[i-1]) {
			return false
		}
	}
	return true
}

func IsSortedFunc[S ~[]E, E any](x S, cmp func(a, b E) int) bool {
	return sorting.IsSorted(compared[E]{x, cmp}, len(x))
}

func BinarySearch[S ~[]E, E cmp.Ordered](x S, target E) (int, bool) {
	lo, hi := 0, len(x)
	for lo < hi {
		if middle := int(uint(lo+hi) / 2); cmp.Less(x[middle], target) {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo, lo < len(x) && !cmp.Less(target, x[lo])
}

func BinarySearchFunc[S ~[]E, E, T any](x S, target T, cmp func(E, T) int) (int, bool) {
	lo, hi := 0, len(x)
	for lo < hi {
		if middle := int(uint(lo+hi) / 2); cmp(x[middle], target) < 0 {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo, lo < len(x) && cmp(x[lo], target) == 0
}

func Compare[S ~[]E, E cmp.Ordered](s1, s2 S) int { return CompareFunc(s1, s2, cmp.Compare[E]) }

func CompareFunc[S1 ~[]E1, S2 ~[]E2, E1, E2 any](s1 S1, s2 S2, cmp func(E1, E2) int) int {
	for i := range min(len(s1), len(s2)) {
		if order := cmp(s1[i], s2[i]); order != 0 {
			return order
		}
	}
	return max(-1, min(len(s1)-len(s2), 1))
}

func reduce[E any](name string, x []E, pick func(best, next E) E) E {
	if len(x) == 0 {
		panic("slices." + name + ": empty list")
	}
	best := x[0]
	for i := 1; i < len(x); i++ {
		best = pick(best, x[i])
	}
	return best
}

func Min[S ~[]E, E cmp.Ordered](x S) E { return reduce("Min", x, func(a, b E) E { return min(a, b) }) }
func Max[S ~[]E, E cmp.Ordered](x S) E { return reduce("Max", x, func(a, b E) E { return max(a, b) }) }

func MinFunc[S ~[]E, E any](x S, cmp func(a, b E) int) E {
	return reduce("MinFunc", x, func(best, next E) E {
		if cmp(next, best) < 0 {
			return next
		}
		return best
	})
}

func MaxFunc[S ~[]E, E any](x S, cmp func(a, b E) int) E {
	return reduce("MaxFunc", x, func(best, next E) E {
		if cmp(next, best) > 0 {
			return next
		}
		return best
	})
}
