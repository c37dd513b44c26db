// Package fmt formats and scans values by verbs.
package fmt

import (
	"errors"
	"internal/text"
	"io"
	"os"
	"strconv"
	"unicode/utf8"
)

type State interface {
	Write(b []byte) (n int, err error)
	Width() (wid int, ok bool)
	Precision() (prec int, ok bool)
	Flag(c int) bool
}

type (
	Formatter  interface{ Format(f State, verb rune) }
	Stringer   interface{ String() string }
	GoStringer interface{ GoString() string }
)

func Print(a ...any) (n int, err error)                 { return Fprint(os.Stdout, a...) }
func Println(a ...any) (n int, err error)               { return Fprintln(os.Stdout, a...) }
func Printf(format string, a ...any) (n int, err error) { return Fprintf(os.Stdout, format, a...) }

func Fprint(w io.Writer, a ...any) (n int, err error)   { return newPrinter().print(a).writeTo(w) }
func Fprintln(w io.Writer, a ...any) (n int, err error) { return newPrinter().println(a).writeTo(w) }

func Fprintf(w io.Writer, format string, a ...any) (n int, err error) {
	return newPrinter().printf(format, a).writeTo(w)
}

func Sprint(a ...any) string                 { return newPrinter().print(a).toString() }
func Sprintln(a ...any) string               { return newPrinter().println(a).toString() }
func Sprintf(format string, a ...any) string { return newPrinter().printf(format, a).toString() }

func Append(b []byte, a ...any) []byte   { return newPrinter().print(a).appendTo(b) }
func Appendln(b []byte, a ...any) []byte { return newPrinter().println(a).appendTo(b) }

func Appendf(b []byte, format string, a ...any) []byte {
	return newPrinter().printf(format, a).appendTo(b)
}

func FormatString(state State, verb rune) string {
	format := []byte{'%'}
	for _, flag := range " +-#0" {
		if state.Flag(int(flag)) {
			format = append(format, byte(flag))
		}
	}
	if width, ok := state.Width(); ok {
		format = strconv.AppendInt(format, int64(width), 10)
	}
	if precision, ok := state.Precision(); ok {
		format = strconv.AppendInt(append(format, '.'), int64(precision), 10)
	}
	return text.View(utf8.AppendRune(format, verb))
}

type wrapError struct {
	msg string
	err error
}

func (e *wrapError) Error() string { return e.msg }
func (e *wrapError) Unwrap() error { return e.err }

type wrapErrors struct {
	msg  string
	errs []error
}

func (e *wrapErrors) Error() string   { return e.msg }
func (e *wrapErrors) Unwrap() []error { return e.errs }

func Errorf(format string, a ...any) (err error) {
	p := newPrinter()
	p.wraps = true
	message := string(p.printf(format, a).out)
	defer p.release()
	switch len(p.wrapped) {
	case 0:
		return errors.New(message)
	case 1:
		cause, _ := a[p.wrapped[0]].(error)
		return &wrapError{message, cause}
	}
	isWrapped := make([]bool, len(a))
	for _, i := range p.wrapped {
		isWrapped[i] = true
	}
	var causes []error
	for i, operand := range a {
		if cause, ok := operand.(error); ok && isWrapped[i] {
			causes = append(causes, cause)
		}
	}
	return &wrapErrors{message, causes}
}
