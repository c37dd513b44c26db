// Line directives, pointers that are passed as integers, and the limits of unsafe.Slice.
package main

import (
	"fmt"
	"runtime"
	"unsafe"
)

func where(skip int) {
	pc, file, line, _ := runtime.Caller(skip + 1)
	fmt.Println(runtime.FuncForPC(pc).Name(), file, line)
}

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

type reader struct{}

//go:uintptrescapes
func (reader) afterGrowth(addresses ...uintptr) {
	depth(2000)
	runtime.GC()
	for _, address := range addresses {
		fmt.Println(*(*[2]int)(unsafe.Pointer(address)))
	}
}

func addresses() {
	now, later := [2]int{1, 2}, [2]int{3, 4}
	defer reader{}.afterGrowth(uintptr(unsafe.Pointer(&later)))
	reader{}.afterGrowth(uintptr(unsafe.Pointer(&now)), uintptr(unsafe.Pointer(&[2]int{5, 6})))
}

func sliceNearTheEnd(length int) {
	defer func() { fmt.Println(recover()) }()
	address := ^uintptr(0) - 15
	fmt.Println(len(unsafe.Slice((*int64)(unsafe.Pointer(address)), length)))
}

func action() {
//line /grammar.y:40
	where(0)
	where(1)
}

func main() {
	addresses()
	sliceNearTheEnd(2)
	sliceNearTheEnd(3)
//line /lexer.l:7
	action()
//line /grammar.y:90
	where(0)
}
