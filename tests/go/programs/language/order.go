// Calls come first in a statement, and variables are read afterwards, as with Go's compiler.
package main

import "fmt"

type wide struct{ a [4]int }

func set[T any](p *T, v T) int { *p = v; return 1 }

func results() (w wide, n, _, _ int) { return w, n, set(&w, wide{[4]int{1}}), set(&n, 2) }

func second(w wide, _ int) wide { return w }

func main() {
	fmt.Println(results())

	var w wide
	fmt.Println(second(w, set(&w, wide{[4]int{3}})))

	n, list := 1, []int{1}
	sum := n + set(&n, 10)
	lengths := []int{len(list), set(&list, []int{1, 2, 3}), len(list)}
	pair := struct{ a, b int }{n, set(&n, 20)}
	fmt.Println(sum, lengths, pair)

	values := make(chan int, 1)
	values <- 5
	list[set(&n, 2)], list[n] = <-values, set(&n, 0)
	counts := map[int][]int{}
	counts[n] = append(counts[n], set(&n, 7))
	fmt.Println(list, counts, n > 7 && set(&n, 8) > 0)
}
