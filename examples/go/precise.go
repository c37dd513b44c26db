// A block that only an integer points to. Compare with `GOPRECISESTACK=0 gort run precise.go`.
package main

import (
	"fmt"
	"runtime"
	"unsafe"
)

func main() {
	address := uintptr(unsafe.Pointer(new([20 << 20]byte)))
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Printf("%d MB in use, while a uintptr holds %#x\n", stats.HeapAlloc>>20, address)
}
