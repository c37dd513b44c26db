// Package testenv stands in for the package that tells Go's tests what the machine can do. A test
// that uses any other name of it needs processes or Go's tools, and is left out.
package testenv

import (
	"errors"
	"os"
	"testing"
)

func Builder() string                   { return "" }
func HasLink() bool                     { return true }
func HasSymlink() bool                  { return true }
func MustHaveLink(testing.TB)           {}
func MustHaveSymlink(testing.TB)        {}
func OptimizationOff() bool             { return false }
func SkipIfOptimizationOff(testing.TB)  {}
func ParallelOn64Bit(t *testing.T)      { t.Parallel() }
func SkipFlaky(t testing.TB, issue int) { t.Skip("flaky on Go too") }
func SyscallIsNotSupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || os.IsPermission(err)
}
