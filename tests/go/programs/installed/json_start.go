// The least program that takes a struct through encoding/json, for timing a start.
package main

import (
	"encoding/json"
	"fmt"
)

type Point struct {
	Name string `json:"name"`
	X, Y float64
	Tags []string `json:"tags,omitempty"`
}

func main() {
	text, err := json.Marshal(Point{"p", 1.5, -2, []string{"a"}})
	var back Point
	fmt.Println(string(text), err, json.Unmarshal(text, &back), back)
}
