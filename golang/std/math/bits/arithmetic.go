package bits

type overflow struct{}

func (overflow) Error() string { return "runtime error: integer overflow" }
func (overflow) RuntimeError() {}

func words(x, y uint64) (uint, uint) { return uint(x), uint(y) }

func Add(x, y, carry uint) (sum, carryOut uint) {
	return words(Add64(uint64(x), uint64(y), uint64(carry)))
}

func Add32(x, y, carry uint32) (sum, carryOut uint32) {
	wide := uint64(x) + uint64(y) + uint64(carry)
	return uint32(wide), uint32(wide >> 32)
}

func Add64(x, y, carry uint64) (sum, carryOut uint64) {
	// In a long addition, little here has to wait for the carry.
	sum = x + y
	return sum + carry, uint64(isBelow(sum, x)) | uint64(isSame(sum, 1<<64-1))&carry
}

//go:gort op lt_u
func isBelow(x, y uint64) uint8

//go:gort op eq
func isSame(x, y uint64) uint8

func Sub(x, y, borrow uint) (diff, borrowOut uint) {
	return words(Sub64(uint64(x), uint64(y), uint64(borrow)))
}

func Sub32(x, y, borrow uint32) (diff, borrowOut uint32) {
	wide := uint64(x) - uint64(y) - uint64(borrow)
	return uint32(wide), uint32(wide >> 63)
}

func Sub64(x, y, borrow uint64) (diff, borrowOut uint64) {
	return x - y - borrow, uint64(isBelow(x, y)) | uint64(isSame(x, y))&borrow
}

func Mul(x, y uint) (hi, lo uint) { return words(Mul64(uint64(x), uint64(y))) }

func Mul32(x, y uint32) (hi, lo uint32) {
	wide := uint64(x) * uint64(y)
	return uint32(wide >> 32), uint32(wide)
}

func Mul64(x, y uint64) (hi, lo uint64) { return mulHigh(x, y), x * y }

//go:gort op mul_high_u
func mulHigh(x, y uint64) uint64

func Div(hi, lo, y uint) (quo, rem uint) { return words(Div64(uint64(hi), uint64(lo), uint64(y))) }

func Div32(hi, lo, y uint32) (quo, rem uint32) {
	if y != 0 && y <= hi {
		panic(overflow{})
	}
	wide := uint64(hi)<<32 | uint64(lo)
	return uint32(wide / uint64(y)), uint32(wide % uint64(y))
}

func Div64(hi, lo, y uint64) (quo, rem uint64) {
	if hi == 0 || y == 0 {
		return lo / y, lo % y
	}
	if y <= hi {
		panic(overflow{})
	}
	quo = divideWide(hi, lo, y)
	return quo, lo - quo*y
}

//go:gort host divide_wide
func divideWide(hi, lo, y uint64) uint64

func Rem(hi, lo, y uint) uint { return uint(Rem64(uint64(hi), uint64(lo), uint64(y))) }

func Rem32(hi, lo, y uint32) uint32 { return uint32((uint64(hi)<<32 | uint64(lo)) % uint64(y)) }

func Rem64(hi, lo, y uint64) uint64 {
	_, rem := Div64(hi%y, lo, y)
	return rem
}
