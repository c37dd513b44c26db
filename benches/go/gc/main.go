// The work of benches/gc_peers.rs on Go's collector.
//
//	layouts EACH   prints the peak memory in MiB, and the seconds taken
//	trees DEPTH    prints the least seconds taken
package main

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"time"
	"unsafe"
)

// Fifty 64-byte types take turns, and one object in a hundred joins a list through its first word.
func layouts(each int) {
	var head unsafe.Pointer
	start := time.Now()
	for pattern := range 50 {
		fields := make([]reflect.StructField, 8)
		for word := range fields {
			fields[word] = reflect.StructField{Name: fmt.Sprint("F", word), Type: reflect.TypeFor[int]()}
			if (pattern<<1|1)>>word&1 == 1 {
				fields[word].Type = reflect.TypeFor[unsafe.Pointer]()
			}
		}
		layout := reflect.StructOf(fields)
		for i := range each {
			object := reflect.New(layout).UnsafePointer()
			if i%100 == 0 {
				*(*unsafe.Pointer)(object), head = head, object
			}
		}
	}
	elapsed := time.Since(start)
	status, _ := os.ReadFile("/proc/self/status")
	peak, _ := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)
	kept = head
	fmt.Println(peak/1024, elapsed.Seconds())
}

var kept any

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) count() int {
	if t.left == nil {
		return 1
	}
	return 1 + t.left.count() + t.right.count()
}

func trees(deepest int) {
	best := time.Duration(math.MaxInt64)
	for range 3 {
		start := time.Now()
		long, total := grow(deepest), 0
		for depth := 4; depth <= deepest; depth += 4 {
			for range 1 << (21 - depth) {
				total += grow(depth).count()
			}
		}
		kept = total + long.count()
		best = min(best, time.Since(start))
	}
	fmt.Println(best.Seconds())
}

func main() {
	size, _ := strconv.Atoi(os.Args[2])
	map[string]func(int){"layouts": layouts, "trees": trees}[os.Args[1]](size)
}
