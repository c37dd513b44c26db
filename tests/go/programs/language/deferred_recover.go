// A deferred recover acts for the function that deferred it.
package main

import "fmt"

func try(name string, f func()) {
	defer func() { fmt.Println(name, recover()) }()
	f()
}

func main() {
	try("in the function that panics", func() {
		defer recover()
		panic(1)
	})
	try("in a deferred function", func() {
		defer func() { defer recover() }()
		panic(2)
	})
	try("from a loop", func() {
		defer func() {
			for range 2 {
				defer recover()
			}
		}()
		panic(3)
	})
	try("one call too deep", func() {
		defer func() { func() { defer recover() }() }()
		panic(4)
	})
	try("in a deferred function that panics", func() {
		defer func() {
			defer recover()
			panic(6)
		}()
		panic(5)
	})
	try("after a newer panic is recovered", func() {
		defer func() {
			defer recover()
			defer func() { fmt.Println(recover()) }()
			panic(8)
		}()
		panic(7)
	})
}
