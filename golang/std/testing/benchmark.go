package testing

// Measuring one benchmark. It is run in rounds of a growing N until one takes long enough, or if it
// calls Loop, in one round within which N grows.

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
)

type B struct {
	common
	N int

	body   func(b *B)
	report *benchmarkReport // nil under the function Benchmark

	loopsLeft int
	looping   loopState

	timing           bool
	atStart, counted allocations
	bytes            int64
	metrics          map[string]float64
	showsAllocations bool
	parallelism      int

	previous BenchmarkResult // of the last round
	sum      BenchmarkResult // of the children, as if each were one operation
}

type loopState uint8

const (
	beforeLoop loopState = iota
	inLoop
	afterLoop
)

const mostOperations = 1e9

type allocations struct{ objects, bytes uint64 }

func allocated() allocations {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return allocations{stats.Mallocs, stats.TotalAlloc}
}

func AllocsPerRun(runs int, f func()) (avg float64) {
	if countParallel(0) > 0 {
		panic("testing: AllocsPerRun called during parallel test")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	f() // what only the first call allocates does not count
	before := allocated()
	for range runs {
		f()
	}
	return float64((allocated().objects - before.objects) / uint64(runs))
}

func (b *B) StartTimer() {
	if !b.timing {
		b.timing, b.atStart, b.started = true, allocated(), time.Now()
	}
}

func (b *B) StopTimer() {
	if b.timing {
		b.timing, b.elapsed = false, b.Elapsed()
		now := allocated()
		b.counted.objects += now.objects - b.atStart.objects
		b.counted.bytes += now.bytes - b.atStart.bytes
	}
}

func (b *B) ResetTimer() {
	if b.metrics == nil {
		b.metrics = make(map[string]float64, 16) // now, so that it is not counted
	}
	clear(b.metrics)
	if b.elapsed, b.counted = 0, (allocations{}); b.timing {
		b.atStart, b.started = allocated(), time.Now()
	}
}

func (b *B) Elapsed() time.Duration {
	if b.timing {
		return b.elapsed + time.Since(b.started)
	}
	return b.elapsed
}

func (b *B) SetBytes(n int64) { b.bytes = n }
func (b *B) ReportAllocs()    { b.showsAllocations = true }

func (b *B) ReportMetric(n float64, unit string) {
	if unit == "" {
		panic("metric unit must not be empty")
	} else if strings.ContainsFunc(unit, unicode.IsSpace) {
		panic("metric unit must not contain whitespace")
	}
	b.metrics[unit] = n
}

// nextCount returns how many operations should fill the time, or 0 if n have done so.
func nextCount(n int, took time.Duration) int {
	if fixed := benchtimeFlag.count(); fixed > n {
		return fixed
	}
	goal := benchtimeFlag.duration()
	if took >= goal || n >= mostOperations {
		return 0
	}
	// Aiming high saves a round. A short round says little, so growth is limited.
	factor := min(1.2*float64(goal)/float64(max(took, 1)), 100)
	return min(max(int(factor*float64(n)), n+1), mostOperations)
}

func (b *B) Loop() bool {
	if b.loopsLeft--; b.loopsLeft >= 0 {
		return true
	}
	return b.extendLoop()
}

//go:noinline
func (b *B) extendLoop() bool {
	if !b.timing {
		b.Fatal("B.Loop called with timer stopped")
	}
	if b.looping == beforeLoop {
		b.looping, b.loopsLeft, b.N = inLoop, 0, 1
		b.ResetTimer()
		return true
	}
	if next := nextCount(b.N, b.Elapsed()); next > 0 {
		b.loopsLeft, b.N = next-b.N-1, next
		return true
	}
	b.StopTimer()
	b.looping = afterLoop
	return false
}

// runRound reports whether the body returned, and has not failed.
func (b *B) runRound(n int) bool {
	runtime.GC()
	b.N, b.looping, b.loopsLeft, b.parallelism, b.context = n, beforeLoop, 0, 1, nil
	ended := make(chan struct{})
	go b.round(ended)
	<-ended
	b.previous = BenchmarkResult{b.N, b.elapsed, b.bytes, b.counted.objects, b.counted.bytes, b.metrics}
	return !get(&b.finished) && !b.Failed()
}

func (b *B) round(ended chan struct{}) {
	defer func() {
		if failure := recover(); failure != nil {
			letPanicGoOn(fmt.Sprint(failure))
		} else {
			close(ended)
		}
	}()
	defer b.cleanUp()
	b.ResetTimer()
	b.StartTimer()
	b.body(b)
	if b.StopTimer(); b.looping == inLoop && !b.Failed() {
		b.Error("benchmark function returned without B.Loop() == false (break or return in loop?)")
	}
}

// measure follows a first round of one operation.
func (b *B) measure() BenchmarkResult {
	for b.looping == beforeLoop {
		if n := nextCount(b.N, b.elapsed); n == 0 {
			break
		} else if !b.runRound(n) {
			return BenchmarkResult{}
		}
	}
	return b.previous
}

func Benchmark(f func(b *B)) BenchmarkResult {
	b := &B{common: common{tree: &tree{out: io.Discard}, isBench: true}, body: f}
	switch {
	case !b.runRound(1):
		return BenchmarkResult{}
	case b.hasChildren:
		return b.sum
	}
	return b.measure()
}

func (b *B) SetParallelism(p int) {
	if p > 0 {
		b.parallelism = p
	}
}

type PB struct {
	unclaimed   *atomic.Int64
	batch, left int64
}

func (pb *PB) Next() bool {
	if pb.left <= 0 {
		pb.left = min(pb.batch, pb.unclaimed.Add(-pb.batch)+pb.batch)
	}
	pb.left--
	return pb.left >= 0
}

func (b *B) RunParallel(body func(*PB)) {
	var unclaimed atomic.Int64
	unclaimed.Store(int64(b.N))
	// Operations are claimed a tenth of a millisecond's worth at a time.
	batch := int64(100*time.Microsecond) * int64(b.previous.N) / max(int64(b.previous.T), 1)
	var workers sync.WaitGroup
	for range b.parallelism * runtime.GOMAXPROCS(0) {
		workers.Go(func() { body(&PB{&unclaimed, min(max(batch, 1), 10_000), 0}) })
	}
	if workers.Wait(); unclaimed.Load() > 0 && !b.Failed() {
		b.Fatal("RunParallel: body exited without pb.Next() == false")
	}
}
