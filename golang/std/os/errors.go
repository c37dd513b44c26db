package os

import (
	"errors"
	"internal/text"
	"io/fs"
)

var (
	ErrInvalid    = fs.ErrInvalid
	ErrPermission = fs.ErrPermission
	ErrExist      = fs.ErrExist
	ErrNotExist   = fs.ErrNotExist
	ErrClosed     = fs.ErrClosed
)

type PathError = fs.PathError

// An errno is the number of an error on Linux.
type errno int32

const (
	notPermitted    errno = 1
	noSuchFile      errno = 2
	accessDenied    errno = 13
	alreadyExists   errno = 17
	notADirectory   errno = 20
	invalidArgument errno = 22
	notImplemented  errno = 38
	notEmpty        errno = 39
	notSupported    errno = 95
)

//go:gort host error_text
func errorText(buffer []byte, number errno) int

func (e errno) Error() string {
	return text.Fetch(func(buffer []byte) int { return errorText(buffer, e) })
}

func (e errno) Is(target error) bool {
	switch e {
	case notPermitted, accessDenied:
		return target == fs.ErrPermission
	case noSuchFile:
		return target == fs.ErrNotExist
	case alreadyExists, notEmpty:
		return target == fs.ErrExist
	case notImplemented, notSupported:
		return target == errors.ErrUnsupported
	}
	return false
}

// pathError gives the error for a host function's result, if that is negative.
//
//go:noinline
func pathError(op, path string, result int) error {
	if result >= 0 {
		return nil
	}
	return &PathError{Op: op, Path: path, Err: errno(-result)}
}

type LinkError struct {
	Op  string
	Old string
	New string
	Err error
}

func (e *LinkError) Error() string { return e.Op + " " + e.Old + " " + e.New + ": " + e.Err.Error() }
func (e *LinkError) Unwrap() error { return e.Err }

type SyscallError struct {
	Syscall string
	Err     error
}

func (e *SyscallError) Error() string { return e.Syscall + ": " + e.Err.Error() }
func (e *SyscallError) Unwrap() error { return e.Err }

func NewSyscallError(syscall string, err error) error {
	if err == nil {
		return nil
	}
	return &SyscallError{syscall, err}
}

func IsExist(err error) bool      { return isKind(err, ErrExist) }
func IsNotExist(err error) bool   { return isKind(err, ErrNotExist) }
func IsPermission(err error) bool { return isKind(err, ErrPermission) }

// isKind looks only through this package's own wrappers.
func isKind(err, kind error) bool {
	switch err.(type) {
	case *PathError, *LinkError, *SyscallError:
		err = errors.Unwrap(err)
	}
	number, ok := err.(errno)
	return err == kind || ok && number.Is(kind)
}
