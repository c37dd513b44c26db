package math

const signBit = 1 << 63

//go:gort op bitcast
func Float32bits(f float32) uint32

//go:gort op bitcast
func Float32frombits(b uint32) float32

//go:gort op bitcast
func Float64bits(f float64) uint64

//go:gort op bitcast
func Float64frombits(b uint64) float64

//go:gort op abs
func Abs(x float64) float64

//go:gort op floor
func Floor(x float64) float64

//go:gort op ceil
func Ceil(x float64) float64

//go:gort op trunc
func Trunc(x float64) float64

//go:gort op nearest
func RoundToEven(x float64) float64

func Round(x float64) float64 { return Trunc(x + Copysign(0x1.fffffffffffffp-2, x)) }

func NaN() float64              { return Float64frombits(0x7ff8000000000001) }
func IsNaN(f float64) (is bool) { return f != f }
func Signbit(x float64) bool    { return int64(Float64bits(x)) < 0 }

func Inf(sign int) float64 { return Float64frombits(0x7ff<<52 | uint64(sign)&signBit) }

func IsInf(f float64, sign int) bool {
	return f > MaxFloat64 && sign >= 0 || f < -MaxFloat64 && sign <= 0
}

func isFinite(x float64) bool { return Abs(x) <= MaxFloat64 }

func Copysign(f, sign float64) float64 {
	return Float64frombits(Float64bits(Abs(f)) | Float64bits(sign)&signBit)
}

func Max(x, y float64) float64 {
	if x > MaxFloat64 || y > MaxFloat64 {
		return Inf(1)
	}
	return max(x, y)
}

func Min(x, y float64) float64 {
	if x < -MaxFloat64 || y < -MaxFloat64 {
		return Inf(-1)
	}
	return min(x, y)
}

func Dim(x, y float64) float64 { return max(x-y, 0) }

func Modf(f float64) (integer float64, fractional float64) {
	integer = Trunc(f)
	return integer, Copysign(f-integer, f)
}

func Frexp(f float64) (frac float64, exp int) {
	if f == 0 || !isFinite(f) {
		return f, 0
	}
	if Abs(f) < 0x1p-1022 {
		f, exp = f*0x1p64, -64
	}
	word := Float64bits(f)
	return Float64frombits(word&^(0x7ff<<52) | 1022<<52), exp + int(word>>52&0x7ff) - 1022
}

func Ldexp(frac float64, exp int) float64 {
	if -1022 <= exp && exp <= 1023 {
		return frac * Float64frombits(uint64(exp+1023)<<52)
	}
	return scale(frac, int32(max(-4096, min(exp, 4096))))
}

//go:gort host scalbn
func scale(x float64, exp int32) float64

func Logb(x float64) float64 {
	switch {
	case x == 0:
		return Inf(-1)
	case !isFinite(x):
		return Abs(x)
	}
	return float64(Ilogb(x))
}

func Ilogb(x float64) int {
	switch {
	case x == 0:
		return MinInt32
	case !isFinite(x):
		return MaxInt32
	}
	_, exp := Frexp(x)
	return exp - 1
}

func Nextafter(x, y float64) (r float64) {
	switch {
	case x != x || y != y:
		return NaN()
	case x == y:
		return x
	case x == 0:
		return Copysign(SmallestNonzeroFloat64, y)
	case x < y == (x < 0):
		return Float64frombits(Float64bits(x) - 1)
	}
	return Float64frombits(Float64bits(x) + 1)
}

func Nextafter32(x, y float32) (r float32) {
	switch {
	case x != x || y != y:
		return float32(NaN())
	case x == y:
		return x
	case x == 0:
		return float32(Copysign(SmallestNonzeroFloat32, float64(y)))
	case x < y == (x < 0):
		return Float32frombits(Float32bits(x) - 1)
	}
	return Float32frombits(Float32bits(x) + 1)
}
