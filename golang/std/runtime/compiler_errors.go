package runtime

import (
	"internal/abi"
	"unsafe"
)

// Error is the type of the panics that the runtime raises.
type Error interface {
	error
	// RuntimeError does nothing. It sets these errors apart from others.
	RuntimeError()
}

// A plainError is a runtime error that is only its message.
type plainError string

func (e plainError) Error() string { return string(e) }
func (plainError) RuntimeError()   {}

// A PanicNilError is what panic(nil) panics with.
type PanicNilError struct{ _ [0]*PanicNilError }

func (*PanicNilError) Error() string {
	return "panic called with nil argument (use GODEBUG=panicnil=1 to allow it)"
}
func (*PanicNilError) RuntimeError() {}

func panicNil() { panic(new(PanicNilError)) }

// A TypeAssertionError tells why a type assertion failed.
type TypeAssertionError struct{ declared, held, wanted *abi.Type }

func (*TypeAssertionError) RuntimeError() {}

func (e *TypeAssertionError) Error() string {
	const prefix = "interface conversion: "
	isInterface := e.wanted.Kind == abi.InterfaceKind
	switch {
	case e.held == nil && isInterface:
		return prefix + "interface is nil, not " + e.wanted.String
	case e.held == nil:
		return prefix + e.declared.String + " is nil, not " + e.wanted.String
	case isInterface:
		return prefix + e.held.String + " is not " + e.wanted.String + ": missing method " + e.held.Missing(e.wanted).Name
	}
	message := prefix + e.declared.String + " is " + e.held.String + ", not " + e.wanted.String
	if e.held.String != e.wanted.String {
		return message
	} else if e.held.PkgPath != e.wanted.PkgPath {
		return message + " (types from different packages)"
	}
	return message + " (types from different scopes)"
}

func failAssertion(declared, held, wanted *abi.Type) {
	panic(&TypeAssertionError{declared, held, wanted})
}

func failNilReceiver(t *abi.Type, method string) {
	panic(plainError("value method " + t.String + "." + method + " called using nil *" + t.Name + " pointer"))
}

func hasMethod(t *abi.Type, slot int) bool { return t.HasSlot(slot) }

// A fault is a panic that the Rust side raised. Its own message follows it in memory.
type fault struct{ code, x, y, messageLen int }

// The codes of the runtime's faults, and the first of the compiler's checks.
const (
	faultNil = iota + 1
	faultIndex
	faultDivide
	faultNilMap       = 10
	faultUnhashable   = 11
	faultIncomparable = 12
	firstCheck        = 256

	makeChan, indexCheck = 11, 12
	unsigned             = 64 // added to the code of a check whose x has no sign
)

// checks has the message of each of the compiler's checks, where x and y stand for its operands. In
// those of slice bounds, a negative x makes the rest after the bracket beside the point.
var checks = [...]string{
	"slice bounds out of range [:%x] with length %y",
	"slice bounds out of range [:%x] with capacity %y",
	"slice bounds out of range [%x:%y]",
	"slice bounds out of range [::%x] with length %y",
	"slice bounds out of range [::%x] with capacity %y",
	"slice bounds out of range [:%x:%y]",
	"slice bounds out of range [%x:%y:]",
	"cannot convert slice with length %y to array or pointer to array with length %x",
	"negative shift amount",
	"makeslice: len out of range",
	"makeslice: cap out of range",
	makeChan:   "",
	indexCheck: "index out of range [%x] with length %y",
}

func (*fault) RuntimeError() {}

func (f *fault) Error() string {
	const prefix = "runtime error: "
	switch f.code {
	case faultNil:
		return prefix + "invalid memory address or nil pointer dereference"
	case faultIndex:
		return f.fill(checks[indexCheck])
	case faultDivide:
		return prefix + "integer divide by zero"
	case faultNilMap:
		return "assignment to entry in nil map"
	case faultUnhashable:
		return prefix + "hash of unhashable type " + (*(**abi.Type)(unsafe.Pointer(&f.x))).String
	case faultIncomparable:
		return prefix + "comparing uncomparable type " + (*(**abi.Type)(unsafe.Pointer(&f.x))).String
	case firstCheck + makeChan:
		return "makechan: size out of range"
	}
	if f.code >= firstCheck {
		return f.fill(checks[(f.code-firstCheck)%unsigned])
	} else if f.messageLen == 0 {
		return ""
	}
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(f), unsafe.Sizeof(*f))), f.messageLen)
}

func (f *fault) fill(template string) string {
	text, isNegative := []byte("runtime error: "), f.x < 0 && f.code < firstCheck+unsigned
	for i := 0; i < len(template); i++ {
		if template[i] != '%' {
			if text = append(text, template[i]); template[i] == ']' && isNegative {
				break
			}
		} else if i++; template[i] == 'x' && isNegative {
			text = appendInteger(text, int64(f.x))
		} else if template[i] == 'x' {
			text = appendDigits(text, uint64(f.x), 10)
		} else if !isNegative {
			text = appendInteger(text, int64(f.y))
		}
	}
	return frozen(text)
}

//go:gort op reword_panic
func rewordPanic(message string)

//go:gort op replaced_panic
func replacedPanic(value *any) bool

//go:gort op reword_replaced
func rewordReplaced(message string)

// explainPanic is called by the outermost frame of a goroutine that is unwinding.
func explainPanic(isMain bool) {
	value := recover()
	if value == nil {
		// It is a Goexit. That of main leaves the program to the other goroutines.
		if isMain {
			select {}
		}
		return
	}
	rewordPanic(indent(describePanic(value)))
	for replacedPanic(&value) {
		rewordReplaced(indent(describePanic(value)))
	}
}

//go:noinline
func indent(message string) string {
	var text []byte
	for _, c := range []byte(message) {
		if text = append(text, c); c == '\n' {
			text = append(text, '\t')
		}
	}
	return frozen(text)
}

//go:noinline
func describePanic(value any) string {
	switch value := value.(type) {
	case error:
		return value.Error()
	case interface{ String() string }:
		return value.String()
	}
	switch parts := abi.Unpack(value); {
	case parts.Type.Kind > abi.Complex128 && parts.Type.Kind != abi.String:
		return "(" + parts.Type.String + ") " + frozen(appendAddress(nil, parts.Data))
	case parts.Type.PkgPath == "":
		return frozen(appendValue(nil, parts))
	case parts.Type.Kind == abi.String:
		return parts.Type.String + `("` + *(*string)(parts.Data) + `")`
	default:
		return parts.Type.String + "(" + frozen(appendValue(nil, parts)) + ")"
	}
}
