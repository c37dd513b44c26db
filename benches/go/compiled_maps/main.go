// The work of benches/compiled_maps.ir. Given a kind of key, a length and a
// number of rounds, it prints the nanoseconds and the checksum of each work.
package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"
)

type cell struct{ x, y, z int32 }

type route struct {
	host string
	port uint16
	tls  bool
}

func scatter(i int) uint64 {
	x := uint64(i) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}

// text has 8 to 15 bytes.
func text(i int) string {
	bytes := make([]byte, 16)
	binary.LittleEndian.PutUint64(bytes, scatter(i))
	return string(bytes[:8+scatter(i)&7])
}

func timed(rounds int, work func() int) {
	start, sum := time.Now(), 0
	for range rounds {
		sum += work()
	}
	fmt.Println(time.Since(start).Nanoseconds(), sum)
}

func fill[K comparable](m map[K]int, keys []K) int {
	for _, key := range keys {
		m[key]++
	}
	return len(m)
}

func find[K comparable](m map[K]int, keys []K) (sum int) {
	for _, key := range keys {
		sum += m[key]
	}
	return sum
}

func run[K comparable](length, rounds int, key func(int) K) {
	keys := make([]K, 2*length)
	for i := range keys {
		keys[i] = key(i)
	}
	present, absent := keys[:length], keys[length:]
	var m map[K]int
	timed(rounds, func() int { m = map[K]int{}; return fill(m, present) })
	timed(rounds, func() int { return find(m, present) })
	timed(rounds, func() int { return find(m, absent) })
	timed(rounds, func() int { return fill(m, present) })
	timed(rounds, func() (sum int) {
		for _, value := range m {
			sum += value
		}
		return sum
	})
	timed(rounds, func() int {
		for i, key := range present {
			delete(m, key)
			m[absent[i]]++
		}
		present, absent = absent, present
		return len(m)
	})
}

func pool(held, rounds int) {
	buffers := sync.Pool{New: func() any { return new([64]byte) }}
	items := make([]any, held)
	timed(rounds, func() int {
		for i := range items {
			items[i] = buffers.Get()
		}
		for _, item := range items {
			buffers.Put(item)
		}
		return held
	})
}

func main() {
	length, _ := strconv.Atoi(os.Args[2])
	rounds, _ := strconv.Atoi(os.Args[3])
	switch os.Args[1] {
	case "uint64":
		run(length, rounds, scatter)
	case "string":
		run(length, rounds, text)
	case "plain":
		run(length, rounds, func(i int) cell { return cell{int32(i & 31), int32(i >> 5), 7} })
	case "general":
		run(length, rounds, func(i int) route { return route{text(i), uint16(i), true} })
	case "any":
		run(length, rounds, func(i int) any { return text(i) })
	case "pool":
		pool(length, rounds)
	}
}
