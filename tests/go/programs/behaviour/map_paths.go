// Compiled code does the common cases of map operations itself, and the runtime
// does the rest and all of reflection. Each must find what the other has put.
package main

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
)

var state uint64 = 0x9e3779b97f4a7c15

func random(n int) int {
	state ^= state << 13
	state ^= state >> 7
	state ^= state << 17
	return int((state >> 32) * uint64(n) >> 32)
}

// churn does random operations both ways, on maps of several sizes. Each key is
// made afresh, so equal strings do not share their bytes.
func churn[K comparable](name string, key func(int) K) {
	for _, size := range []int{7, 30, 250} {
		m, model := map[K]int{}, make([]int, size)
		mirror := reflect.ValueOf(m)
		for step := 1; step < 12*size+200; step++ {
			n := random(size)
			k := key(n)
			boxed := reflect.ValueOf(&k).Elem()
			switch random(6) {
			case 0, 1:
				m[k], model[n] = step, step
			case 2:
				mirror.SetMapIndex(boxed, reflect.ValueOf(step))
				model[n] = step
			case 3:
				delete(m, k)
				model[n] = 0
			}
			if v, ok := m[k]; v != model[n] || ok != (v != 0) || ok != mirror.MapIndex(boxed).IsValid() {
				panic(fmt.Sprint(name, ": key ", n, " has ", v, ", not ", model[n]))
			}
		}
		sum := 0
		for _, v := range m {
			sum += v
		}
		for _, v := range model {
			sum -= v
		}
		if sum != 0 {
			panic(name + ": the loop missed entries")
		}
	}
	fmt.Println(name, "agrees")
}

// text has a length up to 83, and differs from the others of that length in one byte.
func text(n int) string {
	length := n % 84
	if length == 0 && n > 0 {
		length = 100
	}
	bytes := []byte(strings.Repeat("x", length))
	if length > 0 {
		bytes[n*7%length] = byte('a' + n/84)
	}
	return string(bytes)
}

// edit removes and adds entries during a loop, at a rate of one step in `every`.
func edit(size, every, adds int) {
	m, owed, seen := map[int]int{}, map[int]bool{}, map[int]bool{}
	for i := range size {
		m[i], owed[i] = -i, true
	}
	next := size
	for k, v := range m {
		if _, ok := m[k]; !ok || v != -k || seen[k] {
			panic(fmt.Sprint("the loop gave ", k, " and ", v))
		}
		seen[k] = true
		delete(owed, k)
		if random(every) == 0 && next < 8*size {
			gone := random(next)
			delete(m, gone)
			delete(owed, gone)
			for range adds {
				m[next] = -next
				next++
			}
		}
	}
	if len(owed) > 0 {
		panic(fmt.Sprint("the loop missed ", len(owed), " of ", size))
	}
}

// swell grows a map of one bucket and shrinks it again, all within one step of a loop.
func swell(collects bool) {
	m, seen := map[int]int{1: 0, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0, 7: 0}, 0
	for k := range m {
		if seen&(1<<k) != 0 {
			panic("the loop gave a key twice")
		}
		seen |= 1 << k
		if collects {
			runtime.GC()
		}
		for i := 100; i < 3000; i++ {
			m[i] = i
		}
		for i := 100; i < 3000; i++ {
			delete(m, i)
		}
		if collects {
			runtime.GC()
			runtime.GC()
		}
	}
	if seen != 0xfe {
		panic(fmt.Sprintf("the loop gave only %b", seen))
	}
}

type holder struct{ m map[string]int }

func main() {
	type padded struct {
		a int8
		b int32
		c uint16
	}
	type named struct {
		name string
		port uint16
		last string
	}
	places := make([]int, 250)
	churn("int", func(n int) int { return n << 40 })
	churn("byte", func(n int) byte { return byte(n) })
	churn("int16", func(n int) int16 { return int16(-n) })
	churn("int32", func(n int) int32 { return int32(-n) })
	churn("[3]byte", func(n int) [3]byte { return [3]byte{1, 2, byte(n)} })
	churn("[15]byte", func(n int) [15]byte { return [15]byte{12: byte(n % 5), 14: byte(n / 5)} })
	churn("[8]int", func(n int) [8]int { return [8]int{7: n} })
	churn("[9]int", func(n int) [9]int { return [9]int{8: n} })
	churn("padded", func(n int) padded { return padded{int8(-n % 3), -1, uint16(n)} })
	churn("pointer", func(n int) *int { return &places[n] })
	churn("float64", func(n int) float64 { return float64(n-3) / 4 })
	churn("string", text)
	churn("named", func(n int) named { return named{text(n % 20), uint16(n), text(n % 3)} })
	type tagged struct {
		tag  any
		size int
	}
	churn("tagged", func(n int) tagged { return tagged{[]any{n, &places[n], text(n)}[n%3], n % 2} })
	churn("any", func(n int) any {
		if n == 0 {
			return nil
		}
		return []any{n / 7, uint(n / 7), &places[n], text(n), int32(n), float64(n), padded{b: int32(n)}}[n%7]
	})

	for _, size := range []int{5, 8, 13, 52, 100, 416, 3000} {
		for range 6 {
			edit(size, 1, 0)
			edit(size, 3, 1)
			edit(size, 20, 30)
		}
	}

	for i := range 10 {
		swell(i%2 == 0)
	}

	// A key that is made from bytes keeps none of them.
	counts, word := map[string]int{}, []byte("aa")
	for _, letter := range []byte("abab") {
		word[1] = letter
		counts[string(word)]++
		counts[string(word[1:])] = len(counts)
	}
	word[0] = 'z'
	fmt.Println(counts)

	// A loop that only deletes empties the map, except of NaN.
	h, other := holder{counts}, holder{map[string]int{"a": 1, "q": 2}}
	for k := range h.m {
		delete(other.m, k)
	}
	for k := range h.m {
		delete(h.m, k)
	}
	floats := map[float64]int{math.NaN(): 1, 2: 2}
	for k := range floats {
		delete(floats, k)
	}
	fmt.Println(counts, other.m, floats)

	// What a map of one bucket holds outlives collections.
	small := make([]map[string]*int, 1000)
	for i := range small {
		small[i] = map[string]*int{text(i): new(i)}
	}
	for range 3 {
		runtime.GC()
		for i := range small {
			if *small[i][text(i)] != i {
				panic("an entry was freed")
			}
			small[i][text(i)] = new(i)
		}
	}
}
