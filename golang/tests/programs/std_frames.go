// The frames of a goroutine, to their end.
package main

import (
	"fmt"
	"reflect"
	"runtime"
)

func names(skip int) (all []string) {
	pcs := make([]uintptr, 16)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(skip, pcs)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		all = append(all, frame.Function)
	}
	return all
}

func small(skip int) []string { return names(skip) }

func other(done chan bool) {
	fmt.Println(names(1), names(3), names(4))
	done <- true
}

func leaf() {}

func main() {
	for skip := range 8 {
		fmt.Println(small(skip))
	}
	for skip := range 4 {
		pc, _, _, ok := runtime.Caller(skip)
		fmt.Println(runtime.FuncForPC(pc).Name(), ok)
	}
	done := make(chan bool)
	go func() { other(done) }()
	<-done
	f := runtime.FuncForPC(reflect.ValueOf(leaf).Pointer())
	fmt.Println(f.Name(), runtime.FuncForPC(f.Entry()).Name())
}
