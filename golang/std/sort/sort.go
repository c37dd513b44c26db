// Package sort sorts and searches slices and other collections.
package sort

import (
	"cmp"
	"internal/sorting"
	"slices"
)

type Interface interface {
	Len() int
	Less(i, j int) bool
	Swap(i, j int)
}

func Sort(data Interface)          { sorting.Sort(data, data.Len()) }
func Stable(data Interface)        { sorting.Stable(data, data.Len()) }
func IsSorted(data Interface) bool { return sorting.IsSorted(data, data.Len()) }

type reverse struct{ Interface }

func (r reverse) Less(i, j int) bool { return r.Interface.Less(j, i) }

func Reverse(data Interface) Interface { return &reverse{data} }

type functions struct {
	less func(i, j int) bool
	swap func(i, j int)
}

func (f functions) Less(i, j int) bool { return f.less(i, j) }
func (f functions) Swap(i, j int)      { f.swap(i, j) }

func sequence(slice any, less func(i, j int) bool) (functions, int) {
	length, swap := sorting.Swapper(slice)
	return functions{less, swap}, length
}

func Slice(x any, less func(i, j int) bool)       { sorting.Sort(sequence(x, less)) }
func SliceStable(x any, less func(i, j int) bool) { sorting.Stable(sequence(x, less)) }

func SliceIsSorted(x any, less func(i, j int) bool) bool { return sorting.IsSorted(sequence(x, less)) }

func Search(n int, f func(int) bool) int {
	lo := 0
	for lo < n {
		if middle := int(uint(lo+n) / 2); f(middle) {
			n = middle
		} else {
			lo = middle + 1
		}
	}
	return lo
}

func Find(n int, cmp func(int) int) (i int, found bool) {
	i = Search(n, func(i int) bool { return cmp(i) <= 0 })
	return i, i < n && cmp(i) == 0
}

type IntSlice []int

func (x IntSlice) Len() int           { return len(x) }
func (x IntSlice) Less(i, j int) bool { return x[i] < x[j] }
func (x IntSlice) Swap(i, j int)      { x[i], x[j] = x[j], x[i] }
func (x IntSlice) Sort()              { slices.Sort(x) }
func (p IntSlice) Search(x int) int   { return SearchInts(p, x) }

func Ints(x []int)               { slices.Sort(x) }
func IntsAreSorted(x []int) bool { return slices.IsSorted(x) }

func SearchInts(a []int, x int) int {
	return Search(len(a), func(i int) bool { return a[i] >= x })
}

type Float64Slice []float64

func (x Float64Slice) Len() int             { return len(x) }
func (x Float64Slice) Less(i, j int) bool   { return cmp.Less(x[i], x[j]) }
func (x Float64Slice) Swap(i, j int)        { x[i], x[j] = x[j], x[i] }
func (x Float64Slice) Sort()                { slices.Sort(x) }
func (p Float64Slice) Search(x float64) int { return SearchFloat64s(p, x) }

func Float64s(x []float64)               { slices.Sort(x) }
func Float64sAreSorted(x []float64) bool { return slices.IsSorted(x) }

func SearchFloat64s(a []float64, x float64) int {
	return Search(len(a), func(i int) bool { return a[i] >= x })
}

type StringSlice []string

func (x StringSlice) Len() int            { return len(x) }
func (x StringSlice) Less(i, j int) bool  { return x[i] < x[j] }
func (x StringSlice) Swap(i, j int)       { x[i], x[j] = x[j], x[i] }
func (x StringSlice) Sort()               { slices.Sort(x) }
func (p StringSlice) Search(x string) int { return SearchStrings(p, x) }

func Strings(x []string)               { slices.Sort(x) }
func StringsAreSorted(x []string) bool { return slices.IsSorted(x) }

func SearchStrings(a []string, x string) int {
	return Search(len(a), func(i int) bool { return a[i] >= x })
}
