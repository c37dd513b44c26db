package fmt

import (
	"internal/text"
	"io"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"
)

const decimal, hexadecimal = "0123456789", "0123456789abcdefABCDEF"

func (s *scanner) operand(operand any, verb rune) {
	if own, ok := operand.(Scanner); ok {
		if err := own.Scan(s, verb); err == io.EOF {
			panic(scanError{io.ErrUnexpectedEOF})
		} else if err != nil {
			panic(scanError{err})
		}
		return
	}
	pointer := reflect.ValueOf(operand)
	if pointer.Kind() != reflect.Pointer {
		fail("type not a pointer: " + pointer.Type().String())
	}
	switch v := pointer.Elem(); {
	case v.CanInt():
		n, token := s.integer(verb, true)
		if v.OverflowInt(int64(n)) {
			fail(overflow("integer overflow on token ", token, n))
		}
		v.SetInt(int64(n))
	case v.CanUint():
		n, token := s.integer(verb, false)
		if v.OverflowUint(n) {
			fail(overflow("unsigned integer overflow on token ", token, n))
		}
		v.SetUint(n)
	case v.CanFloat():
		s.start(verb, "beEfFgGv", "float"+strconv.Itoa(v.Type().Bits()))
		v.SetFloat(s.float(v.Type().Bits()))
	case v.CanComplex():
		s.start(verb, "beEfFgGv", "complex")
		v.SetComplex(s.complex(v.Type().Bits() / 2))
	case v.Kind() == reflect.Bool:
		s.start(verb, "tv", "boolean")
		v.SetBool(s.boolean())
	case v.Kind() == reflect.String:
		v.SetString(s.string(verb))
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(s.string(verb)))
	default:
		fail("can't scan type: " + pointer.Type().String())
	}
}

func overflow(message, token string, character uint64) string {
	if token == "" {
		return "overflow on character value " + string(rune(character))
	}
	return message + token
}

// start checks the verb, and goes to where the token starts.
func (s *scanner) start(verb rune, verbs, what string) {
	if verb >= utf8.RuneSelf || !text.Has(verbs, byte(verb)) {
		fail("bad verb '%" + string(verb) + "' for " + what)
	}
	if verb != 'c' {
		s.SkipSpace()
	}
	if s.token = s.token[:0]; s.peek() == end {
		panic(scanError{io.EOF})
	}
}

// spell takes as much of a word as is there, in either case, and returns how much that is.
func (s *scanner) spell(word string) (count int) {
	for count < len(word) && s.take(func(r rune) bool { return r|0x20 == rune(word[count]) }) {
		count++
	}
	return count
}

func (s *scanner) boolean() bool {
	first, rest := s.next(), ""
	switch first | 0x20 {
	case 't':
		rest = "rue"
	case 'f':
		rest = "alse"
	}
	if count := s.spell(rest); count != 0 && count != len(rest) {
		fail("syntax error scanning boolean")
	}
	return first == '1' || rest == "rue"
}

// integer returns a view of the token too.
func (s *scanner) integer(verb rune, signed bool) (uint64, string) {
	if s.start(verb, "bcdoUxXv", "integer"); verb == 'c' {
		return uint64(s.next()), ""
	}
	base, digits, sawZero := 10, decimal, false
	if verb == 'U' {
		if !s.accept("U") || !s.accept("+") {
			fail("bad unicode format ")
		}
		s.token = s.token[:0]
	} else if signed {
		s.accept("+-")
	}
	switch verb {
	case 'b':
		base, digits = 2, "01"
	case 'o':
		base, digits = 8, "01234567"
	case 'x', 'X', 'U':
		base, digits = 16, hexadecimal
	case 'v':
		switch base, sawZero = 0, s.accept("0"); {
		case !sawZero:
			digits = decimal + "_"
		case s.accept("bB"):
			digits = "01_"
		case s.accept("xX"):
			digits = hexadecimal + "_"
		default:
			s.accept("oO")
			digits = "01234567_"
		}
	}
	if !s.acceptAll(digits) && !sawZero {
		if s.peek() == end {
			panic(scanError{io.EOF})
		}
		fail("expected integer")
	}
	token := text.View(s.token)
	if signed {
		return uint64(must(strconv.ParseInt(token, base, 64))), token
	}
	return must(strconv.ParseUint(token, base, 64)), token
}

func (s *scanner) float(bits int) float64 {
	s.token = s.token[:0]
	digits, markers := decimal+"_", "eEpP"
	if s.spell("nan") == 0 {
		if s.accept("+-"); s.spell("inf") == 0 {
			if s.accept("0") && s.accept("xX") {
				digits, markers = hexadecimal+"_", "pP"
			}
			if s.acceptAll(digits); s.accept(".") {
				s.acceptAll(digits)
			}
			if s.accept(markers) {
				s.accept("+-")
				s.acceptAll(decimal + "_")
			}
		}
	}
	token := text.View(s.token)
	if p := text.IndexByte(token, 'p'); p >= 0 && markers != "pP" {
		// A decimal number with a binary exponent, as %b prints.
		return math.Ldexp(must(strconv.ParseFloat(token[:p], bits)), must(strconv.Atoi(token[p+1:])))
	}
	return must(strconv.ParseFloat(token, bits))
}

func (s *scanner) complex(bits int) complex128 {
	const malformed = "syntax error scanning complex number"
	enclosed := s.accept("(")
	first, sign := s.float(bits), s.peek()
	if !s.accept("+-") {
		fail(malformed)
	}
	second := s.float(bits)
	if !s.accept("i") || enclosed && !s.accept(")") {
		fail(malformed)
	}
	if sign == '-' {
		second = -second
	}
	return complex(first, second)
}

func (s *scanner) string(verb rune) string {
	switch s.start(verb, "svqxX", "string"); verb {
	case 'q':
		return s.quoted()
	case 'x', 'X':
		return s.hexadecimal()
	}
	for s.take(isWordRune) {
	}
	return string(s.token)
}

func (s *scanner) quoted() string {
	if !s.accept("\"`") {
		fail("expected quoted string")
	}
	quote := rune(s.token[0])
	for escaped := false; ; {
		s.need()
		r := s.next()
		if s.token = utf8.AppendRune(s.token, r); r == quote && !escaped {
			break
		}
		escaped = r == '\\' && quote == '"' && !escaped
	}
	if quote == '`' {
		return string(s.token[1 : len(s.token)-1])
	}
	return must(strconv.Unquote(text.View(s.token)))
}

func (s *scanner) hexadecimal() string {
	var bytes []byte
	for ; s.accept(hexadecimal); s.token = s.token[:0] {
		if s.need(); !s.accept(hexadecimal) {
			fail("illegal hex digit")
		}
		bytes = append(bytes, byte(must(strconv.ParseUint(text.View(s.token), 16, 8))))
	}
	if bytes == nil {
		fail("no hex data for %x string")
	}
	return text.View(bytes)
}
