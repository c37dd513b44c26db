// Jumps, deferred calls and panics, also out of loops over functions.
package main

import (
	"fmt"
	"runtime"
)

func count(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func search(wanted int) (found string) {
	defer func() { found += "." }()
rows:
	for row := range count(5) {
		defer func() { found += fmt.Sprint(" ", row) }()
		for column := range count(5) {
			switch {
			case column > row:
				continue rows
			case row*column == wanted:
				return fmt.Sprint(row, "x", column)
			case row == 4:
				goto missing
			}
		}
	}
missing:
	return "none"
}

func message(f func()) (text string) {
	defer func() {
		_, isRuntime := recover().(runtime.Error)
		text += fmt.Sprint(isRuntime)
	}()
	defer func() {
		value := recover()
		text = fmt.Sprint(value, " ")
		panic(value)
	}()
	f()
	return "no panic"
}

func main() {
	fmt.Println(search(6), search(11))

	var nothing map[string]*int
	var value any = nothing
	three, slice := 3, []int{1, 2}
	for _, f := range []func(){
		func() { nothing["k"] = nil },
		func() { *nothing["k"]++ },
		func() { _ = slice[three] },
		func() { _ = slice[three:] },
		func() { _ = [3]int(slice) },
		func() { _ = 1 / (three - 3) },
		func() { _ = value.(int) },
		func() { _ = value.(error) },
		func() { _ = value == value },
		func() { _ = make([]int, -three) },
		func() { panic("plain") },
	} {
		fmt.Println(message(f))
	}

	requests, done := make(chan *int), make(chan [2]string, 1)
	go func(incoming chan *int) {
		defer func() { done <- [2]string{"closed", "down"} }()
		for request := range incoming {
			*request *= 2
		}
	}(requests)
	for sent := 0; ; sent++ {
		if sent == 3 {
			close(requests)
			requests = nil
		}
		select {
		case requests <- new(sent):
			continue
		case words, ok := <-done:
			fmt.Println(sent, words, ok)
		}
		break
	}
}
