// Package bridge carries calls and values between an embedded instance and its host.
//
// A value crosses as words, which a [plan] that the host has checked against the value's type lays
// out. Only this side touches Go's memory, and it goes by the type, so no words can do harm. What
// cannot be words, such as a handle, is attached to the message and named by its index.
package bridge

import (
	"internal/abi"
	"unsafe"
)

// An exchange is the host's record of one call, with a message in each direction.
type exchange uintptr

// A plan says how one value crosses. Its parts follow it in the host's memory.
type plan struct{ how, count int32 }

type part struct{ field, distance int32 }

const (
	asNumber   = iota // a word
	asBytes           // a length, and the memory of a string or of a slice of numbers
	asSequence        // a length, and each element
	asMap             // a length, and each key and value
	asStruct          // the fields that the parts name
	asOptional        // whether it is not nil, and then the value
	asPointee         // what it points to
	asHandle          // an attachment; a function's parts are its parameters and results
	asError           // a message and a handle
	asFailure         // a last result: whether it failed, and then an error in place of the others
	asObject          // an attachment, which a pointer to a struct of one [Object] stands for
	asContext         // nothing: it is the call's own
	asNothing
)

func (p *plan) entry(i int) *part { return (*part)(unsafe.Add(unsafe.Pointer(p), 8+8*i)) }

func (p *plan) part(i int) *plan {
	return (*plan)(unsafe.Add(unsafe.Pointer(p), int(p.entry(i).distance)))
}

// isFunction reports whether it is the plan of a function of type t, and not of a bare handle.
func (p *plan) isFunction(t *abi.Type) bool {
	return t.Kind == abi.Func && int(p.count) == len(t.In)+len(t.Out)
}

// failure returns the plan of a function's last result, if that tells whether it failed.
func (p *plan) failure() *plan {
	if p.count > 0 {
		if last := p.part(int(p.count) - 1); last.how == asFailure {
			return last
		}
	}
	return nil
}

// A refusal is the panic of a value that cannot cross.
type refusal string

func (r refusal) Error() string { return string(r) }

// newPlace returns a zero value.
func newPlace(t *abi.Type) unsafe.Pointer {
	if t.Kind <= abi.Float64 {
		return unsafe.Pointer(new(uint64))
	}
	return t.New(1)
}

func word(place unsafe.Pointer) *unsafe.Pointer { return (*unsafe.Pointer)(place) }

type slice struct {
	data     unsafe.Pointer
	len, cap int
}

// pack returns a copy of the value in a place.
func pack(t *abi.Type, place unsafe.Pointer) any {
	switch {
	case t.Kind == abi.InterfaceKind:
		return *(*any)(place)
	case t.Direct:
		return abi.Pack(abi.Interface{Type: t, Data: *word(place)})
	}
	data := t.New(1)
	abi.Move(data, place, t.Size)
	return abi.Pack(abi.Interface{Type: t, Data: data})
}

// assign puts a handle's value in a place of type t.
func assign(t *abi.Type, place unsafe.Pointer, value any) {
	switch parts := abi.Unpack(value); {
	case parts.Type == nil:
		if t.Kind < abi.Chan || t.Kind > abi.Slice {
			panic(refusal("cannot use a handle to nil as " + t.String))
		}
	case t.Kind == abi.InterfaceKind && parts.Type.Missing(t) == nil:
		*(*any)(place) = value
	case parts.Type == t && !t.Direct, parts.Type.Kind == abi.Pointer && parts.Type.Elem == t && parts.Data != nil:
		abi.Move(place, parts.Data, t.Size)
	case parts.Type == t || isAlike(parts.Type, t):
		*word(place) = parts.Data
	default:
		panic(refusal("cannot use a handle to " + parts.Type.String + " as " + t.String))
	}
}

// isAlike reports whether a function or a channel of one type can serve as one of another.
func isAlike(have, want *abi.Type) bool {
	switch {
	case have.Kind != want.Kind:
		return false
	case have.Kind == abi.Func:
		return areSame(have.In, want.In) && areSame(have.Out, want.Out)
	case have.Kind != abi.Chan || want.Dir&^have.Dir != 0:
		return false
	}
	// The host cannot tell int from int64, or a number or a string from a type defined as one.
	a, b := have.Elem, want.Elem
	areIntegers := min(a.Kind, b.Kind) >= abi.Int && max(a.Kind, b.Kind) <= abi.Uintptr
	return a == b || areIntegers && a.Size == b.Size || a.Kind == b.Kind && (a.Kind <= abi.Float64 || a.Kind == abi.String)
}

func areSame(a, b []*abi.Type) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return false
		}
	}
	return len(a) == len(b)
}
