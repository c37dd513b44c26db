// The elementary functions, bit for bit, as a digest of many results and at the special values.
package main

import (
	"fmt"
	"math"
	"math/rand"
)

func main() {
	functions := []struct {
		name string
		of   func(float64) float64
	}{
		{"Sin", math.Sin}, {"Cos", math.Cos}, {"Tan", math.Tan}, {"Exp", math.Exp},
		{"Asin", math.Asin}, {"Acos", math.Acos}, {"Atan", math.Atan},
		{"Atan2 left", func(y float64) float64 { return math.Atan2(y, -1.5) }},
		{"Atan2 above", func(x float64) float64 { return math.Atan2(0.3, x) }},
		{"Sincos", func(x float64) float64 { sin, cos := math.Sincos(x); return sin - 2*cos }},
	}
	special := []float64{0, math.Copysign(0, -1), 1, -1, math.Pi, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, function := range functions {
		random, digest := rand.New(rand.NewSource(1)), uint64(0)
		for range 200_000 {
			x := math.Ldexp(2*random.Float64()-1, random.Intn(40)-30)
			if y := function.of(x); !math.IsNaN(y) {
				digest = digest*1_000_003 + math.Float64bits(y)
			}
		}
		fmt.Printf("%s %x", function.name, digest)
		for _, x := range special {
			fmt.Print(" ", function.of(x))
		}
		fmt.Println()
	}
}
