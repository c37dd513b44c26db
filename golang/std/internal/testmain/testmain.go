// Package testmain is what package testing shares with the main package that gort test generates.
//
// Package flag comes from Go, so testing does not import it, and reads its own flags. A program that
// does import it calls [Attach], and the test flags are then among those of flag.CommandLine.
package testmain

// ImportPath names the package under test, in the report of benchmarks.
var ImportPath string

// ExitCode is the last result of testing.M.Run, which stands if TestMain returns.
var ExitCode int

// A Value is a flag.Getter.
type Value interface {
	String() string
	Set(string) error
	Get() any
}

// Define and Parse are nil until Attach.
var (
	Define func(value Value, name, usage string)
	Parse  func()
)

// Attach takes functions that do flag.Var, and flag.Parse unless that has been done. It must come
// before testing.MainStart.
func Attach(define func(value Value, name, usage string), parse func()) {
	Define, Parse = define, parse
}
