// Work on small arrays and bytes: queens, a sieve, edit distances, the game of life and a checksum.
package main

import "fmt"

func queens(row, n int, columns, rising, falling []bool) (ways int) {
	if row == n {
		return 1
	}
	for column := range n {
		if !columns[column] && !rising[row+column] && !falling[row-column+n] {
			columns[column], rising[row+column], falling[row-column+n] = true, true, true
			ways += queens(row+1, n, columns, rising, falling)
			columns[column], rising[row+column], falling[row-column+n] = false, false, false
		}
	}
	return ways
}

func primes(limit int) (count int) {
	crossed := make([]bool, limit)
	for n := 2; n < limit; n++ {
		if !crossed[n] {
			count++
			for multiple := n * n; multiple < limit; multiple += n {
				crossed[multiple] = true
			}
		}
	}
	return count
}

func edits(a, b string) int {
	above, row := make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			best := above[j-1]
			if a[i-1] != b[j-1] {
				best++
			}
			if above[j]+1 < best {
				best = above[j] + 1
			}
			if row[j-1]+1 < best {
				best = row[j-1] + 1
			}
			row[j] = best
		}
		above, row = row, above
	}
	return above[len(b)]
}

type board [64][64]uint8

func (b *board) next() (after board) {
	for y := range b {
		for x := range b[y] {
			near := -b[y][x]
			for dy := -1; dy <= 1; dy++ {
				for dx := -1; dx <= 1; dx++ {
					near += b[(y+dy+64)%64][(x+dx+64)%64]
				}
			}
			if near == 3 || near == 2 && b[y][x] == 1 {
				after[y][x] = 1
			}
		}
	}
	return after
}

func checksum(data []byte) uint32 {
	sum := ^uint32(0)
	for _, c := range data {
		sum ^= uint32(c)
		for range 8 {
			if sum&1 == 1 {
				sum = sum>>1 ^ 0xedb88320
			} else {
				sum >>= 1
			}
		}
	}
	return sum
}

func main() {
	noise, seed := make([]byte, 6_000_000), uint32(9)
	for i := range noise {
		seed = seed*1664525 + 1013904223
		noise[i] = 'a' + byte(seed>>30)
	}
	var life board
	for i := range 64 * 64 {
		life[i/64][i%64] = noise[i] & 1
	}
	for range 1500 {
		life = life.next()
	}
	fmt.Println(queens(0, 12, make([]bool, 12), make([]bool, 24), make([]bool, 25)), primes(20_000_000))
	fmt.Println(edits(string(noise[:7000]), string(noise[7000:14000])), checksum(life[7][:]), checksum(noise))
}
