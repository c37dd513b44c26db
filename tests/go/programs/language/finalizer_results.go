// A finalizer's results are ignored, whatever their shape.
package main

import (
	"fmt"
	"reflect"
	"runtime"
	"time"
)

type object struct {
	number int
	_      *int
}

type bytes struct{ a, b, c, d, e, f, g, h byte }

func main() {
	seen := make(chan int, 10)
	made := reflect.FuncOf([]reflect.Type{reflect.TypeFor[*object]()}, []reflect.Type{reflect.TypeFor[[9]string]()}, false)
	finalizers := []any{
		func(o *object) string { seen <- o.number; return "a" },
		func(o *object) [1]byte { seen <- o.number; return [1]byte{1} },
		func(o *object) bytes { seen <- o.number; return bytes{1, 2, 3, 4, 5, 6, 7, 8} },
		func(o *object) (a, b, c []int, err error) { seen <- o.number; return },
		func(o any) [100]*object { seen <- o.(*object).number; return [100]*object{99: {}} },
		reflect.MakeFunc(made, func(in []reflect.Value) []reflect.Value {
			seen <- in[0].Interface().(*object).number
			return []reflect.Value{reflect.ValueOf([9]string{"a"})}
		}).Interface(),
	}
	for i, finalizer := range finalizers {
		runtime.SetFinalizer(&object{number: 1 << i}, finalizer)
	}
	// A conservative scan may keep an object, but not for long once other frames have come and gone.
	sum := 0
	for tries := 0; sum < 63 && tries < 1000; tries++ {
		runtime.GC()
		select {
		case number := <-seen:
			sum += number
		case <-time.After(time.Millisecond):
		}
	}
	fmt.Println(sum)
}
