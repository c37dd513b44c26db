// Package os gives a program its arguments, environment, standard streams and files.
package os

import (
	"internal/environment"
	"internal/text"
)

var Args []string = text.Terminated(text.Fetch(func(buffer []byte) int { return arguments(buffer) }))

//go:gort host arguments
func arguments(buffer []byte) int

//go:gort host exit
func Exit(code int)

//go:gort host process_id
func Getpid() int

func Environ() []string                   { return environment.All() }
func Clearenv()                           { environment.Clear() }
func LookupEnv(key string) (string, bool) { return environment.Lookup(key) }

func Getenv(key string) string {
	value, _ := environment.Lookup(key)
	return value
}

func Setenv(key, value string) error {
	if key == "" || text.Has(key, '=') || text.Has(key, 0) || text.Has(value, 0) {
		return NewSyscallError("setenv", invalidArgument)
	}
	environment.Set(key, value)
	return nil
}

func Unsetenv(key string) error {
	environment.Unset(key)
	return nil
}

func ExpandEnv(s string) string { return Expand(s, Getenv) }

func Expand(s string, mapping func(string) string) string {
	var out []byte
	for {
		dollar := text.IndexByte(s, '$')
		if dollar < 0 || dollar == len(s)-1 {
			return string(append(out, s...))
		}
		out, s = append(out, s[:dollar]...), s[dollar+1:]
		name, length := variableName(s)
		if s = s[length:]; name != "" {
			out = append(out, mapping(name)...)
		} else if length == 0 {
			out = append(out, '$')
		}
	}
}

// variableName reads what follows a dollar sign, as a shell does.
func variableName(s string) (name string, length int) {
	if end := text.IndexByte(s, '}'); s[0] == '{' && end < 0 {
		return "", 1
	} else if s[0] == '{' {
		return s[1:end], end + 1
	} else if text.Has("*#$@!?-0123456789", s[0]) {
		return s[:1], 1
	}
	for length < len(s) && (s[length] == '_' || s[length]-'0' < 10 || s[length]|0x20-'a' < 26) {
		length++
	}
	return s[:length], length
}
