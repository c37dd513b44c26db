// Misuses of reflect that must not break a type's invariants.
package main

import (
	"fmt"
	"reflect"
	"sort"
	"time"
)

func refuses(what string, misuse func()) {
	defer func() { fmt.Println(what, "refused:", recover() != nil) }()
	misuse()
}

// An impostor is a Type that lies about itself.
type impostor struct {
	reflect.Type
	kind reflect.Kind
}

func (i impostor) Kind() reflect.Kind     { return i.kind }
func (impostor) ChanDir() reflect.ChanDir { return reflect.BothDir }
func (impostor) Comparable() bool         { return true }

func impostors() {
	pointer := reflect.TypeFor[*string]()
	refuses("chan", func() { reflect.MakeChan(impostor{pointer, reflect.Chan}, 1) })
	refuses("map", func() { reflect.MakeMap(impostor{pointer, reflect.Map}) })
	refuses("slice", func() { reflect.MakeSlice(impostor{pointer, reflect.Slice}, 1, 1) })
	refuses("func", func() { reflect.MakeFunc(impostor{pointer, reflect.Func}, nil) })
	refuses("variadic", func() { reflect.FuncOf([]reflect.Type{impostor{pointer, reflect.Slice}}, nil, true) })
	refuses("key", func() { reflect.MapOf(impostor{reflect.TypeFor[[]int](), reflect.Int}, pointer) })
}

// swaps tries indices whose products with the size of an element wrap around.
func swaps[T any](elements ...T) {
	swap := reflect.Swapper(elements)
	for _, index := range []int{-1, len(elements), -0x5555555555555555, -0x3333333333333333, -1 << 63} {
		func() {
			defer func() { recover() }()
			swap(0, index)
			fmt.Println("swapped", index)
		}()
	}
	swap(0, 1)
	swap(1, 1)
	sort.SliceStable(elements, func(i, j int) bool { return false })
	fmt.Println(elements)
}

func casesThatChange() {
	numbers, words, sent := make(chan int), make(chan string), make(chan reflect.Kind)
	cases := []reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(numbers)}}
	go func() {
		time.Sleep(20 * time.Millisecond)
		cases[0].Chan = reflect.ValueOf(words)
		select {
		case numbers <- 8:
			sent <- reflect.Int
		case words <- "eight":
			sent <- reflect.String
		}
	}()
	_, received, _ := reflect.Select(cases)
	fmt.Println("received what was sent:", received.Kind() == <-sent)
}

func main() {
	impostors()
	casesThatChange()
	swaps[byte](1, 2)
	swaps[int32](1, 2)
	swaps(1, 2)
	swaps[any]("a", 2)
	swaps([]int{1}, []int{2, 3})
	swaps([5]any{1, "a"}, [5]any{"b", 2})
	swaps(struct{}{}, struct{}{})

	entries := reflect.ValueOf(map[string][]int{"a": {1}}).MapRange()
	entries.Next()
	copied := *entries
	entries.Reset(reflect.ValueOf(map[byte]bool{2: true}))
	entries.Next()
	fmt.Println(copied.Key(), copied.Value(), entries.Key(), entries.Value())

	inside := reflect.ValueOf(reflect.TypeFor[impostor]()).Elem()
	refuses("zeroing a type", inside.SetZero)
	refuses("clearing its fields", inside.Field(0).FieldByName("Fields").Clear)
	refuses("clearing some", inside.Addr().Elem().Field(0).FieldByName("Fields").Slice(0, 1).Clear)
}
