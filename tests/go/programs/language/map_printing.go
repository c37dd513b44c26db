// Printing compiles its code for maps even if the only one is deep inside another type.
package main

import "fmt"

type settings struct{ limits [1][]map[string]int }

func main() {
	var s settings
	s.limits[0] = append(s.limits[0], map[string]int{"b": 2, "a": 1})
	fmt.Println(s)
}
