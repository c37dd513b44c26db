package testing

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

type BenchmarkResult struct {
	N         int
	T         time.Duration
	Bytes     int64
	MemAllocs uint64
	MemBytes  uint64
	Extra     map[string]float64
}

// perOp prefers what the benchmark has itself reported in that unit.
func (r BenchmarkResult) perOp(unit string, total int64) int64 {
	if reported, ok := r.Extra[unit]; ok {
		return int64(reported)
	} else if r.N <= 0 {
		return 0
	}
	return total / int64(r.N)
}

func (r BenchmarkResult) NsPerOp() int64           { return r.perOp("ns/op", int64(r.T)) }
func (r BenchmarkResult) AllocsPerOp() int64       { return r.perOp("allocs/op", int64(r.MemAllocs)) }
func (r BenchmarkResult) AllocedBytesPerOp() int64 { return r.perOp("B/op", int64(r.MemBytes)) }

// add counts one operation of a part toward the single operation of a whole, which has a number of
// bytes only if every part has.
func (r *BenchmarkResult) add(part BenchmarkResult) {
	if r.N > 0 && r.Bytes == 0 || part.Bytes == 0 {
		r.Bytes, part.Bytes = 0, 0
	}
	r.N, r.T, r.Bytes = 1, r.T+time.Duration(part.NsPerOp()), r.Bytes+part.Bytes
	r.MemAllocs += uint64(part.AllocsPerOp())
	r.MemBytes += uint64(part.AllocedBytesPerOp())
}

func (r BenchmarkResult) MemString() string {
	return fmt.Sprintf("%8d B/op\t%8d allocs/op", r.AllocedBytesPerOp(), r.AllocsPerOp())
}

func (r BenchmarkResult) String() string {
	all := map[string]float64{"ns/op": float64(r.T) / float64(r.N)}
	if r.Bytes > 0 && r.T > 0 && r.N > 0 {
		all["MB/s"] = float64(r.Bytes) * float64(r.N) / 1e6 / r.T.Seconds()
	}
	maps.Copy(all, r.Extra)
	row := fmt.Sprintf("%8d", r.N)
	if all["ns/op"] != 0 {
		row += column(all["ns/op"], "ns/op")
	}
	if all["MB/s"] != 0 {
		row += fmt.Sprintf("\t%7.2f MB/s", all["MB/s"])
	}
	for _, unit := range slices.Sorted(maps.Keys(all)) {
		if unit != "ns/op" && unit != "MB/s" && unit != "B/op" && unit != "allocs/op" {
			row += column(all[unit], unit)
		}
	}
	return row
}

// column shows four significant digits or more, with the units always in the tenth place.
func column(value float64, unit string) string {
	decimals := 0
	for least := 999.95; value != 0 && decimals < 7 && !(math.Abs(value) >= least); least /= 10 {
		decimals++
	}
	return fmt.Sprintf("\t%*.*f %s", 10+decimals+min(decimals, 1), decimals, value, unit)
}
