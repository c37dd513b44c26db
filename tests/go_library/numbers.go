// Package strconv is ours with bare errors, as the internal package is whose tests Go has for numbers.
package strconv

import (
	"errors"
	"strconv"
)

const IntSize = strconv.IntSize

var (
	ErrRange, ErrSyntax = strconv.ErrRange, strconv.ErrSyntax

	AppendBool, AppendFloat, AppendInt, AppendUint = strconv.AppendBool, strconv.AppendFloat, strconv.AppendInt, strconv.AppendUint

	FormatBool, FormatFloat, FormatInt, FormatUint = strconv.FormatBool, strconv.FormatFloat, strconv.FormatInt, strconv.FormatUint

	FormatComplex, Itoa = strconv.FormatComplex, strconv.Itoa
)

func bare[T any](value T, err error) (T, error) {
	if err != nil {
		err = errors.Unwrap(err)
	}
	return value, err
}

func Atoi(s string) (int, error)                          { return bare(strconv.Atoi(s)) }
func ParseBool(s string) (bool, error)                    { return bare(strconv.ParseBool(s)) }
func ParseComplex(s string, bits int) (complex128, error) { return bare(strconv.ParseComplex(s, bits)) }
func ParseFloat(s string, bits int) (float64, error)      { return bare(strconv.ParseFloat(s, bits)) }
func ParseInt(s string, base, bits int) (int64, error)    { return bare(strconv.ParseInt(s, base, bits)) }
func ParseUint(s string, base, bits int) (uint64, error) {
	return bare(strconv.ParseUint(s, base, bits))
}
