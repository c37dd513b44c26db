// Package strconv converts between text and the basic types.
package strconv

import "errors"

var (
	ErrRange  = errors.New("value out of range")
	ErrSyntax = errors.New("invalid syntax")
)

type NumError struct {
	Func string
	Num  string
	Err  error
}

func (e *NumError) Unwrap() error { return e.Err }

func (e *NumError) Error() string {
	return "strconv." + e.Func + ": parsing " + Quote(e.Num) + ": " + e.Err.Error()
}

// describe copies the input, so that it does not escape when all goes well.
func describe(function, input string, err error) error {
	if err == nil {
		return nil
	}
	return &NumError{function, string(append([]byte(nil), input...)), err}
}

func invalid(what string, value int) error { return errors.New("invalid " + what + " " + Itoa(value)) }

func ParseBool(str string) (bool, error) {
	switch str {
	case "true", "True", "TRUE", "t", "T", "1":
		return true, nil
	case "false", "False", "FALSE", "f", "F", "0":
		return false, nil
	}
	return false, describe("ParseBool", str, ErrSyntax)
}

func FormatBool(b bool) string {
	if b {
		return "true"
	}
	return "false"
}

func AppendBool(dst []byte, b bool) []byte { return append(dst, FormatBool(b)...) }
