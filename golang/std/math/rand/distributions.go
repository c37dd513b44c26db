package rand

import (
	"math"
	"sync"
)

// A ziggurat covers a falling density with layers of equal area, by the method of Marsaglia and Tsang
// (2000). Layer 0 is the base with the tail, and the others go from the top down.
type ziggurat struct {
	once   sync.Once
	layers []layer
}

type layer struct {
	inside        uint32 // a draw below this is under the curve for sure
	scale, height float32
}

func (z *ziggurat) build(count int, edge, area, draws float64, density, inverse func(float64) float64) {
	z.layers = make([]layer, count)
	base := area / density(edge)
	z.layers[0] = layer{uint32(edge / base * draws), float32(base / draws), 1}
	for i := count - 1; i > 0; i-- {
		above := 0.0
		if i > 1 {
			above = inverse(area/edge + density(edge))
		}
		z.layers[i] = layer{uint32(above / edge * draws), float32(edge / draws), float32(density(edge))}
		edge = above
	}
}

// under picks a height in a layer, and tests it against the density.
func (z *ziggurat) under(r *Rand, i uint32, density float64) bool {
	bottom, top := z.layers[i].height, z.layers[i-1].height
	return bottom+float32(r.Float64())*(top-bottom) < float32(density)
}

const normalEdge, exponentialEdge = 3.442619855899, 7.69711747013104972

var normal, exponential ziggurat

func bell(x float64) float64 { return math.Exp(-0.5 * x * x) }

func (r *Rand) NormFloat64() float64 {
	normal.once.Do(func() {
		normal.build(128, normalEdge, 9.91256303526217e-3, 1<<31, bell,
			func(y float64) float64 { return math.Sqrt(-2 * math.Log(y)) })
	})
	for {
		draw := int32(r.Uint32())
		i := uint32(draw) % 128
		x := float64(draw) * float64(normal.layers[i].scale)
		if uint32(max(draw, -draw)) < normal.layers[i].inside || i > 0 && normal.under(r, i, bell(x)) {
			return x
		}
		for i == 0 {
			beyond := -math.Log(r.Float64()) * (1 / normalEdge)
			if -2*math.Log(r.Float64()) >= beyond*beyond {
				return math.Copysign(normalEdge+beyond, x)
			}
		}
	}
}

func (r *Rand) ExpFloat64() float64 {
	exponential.once.Do(func() {
		exponential.build(256, exponentialEdge, 3.949659822581572e-3, 1<<32,
			func(x float64) float64 { return math.Exp(-x) }, func(y float64) float64 { return -math.Log(y) })
	})
	for {
		draw := r.Uint32()
		i := draw % 256
		x := float64(draw) * float64(exponential.layers[i].scale)
		if draw < exponential.layers[i].inside || i > 0 && exponential.under(r, i, math.Exp(-x)) {
			return x
		}
		if i == 0 {
			return exponentialEdge - math.Log(r.Float64())
		}
	}
}

// A Zipf draws by rejection and inversion, as in Hörmann and Derflinger (1996).
type Zipf struct {
	r                   *Rand
	exponent, shift     float64
	last, span, squeeze float64
}

func NewZipf(r *Rand, s float64, v float64, imax uint64) *Zipf {
	if s <= 1 || v < 1 {
		return nil
	}
	z := &Zipf{r: r, exponent: s, shift: v}
	z.last = z.integral(float64(imax) + 0.5)
	z.span = z.integral(0.5) - z.weight(0) - z.last
	z.squeeze = 1 - z.inverse(z.integral(1.5)-z.weight(1))
	return z
}

func power(x, y float64) float64 { return math.Exp(y * math.Log(x)) }

func (z *Zipf) weight(k float64) float64 { return power(z.shift+k, -z.exponent) }

func (z *Zipf) integral(x float64) float64 {
	return power(z.shift+x, 1-z.exponent) * (1 / (1 - z.exponent))
}

func (z *Zipf) inverse(area float64) float64 {
	return power((1-z.exponent)*area, 1/(1-z.exponent)) - z.shift
}

func (z *Zipf) Uint64() uint64 {
	if z == nil {
		panic("rand: nil Zipf")
	}
	for {
		area := z.last + z.r.Float64()*z.span
		x := z.inverse(area)
		if k := math.Floor(x + 0.5); k-x <= z.squeeze || area >= z.integral(k+0.5)-z.weight(k) {
			return uint64(k)
		}
	}
}
