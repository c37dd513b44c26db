// A large array in a frame reads as zeros wherever it has not been written,
// whatever earlier calls left on the stack, and however sparsely or densely
// it is used.
package main

import "fmt"

var state uint64 = 1

func below(n int) int {
	state = state*6364136223846793005 + 1442695040888963407
	return int(state >> 33 % uint64(n))
}

//go:noinline
func soil() byte {
	var dirt [120_000]byte
	fill(dirt[:])
	return dirt[below(len(dirt))]
}

//go:noinline
func fill(bytes []byte) {
	bytes[0] = 0xa5
	for n := 1; n < len(bytes); n *= 2 {
		copy(bytes[n:], bytes[:n])
	}
}

//go:noinline
func total(words []int32) (sum int) {
	for i, word := range words {
		sum += i * int(word)
	}
	return sum
}

// A short loop stays sparse, and a long one does not.
//
//go:noinline
func counts(turns, spread int) (sum int) {
	var table [8192]int
	for range turns {
		i := below(spread)
		table[i]++
		sum = sum*3 + table[i] + table[len(table)-1-below(spread)]
	}
	return sum + table[0] + table[len(table)-1]
}

// Its size is no power of two, and its address is sometimes taken.
//
//go:noinline
func lent(turns int) int {
	var table [5003]int32
	for i := range turns {
		table[len(table)-1-below(len(table))*(i%2)] += 7
	}
	if turns%3 == 0 {
		return total(table[:])
	}
	return int(table[len(table)-1] + table[below(len(table))])
}

// Words that lie across every boundary that the bytes might be cleared at.
//
//go:noinline
func straddled(at int) uint64 {
	var bytes [32 << 10]byte
	bytes[at] = 1
	at += 512
	return uint64(bytes[at]) | uint64(bytes[at+1])<<8 | uint64(bytes[at+2])<<16 | uint64(bytes[at+3])<<24
}

// Each turn has a new array.
//
//go:noinline
func renewed(turns int) (sum int) {
	for turn := range turns {
		var table [4096]int
		table[below(8)*512] = turn + 1
		sum = sum*5 + table[below(8)*512]
	}
	return sum
}

// A pointer is kept from one turn to the next.
//
//go:noinline
func pointed(turns int) (sum int) {
	var table [4096]int
	last := new(int)
	for range turns {
		sum = sum*5 + *last + table[below(len(table))]
		last = &table[below(len(table))]
		*last += 3
	}
	return sum
}

//go:noinline
func nested(rows int) int {
	var paths [80][80]int
	if rows == 0 {
		return paths[below(80)][below(80)]
	}
	paths[0][0] = 1
	for row := 1; row < rows; row++ {
		for column := 1; column < 80; column++ {
			paths[row][column] = paths[row-1][column-1] + paths[row-1][column] + paths[row][column-1]
		}
	}
	return paths[rows-1][79]
}

func main() {
	for _, test := range []struct {
		name string
		run  func(n int) int
	}{
		{"counts", func(n int) int { return counts(n, 8192) }},
		{"near", func(n int) int { return counts(n, 200) }},
		{"lent", lent},
		{"straddled", func(n int) int { return int(straddled(509 + n*512 + n%4)) }},
		{"renewed", renewed},
		{"pointed", pointed},
		{"nested", nested},
	} {
		sum := 0
		for n := range 60 {
			soil()
			sum = sum*31 + test.run(n)
		}
		fmt.Println(test.name, sum)
	}
}
