package runtime

//go:gort op bitcast
func bitsOfFloat(x float64) uint64

//go:gort op bitcast
func floatOfBits(bits uint64) float64

//go:gort op abs
func magnitude(x float64) float64

// minFloat and maxFloat give NaN if either number is, and take -0 to be less than 0.
func minFloat(x, y float64) float64 {
	if x == y {
		return floatOfBits(bitsOfFloat(x) | bitsOfFloat(y))
	} else if x < y || x != x {
		return x
	}
	return y
}

func maxFloat(x, y float64) float64 { return -minFloat(-x, -y) }

func multiplyComplex(a, b, c, d float64) (float64, float64) { return a*c - b*d, a*d + b*c }

// divideComplex divides a+bi by c+di. It scales as Smith's method does, so that it does not overflow
// needlessly, and treats zeros and infinities as annex G of the C standard asks.
func divideComplex(a, b, c, d float64) (re, im float64) {
	if magnitude(c) >= magnitude(d) {
		ratio := d / c
		scale := c + ratio*d
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + ratio*c
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if re == re || im == im {
		return re, im
	}

	infinity := floatOfBits(0x7FF << 52)
	withSign := func(size, of float64) float64 { return floatOfBits(bitsOfFloat(size) | bitsOfFloat(of)&(1<<63)) }
	isInfinite := func(x, y float64) bool { return magnitude(x) == infinity || magnitude(y) == infinity }
	isFinite := func(x, y float64) bool { return magnitude(x) < infinity && magnitude(y) < infinity }
	direction := func(x float64) float64 {
		if magnitude(x) == infinity {
			return withSign(1, x)
		}
		return withSign(0, x)
	}
	var size float64
	switch {
	case c == 0 && d == 0 && (a == a || b == b):
		return withSign(infinity, c) * a, withSign(infinity, c) * b
	case isInfinite(a, b) && isFinite(c, d):
		a, b, size = direction(a), direction(b), infinity
	case isInfinite(c, d) && isFinite(a, b):
		c, d = direction(c), direction(d)
	default:
		return re, im
	}
	return size * (a*c + b*d), size * (b*c - a*d)
}
