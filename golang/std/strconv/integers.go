package strconv

const IntSize = 64

const digits = "0123456789abcdefghijklmnopqrstuvwxyz"

const pairs = "00010203040506070809101112131415161718192021222324252627282930313233343536373839" +
	"40414243444546474849505152535455565758596061626364656667686970717273747576777879" +
	"8081828384858687888990919293949596979899"

// A scratch has room for 64 binary digits and a sign.
type scratch [65]byte

func (s *scratch) unsigned(u uint64, base int) []byte {
	i := len(s)
	if base == 10 {
		for u >= 100 {
			pair := u % 100 * 2
			u, i = u/100, i-2
			s[i], s[i+1] = pairs[pair], pairs[pair+1]
		}
		s[i-2], s[i-1] = pairs[2*u], pairs[2*u+1]
		if u < 10 {
			return s[i-1:]
		}
		return s[i-2:]
	}
	if base < 2 || base > len(digits) {
		panic("strconv: illegal AppendInt/FormatInt base")
	}
	for {
		rest := u / uint64(base)
		i--
		s[i] = digits[u-rest*uint64(base)]
		if u = rest; u == 0 {
			return s[i:]
		}
	}
}

func (s *scratch) signed(i int64, base int) []byte {
	if i >= 0 {
		return s.unsigned(uint64(i), base)
	}
	start := len(s) - len(s.unsigned(-uint64(i), base)) - 1
	s[start] = '-'
	return s[start:]
}

func Itoa(i int) string { return FormatInt(int64(i), 10) }

func FormatInt(i int64, base int) string {
	if uint64(i) < 100 && base == 10 {
		if i < 10 {
			return digits[i : i+1]
		}
		return pairs[2*i : 2*i+2]
	}
	var s scratch
	return string(s.signed(i, base))
}

func FormatUint(i uint64, base int) string {
	var s scratch
	return string(s.unsigned(i, base))
}

func AppendInt(dst []byte, i int64, base int) []byte {
	if uint64(i) < 10 && base == 10 {
		return append(dst, '0'+byte(i))
	}
	var s scratch
	return append(dst, s.signed(i, base)...)
}

func AppendUint(dst []byte, i uint64, base int) []byte {
	var s scratch
	return append(dst, s.unsigned(i, base)...)
}

// digitValue is 36 or more for what is not a digit.
func digitValue(c byte) byte {
	if c-'0' < 10 {
		return c - '0'
	}
	return min(c|0x20-'a', 26) + 10
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

// prefixBase returns the base that 0b, 0o or 0x at the start of s stands for, or 0.
func prefixBase(s string) int {
	if len(s) > 2 && s[0] == '0' {
		switch s[1] | 0x20 {
		case 'b':
			return 2
		case 'o':
			return 8
		case 'x':
			return 16
		}
	}
	return 0
}

// separates reports whether s[i] comes between two digits, or between a base's prefix and a digit.
func separates(s string, i, base int) bool {
	return i > 0 && i+1 < len(s) && int(digitValue(s[i+1])) < base &&
		(int(digitValue(s[i-1])) < base || i == 2 && prefixBase(s) != 0)
}

func parseUint(s string, base, bitSize int) (n uint64, err error) {
	isLiteral, start := base == 0, 0
	switch {
	case s == "":
		return 0, ErrSyntax
	case !isLiteral && (base < 2 || base > len(digits)):
		return 0, invalid("base", base)
	case bitSize < 0 || bitSize > 64:
		return 0, invalid("bit size", bitSize)
	case !isLiteral:
	case prefixBase(s) != 0:
		base, start = prefixBase(s), 2
	case s[0] == '0':
		base = 8
	default:
		base = 10
	}
	most := ^uint64(0) >> uint(-bitSize&63)
	for i := start; i < len(s); i++ {
		digit := uint64(digitValue(s[i]))
		if digit >= uint64(base) {
			if !isLiteral || s[i] != '_' {
				return 0, ErrSyntax
			}
			if !separates(s, i, base) {
				err = ErrSyntax
			}
			continue
		}
		next := n*uint64(base) + digit
		if next > most || n >= 1<<58 && n > (^uint64(0)-digit)/uint64(base) {
			return most, ErrRange
		}
		n = next
	}
	if err != nil {
		return 0, err
	}
	return n, nil
}

func parseInt(s string, base, bitSize int) (int64, error) {
	if s == "" {
		return 0, ErrSyntax
	}
	s, negative := cutSign(s)
	size, err := parseUint(s, base, bitSize)
	if err != nil && err != ErrRange {
		return 0, err
	}
	limit := uint64(1) << uint((bitSize-1)&63)
	if !negative {
		limit--
	}
	if err = nil; size > limit {
		size, err = limit, ErrRange
	}
	if negative {
		size = -size
	}
	return int64(size), err
}

// parseSmall takes a decimal number that is too short to overflow.
func parseSmall(s string) (n int64, ok bool) {
	s, negative := cutSign(s)
	if s == "" || len(s) > 18 {
		return 0, false
	}
	for i := range len(s) {
		digit := s[i] - '0'
		if n = 10*n + int64(digit); digit > 9 {
			return 0, false
		}
	}
	if negative {
		n = -n
	}
	return n, true
}

func ParseUint(s string, base int, bitSize int) (uint64, error) {
	n, err := parseUint(s, base, bitSize)
	return n, describe("ParseUint", s, err)
}

func ParseInt(s string, base int, bitSize int) (i int64, err error) {
	if base == 10 && (bitSize == 64 || bitSize == 0) {
		if n, ok := parseSmall(s); ok {
			return n, nil
		}
	}
	i, err = parseInt(s, base, bitSize)
	return i, describe("ParseInt", s, err)
}

func Atoi(s string) (int, error) {
	if n, ok := parseSmall(s); ok {
		return int(n), nil
	}
	n, err := parseInt(s, 10, 0)
	return int(n), describe("Atoi", s, err)
}
