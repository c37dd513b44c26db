package sorting

// Stable sorts and keeps equal elements in order. It merges in place, by rotations.
func Stable[S Sequence](s S, n int) { mergeSort(s, 0, n) }

func mergeSort[S Sequence](s S, lo, hi int) {
	if hi-lo <= 20 {
		insertionSort(s, lo, hi)
		return
	}
	middle := lo + (hi-lo)/2
	mergeSort(s, lo, middle)
	mergeSort(s, middle, hi)
	merge(s, lo, middle, hi)
}

// merge finds which elements of each run belong in the first half, brings those together, and then
// merges each half.
func merge[S Sequence](s S, lo, middle, hi int) {
	if lo == middle || middle == hi || !s.Less(middle, middle-1) {
		return
	}
	half := lo + (hi-lo)/2
	cut, most := max(lo, half-(hi-middle)), min(middle, half)
	for cut < most {
		if try := (cut + most) / 2; s.Less(middle+half-try-1, try) {
			most = try
		} else {
			cut = try + 1
		}
	}
	end := middle + half - cut
	rotate(s, cut, middle, end)
	merge(s, lo, cut, half)
	merge(s, half, end, hi)
}

// rotate exchanges the parts before and after the middle.
func rotate[S Sequence](s S, lo, middle, hi int) {
	for next := middle; lo < next && middle < hi; {
		s.Swap(lo, next)
		if lo, next = lo+1, next+1; next == hi {
			next = middle
		} else if lo == middle {
			middle = next
		}
	}
}

// IsSorted reports whether no element is less than the one before.
func IsSorted[S Sequence](s S, n int) bool {
	for n > 1 && !s.Less(n-1, n-2) {
		n--
	}
	return n <= 1
}
