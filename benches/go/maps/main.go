// The work of benches/map_work/mod.rs on Go's map.
//
//	go run main.go u64|str SIZE WORK...
//
// It prints a line for each WORK: the least nanoseconds per operation, or for "slowest" those of
// the slowest insertion in the best of five runs.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const pass = 1 << 17

var (
	sink uint64
	kept any
)

func integer(index int) uint64 {
	mixed := uint64(index+1) * 0xbf58476d1ce4e5b9
	return (mixed ^ mixed>>31) * 0x94d049bb133111eb
}

func integers(indices []int) []uint64 {
	keys := make([]uint64, len(indices))
	for i, index := range indices {
		keys[i] = integer(index)
	}
	return keys
}

func words(indices []int) []string {
	var text strings.Builder
	letters := func(digits, count uint64) {
		for range count {
			text.WriteByte('a' + byte(digits%26))
			digits /= 26
		}
	}
	for _, index := range indices {
		letters(integer(index)>>8, integer(index)%9)
		letters(uint64(index), 6)
		text.WriteByte(' ')
	}
	return strings.Fields(text.String())
}

func list(count int, at func(int) int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = at(i)
	}
	return indices
}

// fastest repeats a pass, which returns the time that counts, and gives the best per operation.
func fastest(operations, least int, pass func() time.Duration) float64 {
	best, start := math.Inf(1), time.Now()
	for passes := 0; passes < least || time.Since(start) < 200*time.Millisecond; passes++ {
		kept = nil
		runtime.GC()
		best = min(best, float64(pass())/float64(operations))
	}
	return best
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func fill[K comparable](capacity int, keys []K) map[K]uint64 {
	m := make(map[K]uint64, capacity)
	for value, key := range keys {
		m[key] = uint64(value)
	}
	return m
}

func fillMany[K comparable](count int, keys []K) []map[K]uint64 {
	maps := make([]map[K]uint64, count)
	for i := range maps {
		maps[i] = fill(0, keys)
	}
	return maps
}

func measure[K comparable](work string, size int, makeKeys func([]int) []K) float64 {
	keys := makeKeys(list(size, func(i int) int { return i }))
	rounds := (pass + size - 1) / size
	switch work {
	case "hit", "miss":
		at := func(i int) int { return size + i }
		if work == "hit" {
			at = func(int) int { return rand.IntN(size) }
		}
		m, sought := fill(0, keys), makeKeys(list(min(max(size, pass), 1<<21), at))
		return fastest(len(sought), 3, func() time.Duration {
			return timed(func() {
				sum := uint64(0)
				for _, key := range sought {
					sum += m[key]
				}
				sink = sum
			})
		})
	case "grow", "presized":
		capacity := 0
		if work == "presized" {
			capacity = size
		}
		return fastest(rounds*size, 3, func() time.Duration {
			return timed(func() {
				for range rounds {
					kept = fill(capacity, keys)
				}
			})
		})
	case "delete":
		shuffled := makeKeys(rand.Perm(size))
		return fastest(rounds*size, 3, func() time.Duration {
			maps := fillMany(rounds, keys)
			runtime.GC()
			return timed(func() {
				for _, m := range maps {
					for _, key := range shuffled {
						delete(m, key)
					}
				}
			})
		})
	case "iterate":
		maps := fillMany(min(rounds, 32), keys)
		return fastest(rounds*size, 3, func() time.Duration {
			return timed(func() {
				sum := uint64(0)
				for round := range rounds {
					for _, value := range maps[round%len(maps)] {
						sum += value
					}
				}
				sink = sum
			})
		})
	case "slowest":
		return fastest(1, 5, func() (slowest time.Duration) {
			m := map[K]uint64{}
			for _, key := range keys {
				slowest = max(slowest, timed(func() { m[key] = 0 }))
			}
			return slowest
		})
	}
	log.Fatalf("there is no work called %s", work)
	return 0
}

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: main u64|str SIZE WORK...")
	}
	size, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for _, work := range os.Args[3:] {
		if os.Args[1] == "str" {
			fmt.Println(measure(work, size, words))
		} else {
			fmt.Println(measure(work, size, integers))
		}
	}
}
