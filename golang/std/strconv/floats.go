package strconv

import (
	"internal/text"
	"math"
)

//go:gort host format_float
func formatFloat(buffer []byte, f float64, verb byte, precision, bits int) int

//go:gort host parse_decimal
func parseDecimal(s string, bits int) float64

//go:gort host parse_hexadecimal
func parseHexadecimal(digits string, exponent, bits int) float64

func FormatFloat(f float64, fmt byte, prec, bitSize int) string {
	var buffer [32]byte
	return string(AppendFloat(buffer[:0], f, fmt, prec, bitSize))
}

func AppendFloat(dst []byte, f float64, fmt byte, prec, bitSize int) []byte {
	if bitSize == 32 {
		f = float64(float32(f))
	} else if bitSize != 64 {
		panic("strconv: illegal AppendFloat/FormatFloat bitSize")
	}
	// The host writes to a buffer of ours, since the room after a full dst has no address.
	var small [32]byte
	buffer := small[:]
	for {
		n := formatFloat(buffer, f, fmt, prec, bitSize)
		if n <= len(buffer) {
			return append(dst, buffer[:n]...)
		}
		buffer = make([]byte, n)
	}
}

func FormatComplex(c complex128, fmt byte, prec, bitSize int) string {
	if bitSize != 64 && bitSize != 128 {
		panic("invalid bitSize")
	}
	second := FormatFloat(imag(c), fmt, prec, bitSize/2)
	if second[0] != '-' && second[0] != '+' {
		second = "+" + second
	}
	return "(" + FormatFloat(real(c), fmt, prec, bitSize/2) + second + "i)"
}

func startsWithWord(s, word string) bool {
	for i := 0; i < len(word); i++ {
		if i == len(s) || s[i]|0x20 != word[i] {
			return false
		}
	}
	return true
}

// skipDigits returns where the digits that start at s[i] end. Underscores may separate them.
func skipDigits(s string, i, base int) int {
	for i < len(s) && (int(digitValue(s[i])) < base || s[i] == '_' && separates(s, i, base)) {
		i++
	}
	return i
}

func withoutUnderscores(s string) string {
	if !text.Has(s, '_') {
		return s
	}
	var kept []byte
	for i := 0; i < len(s); i++ {
		if s[i] != '_' {
			kept = append(kept, s[i])
		}
	}
	return text.View(kept)
}

// cutFloat reads the number at the start of s.
func cutFloat(s string, bits int) (f float64, rest string, err error) {
	if startsWithWord(s, "nan") {
		return math.NaN(), s[3:], nil
	}
	s, negative := cutSign(s)
	switch {
	case startsWithWord(s, "infinity"):
		f, rest = math.Inf(1), s[8:]
	case startsWithWord(s, "inf"):
		f, rest = math.Inf(1), s[3:]
	default:
		f, rest, err = cutDigits(s, bits)
	}
	if negative && err != ErrSyntax {
		f = -f
	}
	return f, rest, err
}

func cutDigits(s string, bits int) (f float64, rest string, err error) {
	base, start, letter := 10, 0, byte('e')
	if prefixBase(s) == 16 {
		base, start, letter = 16, 2, 'p'
	}
	end, least := skipDigits(s, start, base), start
	if end < len(s) && s[end] == '.' {
		end, least = skipDigits(s, end+1, base), start+1
	}
	if end == least {
		return 0, s, ErrSyntax
	}
	mantissa, exponent := s[start:end], ""
	if end < len(s) && s[end]|0x20 == letter {
		unsigned, _ := cutSign(s[end+1:])
		count := skipDigits(unsigned, 0, 10)
		if count == 0 {
			return 0, s, ErrSyntax
		}
		exponent = s[end+1 : len(s)-len(unsigned)+count]
		end += 1 + len(exponent)
	}
	switch {
	case base == 10:
		f = parseDecimal(withoutUnderscores(s[:end]), bits)
	case exponent == "":
		return 0, s, ErrSyntax
	default:
		power, _ := parseInt(withoutUnderscores(exponent), 10, 48)
		f = parseHexadecimal(withoutUnderscores(mantissa), int(power), bits)
	}
	if f > math.MaxFloat64 {
		err = ErrRange
	}
	return f, s[end:], err
}

// parseShort takes up to 15 digits with a point among them. Those and their scale are exact as floats,
// so one division rounds correctly.
func parseShort(s string) (f float64, ok bool) {
	s, negative := cutSign(s)
	n, scale := 0, 0
	for i := 0; i < len(s); i++ {
		if digit := s[i] - '0'; digit < 10 && i < 15 {
			n, scale, ok = 10*n+int(digit), 10*scale, true
		} else if s[i] == '.' && scale == 0 {
			scale = 1
		} else {
			return 0, false
		}
	}
	if f = float64(n) / float64(max(scale, 1)); negative {
		f = -f
	}
	return f, ok
}

// isPlainDecimal rules out the words, such as "inf", which end in a letter.
func isPlainDecimal(s string) bool { return s != "" && s[len(s)-1]-'0' < 10 }

func ParseFloat(s string, bitSize int) (float64, error) {
	if f, ok := parseShort(s); ok && bitSize != 32 {
		return f, nil
	} else if isPlainDecimal(s) {
		// The host knows this syntax too, and gives a NaN for a mistake in it.
		if f := parseDecimal(s, bitSize); math.Abs(f) <= math.MaxFloat64 {
			return f, nil
		}
	}
	f, rest, err := cutFloat(s, bitSize)
	if rest != "" {
		f, err = 0, ErrSyntax
	}
	return f, describe("ParseFloat", s, err)
}

func ParseComplex(s string, bitSize int) (complex128, error) {
	c, err := parseComplex(s, bitSize/2)
	if err == ErrSyntax {
		c = 0
	}
	return c, describe("ParseComplex", s, err)
}

func parseComplex(s string, bits int) (complex128, error) {
	if len(s) > 1 && s[0] == '(' && s[len(s)-1] == ')' {
		s = s[1 : len(s)-1]
	}
	first, s, err := cutFloat(s, bits)
	switch {
	case err == ErrSyntax || s == "":
		return complex(first, 0), err
	case s == "i":
		return complex(0, first), err
	case s[0] != '+' && s[0] != '-':
		return 0, ErrSyntax
	case s[0] == '+' && len(s) > 1 && s[1] != '+':
		s = s[1:] // NaN takes no sign of its own
	}
	second, s, later := cutFloat(s, bits)
	if s != "i" {
		return 0, ErrSyntax
	}
	if later != nil {
		err = later
	}
	return complex(first, second), err
}
