// What the collector takes back, and what the runtime counts.
package main

import (
	"crypto/rand"
	"fmt"
	"hash/maphash"
	"runtime"
	"strings"
	"sync"
	"time"
	"unique"
	"weak"
)

func eventually(happened func() bool) bool {
	for range 200 {
		if runtime.GC(); happened() {
			return true
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

func stats() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

func weakly() {
	target := new([4]int)
	kept, lost := weak.Make(target), weak.Make(new([4]int))
	fmt.Println(eventually(func() bool { return lost.Value() == nil }), kept.Value() == target, kept == weak.Make(target))

	name := unique.Make(strings.Repeat("ab", 2))
	runtime.GC()
	fmt.Println(name == unique.Make("abab"), name == unique.Make("ab"), name.Value())
	before := stats().HeapAlloc
	for i := range 100 {
		unique.Make(fmt.Sprint(i, strings.Repeat("x", 100_000)))
	}
	fmt.Println(eventually(func() bool { return stats().HeapAlloc < before+1e6 }))
}

func forgottenTimers() {
	before := stats().HeapObjects
	for i := range 200_000 {
		if time.After(time.Hour); i%5000 == 0 {
			runtime.GC()
		}
	}
	heard := time.After(time.Millisecond)
	fmt.Println(eventually(func() bool { return stats().HeapObjects < before+100_000 }), (<-heard).IsZero())
}

var sink sync.Map

// The totals only rise, whichever workers allocate, and although maps are freed.
func totals() {
	var workers sync.WaitGroup
	last, rise := stats(), true
	for round := range 100 {
		for worker := range 4 {
			workers.Go(func() { sink.Store(worker, make(map[int]int, 1000*(round%3))) })
		}
		if workers.Wait(); round%10 == 0 {
			runtime.GC()
		}
		now := stats()
		last, rise = now, rise && now.Mallocs >= last.Mallocs && now.TotalAlloc >= last.TotalAlloc
	}
	fmt.Println(rise)
}

func hashes() {
	var h maphash.Hash
	text := strings.Repeat(rand.Text(), 20)
	h.WriteString(text[:130])
	h.WriteByte(text[130])
	h.Write([]byte(text[131:]))
	type key struct {
		name string
		x    float64
	}
	zero := 0.0
	fmt.Println(h.Sum64() == maphash.String(h.Seed(), text), h.Sum64() == maphash.String(maphash.MakeSeed(), text), text[:26] == rand.Text())
	fmt.Println(maphash.Comparable(h.Seed(), key{text, zero}) == maphash.Comparable(h.Seed(), key{strings.Clone(text), -zero}))
}

func main() {
	weakly()
	forgottenTimers()
	totals()
	hashes()
}
