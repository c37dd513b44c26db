package fmt

import (
	"errors"
	"internal/ucd"
	"io"
	"os"
	"unicode/utf8"
)

type ScanState interface {
	ReadRune() (r rune, size int, err error)
	UnreadRune() error
	SkipSpace()
	Token(skipSpace bool, f func(rune) bool) (token []byte, err error)
	Width() (wid int, ok bool)
	Read(buf []byte) (n int, err error)
}

type Scanner interface {
	Scan(state ScanState, verb rune) error
}

func Scan(a ...any) (n int, err error)                 { return Fscan(os.Stdin, a...) }
func Scanln(a ...any) (n int, err error)               { return Fscanln(os.Stdin, a...) }
func Scanf(format string, a ...any) (n int, err error) { return Fscanf(os.Stdin, format, a...) }

func Sscan(str string, a ...any) (n int, err error)   { return Fscan(&stringInput{text: str}, a...) }
func Sscanln(str string, a ...any) (n int, err error) { return Fscanln(&stringInput{text: str}, a...) }

func Sscanf(str string, format string, a ...any) (n int, err error) {
	return Fscanf(&stringInput{text: str}, format, a...)
}

func Fscan(r io.Reader, a ...any) (n int, err error) {
	s := newScanner(r)
	s.newlineIsSpace = true
	defer s.finish(&n, &err)
	s.operands(a)
	return
}

func Fscanln(r io.Reader, a ...any) (n int, err error) {
	s := newScanner(r)
	s.endsAtNewline = true
	defer s.finish(&n, &err)
	s.operands(a)
	if s.skipBlanks(); !s.accept("\n") && s.next() != end {
		fail("expected newline")
	}
	return
}

func Fscanf(r io.Reader, format string, a ...any) (n int, err error) {
	s := newScanner(r)
	defer s.finish(&n, &err)
	for format != "" {
		if format = s.literal(format); format == "" {
			break
		}
		spec := script{format: format, at: 1}
		width, hasWidth := spec.number()
		verb, size := utf8.DecodeRuneInString(format[spec.at:])
		if verb != 'c' {
			s.SkipSpace()
		}
		if verb == '%' {
			if s.need(); !s.accept("%") {
				fail("missing literal %")
			}
		} else if s.scanned == len(a) {
			fail("too few operands for format '%" + format[spec.at:] + "'")
		} else {
			s.width, s.hasWidth, s.room = width, hasWidth, width
			s.operand(a[s.scanned], verb)
			s.scanned, s.hasWidth = s.scanned+1, false
		}
		format = format[spec.at+size:]
	}
	if s.scanned < len(a) {
		fail("too many operands")
	}
	return
}

// literal matches a format up to its first directive, and returns the rest.
func (s *scanner) literal(format string) string {
	for format != "" {
		r, size := utf8.DecodeRuneInString(format)
		switch {
		case ucd.IsSpace(r):
			format = s.spaces(format)
			continue
		case format == "%":
			fail("missing verb: % at end of format string")
		case r == '%':
			return format
		}
		if s.need(); s.next() != r {
			s.UnreadRune()
			fail("input does not match format")
		}
		format = format[size:]
	}
	return ""
}

// spaces matches the spaces and newlines at the start of a format, and returns the rest.
func (s *scanner) spaces(format string) string {
	afterNewline, blanks := false, false
	for format != "" {
		r, size := utf8.DecodeRuneInString(format)
		if !ucd.IsSpace(r) {
			break
		}
		if format, blanks = format[size:], r != '\n'; !blanks {
			if s.skipBlanks(); !s.accept("\n") && s.next() != end {
				fail("newline in format does not match input")
			}
			afterNewline = true
		}
	}
	if blanks && !afterNewline {
		if r := s.peek(); r == '\n' {
			fail("newline in input does not match format")
		} else if r != end && !ucd.IsSpace(r) {
			fail("expected space in input to match format")
		}
	}
	if blanks {
		s.skipBlanks()
	}
	return format
}

// A scanError is a panic that ends a scan.
type scanError struct{ err error }

func fail(message string) { panic(scanError{errors.New(message)}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(scanError{err})
	}
	return value
}

func (s *scanner) finish(n *int, err *error) {
	*n = s.scanned
	if failure := recover(); failure != nil {
		*err = scanFailure(failure)
	}
}

func scanFailure(failure any) error {
	if own, ok := failure.(scanError); ok {
		return own.err
	}
	panic(failure)
}

func (s *scanner) operands(a []any) {
	for ; s.scanned < len(a); s.scanned++ {
		s.operand(a[s.scanned], 'v')
	}
}
