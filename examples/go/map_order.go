// A small map is one bucket, read from a random offset, so it has only a few orders.
package main

import "fmt"

func main() {
	letters := map[string]bool{"a": true, "b": true, "c": true}
	orders := map[string]int{}
	for range 8000 {
		order := ""
		for letter := range letters {
			order += letter
		}
		orders[order]++
	}
	fmt.Println(orders)
}
