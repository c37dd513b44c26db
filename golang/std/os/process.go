// Package os gives a program its arguments, environment, standard streams and files.
package os

import (
	"errors"
	"internal/environment"
	"internal/exit"
	"internal/text"
	"syscall"
)

var Args []string = text.Terminated(text.Fetch(func(buffer []byte) int { return arguments(buffer) }))

//go:gort host arguments
func arguments(buffer []byte) int

func Exit(code int) {
	if code == 0 && exit.ZeroPanics {
		panic("unexpected call to os.Exit(0) during test")
	}
	exit.Now(code)
}

// A Signal can be named, but not sent or caught.
type Signal interface {
	String() string
	Signal()
}

var Interrupt, Kill Signal = syscall.SIGINT, syscall.SIGKILL

func Getpid() int      { return syscall.Getpid() }
func Getppid() int     { return syscall.Getppid() }
func Getuid() int      { return syscall.Getuid() }
func Geteuid() int     { return syscall.Geteuid() }
func Getgid() int      { return syscall.Getgid() }
func Getegid() int     { return syscall.Getegid() }
func Getpagesize() int { return syscall.Getpagesize() }

func Getgroups() ([]int, error) {
	ids, err := syscall.Getgroups()
	return ids, NewSyscallError("getgroups", err)
}

//go:gort host host_name
func hostName(buffer []byte) int

func Hostname() (name string, err error) {
	return text.Fetch(func(buffer []byte) int { return hostName(buffer) }), nil
}

// Executable returns the path of gort, or of whatever embeds it: the program has no file of its own.
func Executable() (string, error) { return Readlink("/proc/self/exe") }

func Environ() []string                   { return environment.All() }
func Clearenv()                           { environment.Clear() }
func LookupEnv(key string) (string, bool) { return environment.Lookup(key) }

func Getenv(key string) string { return environment.Get(key) }

func Setenv(key, value string) error { return NewSyscallError("setenv", syscall.Setenv(key, value)) }
func Unsetenv(key string) error      { return syscall.Unsetenv(key) }

func TempDir() string {
	if dir := Getenv("TMPDIR"); dir != "" {
		return dir
	}
	return "/tmp"
}

func UserHomeDir() (string, error) {
	if dir := Getenv("HOME"); dir != "" {
		return dir, nil
	}
	return "", errors.New("$HOME is not defined")
}

func UserCacheDir() (string, error)  { return userDir("XDG_CACHE_HOME", "/.cache") }
func UserConfigDir() (string, error) { return userDir("XDG_CONFIG_HOME", "/.config") }

func userDir(variable, underHome string) (string, error) {
	switch dir, home := Getenv(variable), Getenv("HOME"); {
	case dir == "" && home == "":
		return "", errors.New("neither $" + variable + " nor $HOME are defined")
	case dir == "":
		return home + underHome, nil
	case dir[0] != '/':
		return "", errors.New("path in $" + variable + " is relative")
	default:
		return dir, nil
	}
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
