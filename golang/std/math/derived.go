package math

func Jn(n int, x float64) float64 {
	if n != 0 && x == 0 || IsInf(x, 0) {
		return 0
	}
	return besselJ(int32(n), x)
}

func Yn(n int, x float64) float64 { return besselY(int32(n), x) }

func Gamma(x float64) float64 {
	const euler = 0.577215664901532860606512090082
	if Abs(x) < 1e-9 {
		return 1 / ((1 + euler*x) * x)
	}
	return gamma(x)
}

func Lgamma(x float64) (lgamma float64, sign int) {
	if x == 0 || !isFinite(x) {
		return x + 1/Abs(x), 1
	}
	lgamma, narrow := logGamma(x)
	return lgamma, int(narrow)
}

func Log10(x float64) float64 { return Log(x) * Log10E }

func Log2(x float64) float64 {
	frac, exp := Frexp(x)
	if frac == 0.5 {
		return float64(exp - 1)
	}
	return float64(exp) + Log(frac)*Log2E
}

func Hypot(p, q float64) float64 {
	if IsInf(p, 0) || IsInf(q, 0) {
		return Inf(1)
	}
	long, short := max(Abs(p), Abs(q)), min(Abs(p), Abs(q))
	if long == 0 {
		return 0
	}
	ratio := short / long
	return long * Sqrt(1+ratio*ratio)
}

func Pow10(n int) float64 {
	switch {
	case n > 308:
		return Inf(1)
	case n < -323:
		return 0
	case n < 0:
		return tenths[-n/32] / smallPowers[-n%32]
	}
	return largePowers[n/32] * smallPowers[n%32]
}

// Powers of ten, in steps of 1, 32 and -32.
var (
	smallPowers = [...]float64{
		1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
		1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
	}
	largePowers = [...]float64{1e0, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288}
	tenths      = [...]float64{1e0, 1e-32, 1e-64, 1e-96, 1e-128, 1e-160, 1e-192, 1e-224, 1e-256, 1e-288, 1e-320}
)

// Pow squares and multiplies for the whole part of y, so that its last digit is Go's.
func Pow(x, y float64) float64 {
	switch {
	case y == 0 || x == 1:
		return 1
	case y == 2:
		return x * x
	case x == 0 || !isFinite(x) || !(Abs(y) < 1<<63):
		return extremePow(x, y)
	case y == 0.5:
		return Sqrt(x)
	case y == -0.5:
		return 1 / Sqrt(x)
	}
	whole, part := Modf(Abs(y))
	result, exp := 1.0, 0
	if part != 0 {
		if part > 0.5 {
			whole, part = whole+1, part-1
		}
		result = Exp(part * Log(x))
	}
	// The exponents are kept apart, so that nothing overflows on the way.
	base, baseExp := Frexp(x)
	for n := uint64(whole); n != 0; n /= 2 {
		if n%2 == 1 {
			result, exp = result*base, exp+baseExp
		}
		base, baseExp = base*base, max(-1<<20, min(2*baseExp, 1<<20))
		if base < 0.5 {
			base, baseExp = 2*base, baseExp-1
		}
	}
	if y < 0 {
		result, exp = 1/result, -exp
	}
	return Ldexp(result, exp)
}

//go:gort host pow
func extremePow(x, y float64) float64

func Erfinv(x float64) float64 {
	if Abs(x) > 0.5 {
		return Copysign(1, x) * solve(Erfc, -1, 1-Abs(x))
	}
	return Copysign(solve(Erf, 1, Abs(x)), x)
}

func Erfcinv(x float64) float64 { return Erfinv(1 - x) }

// solve finds by Newton's method where f, which is Erf or Erfc with that slope, has a value up to 1/2.
func solve(f func(float64) float64, slope, value float64) float64 {
	x := value
	if slope < 0 {
		x = Sqrt(-Log(value))
	}
	for i := 0; i < 50 && isFinite(x); i++ {
		step := slope * (f(x) - value) * Exp(x*x) * (SqrtPi / 2)
		if x -= step; Abs(step) <= x*0x1p-51 {
			break
		}
	}
	return x
}
