// Package errors makes errors, and looks into the trees that wrapping makes of them.
package errors

import (
	"internal/abi"
	"unsafe"
)

var ErrUnsupported error = &errorString{"unsupported operation"}

type errorString struct{ s string }

func (e *errorString) Error() string { return e.s }

func New(text string) error { return &errorString{text} }

type joinError struct{ errs []error }

func (e *joinError) Unwrap() []error { return e.errs }

func (e *joinError) Error() string {
	text := []byte(e.errs[0].Error())
	for _, err := range e.errs[1:] {
		text = append(append(text, '\n'), err.Error()...)
	}
	return string(text)
}

func Join(errs ...error) error {
	var kept []error
	for _, err := range errs {
		if err != nil {
			kept = append(kept, err)
		}
	}
	if kept == nil {
		return nil
	}
	return &joinError{kept[:len(kept):len(kept)]}
}

func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

// search reports whether anything in the tree of err matches, trying it depth first.
func search(err error, matches func(error) bool) bool {
	for ; err != nil; err = Unwrap(err) {
		if matches(err) {
			return true
		}
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, err := range joined.Unwrap() {
				if search(err, matches) {
					return true
				}
			}
		}
	}
	return false
}

func Is(err, target error) bool {
	if err == nil || target == nil {
		return err == target
	}
	comparable := abi.Unpack(target).Type.Comparable
	return search(err, func(err error) bool {
		if comparable && err == target {
			return true
		}
		own, ok := err.(interface{ Is(error) bool })
		return ok && own.Is(target)
	})
}

func As(err error, target any) bool {
	if err == nil {
		return false
	}
	place := abi.Unpack(target)
	if target == nil {
		panic("errors: target cannot be nil")
	}
	if place.Type.Kind != abi.Pointer || place.Data == nil {
		panic("errors: target must be a non-nil pointer")
	}
	wanted := place.Type.Elem
	if wanted.Kind != abi.InterfaceKind && wanted.Missing(abi.TypeFor[error]()) != nil {
		panic("errors: *target must be interface or implement error")
	}
	return search(err, func(err error) bool {
		switch found := abi.Unpack(err); {
		case wanted.Kind == abi.InterfaceKind && found.Type.Missing(wanted) == nil:
			*(*abi.Interface)(place.Data) = found
		case found.Type != wanted:
			own, ok := err.(interface{ As(any) bool })
			return ok && own.As(target)
		case wanted.Direct:
			*(*unsafe.Pointer)(place.Data) = found.Data
		default:
			abi.Move(place.Data, found.Data, wanted.Size)
		}
		return true
	})
}

func AsType[E error](err error) (E, bool) {
	var target E
	if search(err, func(err error) bool {
		if found, ok := err.(E); ok {
			target = found
			return true
		}
		own, ok := err.(interface{ As(any) bool })
		return ok && own.As(&target)
	}) {
		return target, true
	}
	var zero E
	return zero, false
}
