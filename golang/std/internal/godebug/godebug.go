// Package godebug gives Go's packages their settings, from the GODEBUG variable.
package godebug

import (
	"internal/environment"
	"strings"
)

type Setting struct{ name string }

// New takes a name, with a # before it if Go does not document it.
func New(name string) *Setting { return &Setting{strings.TrimPrefix(name, "#")} }

func (s *Setting) Name() string   { return s.name }
func (s *Setting) String() string { return s.name + "=" + s.Value() }

// IncNonDefault would count for runtime/metrics, which gort does not have.
func (s *Setting) IncNonDefault() {}

// Value is the last that the list gives.
func (s *Setting) Value() (value string) {
	list, _ := environment.Lookup("GODEBUG")
	for list != "" {
		var entry string
		entry, list, _ = strings.Cut(list, ",")
		if name, given, ok := strings.Cut(entry, "="); ok && name == s.name {
			value = given
		}
	}
	return value
}
