package os

import (
	"errors"
	"io/fs"
	"syscall"
)

var (
	ErrInvalid    = fs.ErrInvalid
	ErrPermission = fs.ErrPermission
	ErrExist      = fs.ErrExist
	ErrNotExist   = fs.ErrNotExist
	ErrClosed     = fs.ErrClosed

	ErrDeadlineExceeded error = &deadlineExceededError{}
	ErrNoDeadline             = errors.New("file type does not support deadline")
	ErrProcessDone            = errors.New("os: process already finished")
	ErrNoHandle               = errors.New("os: process handle unavailable")
)

type PathError = fs.PathError

type deadlineExceededError struct{}

func (*deadlineExceededError) Error() string   { return "i/o timeout" }
func (*deadlineExceededError) Timeout() bool   { return true }
func (*deadlineExceededError) Temporary() bool { return true }

// The results that stand for errors of our own, beyond the system's.
const (
	isClosed = -1<<20 - iota
	isLate
	escapes
)

var errEscapes = errors.New("path escapes from parent")

// failed is the result of a host function that has met an error.
func failed(number syscall.Errno) int { return -int(number) }

func cause(result int) error {
	switch result {
	case isClosed:
		return ErrClosed
	case isLate:
		return ErrDeadlineExceeded
	case escapes:
		return errEscapes
	}
	return syscall.Errno(-result)
}

// pathError gives the error for a host function's result, if that is negative.
//
//go:noinline
func pathError(op, path string, result int) error {
	if result >= 0 {
		return nil
	}
	return &PathError{Op: op, Path: path, Err: cause(result)}
}

type LinkError struct {
	Op  string
	Old string
	New string
	Err error
}

func (e *LinkError) Error() string { return e.Op + " " + e.Old + " " + e.New + ": " + e.Err.Error() }
func (e *LinkError) Unwrap() error { return e.Err }

func linkError(op, oldName, newName string, result int) error {
	if result >= 0 {
		return nil
	}
	return &LinkError{op, oldName, newName, cause(result)}
}

type SyscallError struct {
	Syscall string
	Err     error
}

func (e *SyscallError) Error() string { return e.Syscall + ": " + e.Err.Error() }
func (e *SyscallError) Unwrap() error { return e.Err }

func (e *SyscallError) Timeout() bool { return isTimeout(e.Err) }

func NewSyscallError(syscall string, err error) error {
	if err == nil {
		return nil
	}
	return &SyscallError{syscall, err}
}

func IsExist(err error) bool      { return isKind(err, ErrExist) }
func IsNotExist(err error) bool   { return isKind(err, ErrNotExist) }
func IsPermission(err error) bool { return isKind(err, ErrPermission) }
func IsTimeout(err error) bool    { return isTimeout(unwrapped(err)) }

// unwrapped looks only through this package's own wrappers.
func unwrapped(err error) error {
	switch err.(type) {
	case *PathError, *LinkError, *SyscallError:
		return errors.Unwrap(err)
	}
	return err
}

func isKind(err, kind error) bool {
	number, ok := unwrapped(err).(syscall.Errno)
	return unwrapped(err) == kind || ok && number.Is(kind)
}

func isTimeout(err error) bool {
	timeout, ok := err.(interface{ Timeout() bool })
	return ok && timeout.Timeout()
}
