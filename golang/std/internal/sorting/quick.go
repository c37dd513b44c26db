// Package sorting has the algorithms under packages sort and slices. Each is compiled anew for every
// kind of sequence, so comparing and swapping are direct calls.
package sorting

import "math/bits"

// A Sequence is anything that can be sorted in place.
type Sequence interface {
	Less(i, j int) bool
	Swap(i, j int)
}

// Sort is Orson Peters's pattern-defeating quicksort. Its thresholds and choices of pivot are such
// that equal elements end up in the order in which Go leaves them.
func Sort[S Sequence](s S, n int) { quick(s, 0, n, bits.Len(uint(n))) }

func quick[S Sequence](s S, lo, hi, badSplitsLeft int) {
	balanced, partitioned := true, true
	for hi-lo > 12 {
		if badSplitsLeft == 0 {
			heapSort(s, lo, hi)
			return
		}
		if !balanced {
			scramble(s, lo, hi)
			badSplitsLeft--
		}
		pivot, inversions := choosePivot(s, lo, hi)
		if inversions == 12 {
			for i, j := lo, hi-1; i < j; i, j = i+1, j-1 {
				s.Swap(i, j)
			}
			pivot, inversions = lo+hi-1-pivot, 0
		}
		if balanced && partitioned && inversions == 0 && mend(s, lo, hi) {
			return
		}
		// Nothing here is below the element before, so a pivot equal to that is the least.
		if lo > 0 && !s.Less(lo-1, pivot) {
			lo = gatherEqual(s, lo, hi, pivot)
			continue
		}
		var middle int
		middle, partitioned = partition(s, lo, hi, pivot)
		balanced = min(middle-lo, hi-middle) >= (hi-lo)/8
		if middle-lo < hi-middle {
			quick(s, lo, middle, badSplitsLeft)
			lo = middle + 1
		} else {
			quick(s, middle+1, hi, badSplitsLeft)
			hi = middle
		}
	}
	insertionSort(s, lo, hi)
}

// sink moves the element at i down to its place, but not below lo.
func sink[S Sequence](s S, lo, i int) {
	for ; i > lo && s.Less(i, i-1); i-- {
		s.Swap(i, i-1)
	}
}

func insertionSort[S Sequence](s S, lo, hi int) {
	for i := lo + 1; i < hi; i++ {
		sink(s, lo, i)
	}
}

// choosePivot takes the median of three, or of three such. Twelve inversions are all there can be.
func choosePivot[S Sequence](s S, lo, hi int) (pivot, inversions int) {
	quarter := (hi - lo) / 4
	picks := [3]int{lo + quarter, lo + 2*quarter, lo + 3*quarter}
	if hi-lo >= 50 {
		for i, pick := range picks {
			picks[i], inversions = median(s, pick-1, pick, pick+1, inversions)
		}
	}
	return median(s, picks[0], picks[1], picks[2], inversions)
}

func median[S Sequence](s S, a, b, c, inversions int) (int, int) {
	if s.Less(b, a) {
		a, b, inversions = b, a, inversions+1
	}
	if s.Less(c, b) {
		b, inversions = c, inversions+1
	}
	if s.Less(b, a) {
		return a, inversions + 1
	}
	return b, inversions
}

// partition reports where the pivot ends up, and whether nothing else had to move.
func partition[S Sequence](s S, lo, hi, pivot int) (middle int, untouched bool) {
	s.Swap(lo, pivot)
	untouched = true
	for i, j := lo+1, hi-1; ; i, j = i+1, j-1 {
		for i <= j && s.Less(i, lo) {
			i++
		}
		for i <= j && !s.Less(j, lo) {
			j--
		}
		if i > j {
			s.Swap(j, lo)
			return j, untouched
		}
		s.Swap(i, j)
		untouched = false
	}
}

// gatherEqual puts first what equals the pivot, and returns where the rest starts.
func gatherEqual[S Sequence](s S, lo, hi, pivot int) int {
	s.Swap(lo, pivot)
	for i, j := lo+1, hi-1; ; i, j = i+1, j-1 {
		for i <= j && !s.Less(lo, i) {
			i++
		}
		for i <= j && s.Less(lo, j) {
			j--
		}
		if i > j {
			return i
		}
		s.Swap(i, j)
	}
}

// mend tries to sort by moving a few elements, and reports whether that was enough.
func mend[S Sequence](s S, lo, hi int) bool {
	i := lo + 1
	for range 5 {
		for i < hi && !s.Less(i, i-1) {
			i++
		}
		if i == hi || hi-lo < 50 {
			return i == hi
		}
		s.Swap(i, i-1)
		if i-lo >= 2 {
			sink(s, 0, i-1)
		}
		for j := i + 1; j < hi && s.Less(j, j-1); j++ {
			s.Swap(j, j-1)
		}
	}
	return false
}

// scramble swaps three elements at the middle with pseudo-random others, to spoil a bad pattern.
func scramble[S Sequence](s S, lo, hi int) {
	n := hi - lo
	random, mask := uint64(n), uint64(1)<<bits.Len(uint(n))-1
	for i := range 3 {
		random ^= random << 13
		random ^= random >> 7
		random ^= random << 17
		s.Swap(lo+n/4*2-1+i, lo+int(random&mask)%n)
	}
}

func heapSort[S Sequence](s S, lo, hi int) {
	for root := (hi - lo - 1) / 2; root >= 0; root-- {
		siftDown(s, lo, root, hi-lo)
	}
	for n := hi - lo - 1; n >= 0; n-- {
		s.Swap(lo, lo+n)
		siftDown(s, lo, 0, n)
	}
}

func siftDown[S Sequence](s S, lo, root, n int) {
	for child := 2*root + 1; child < n; root, child = child, 2*child+1 {
		if child+1 < n && s.Less(lo+child, lo+child+1) {
			child++
		}
		if !s.Less(lo+root, lo+child) {
			return
		}
		s.Swap(lo+root, lo+child)
	}
}
