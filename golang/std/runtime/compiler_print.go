package runtime

import (
	"internal/abi"
	"unsafe"
)

//go:gort host print
func printText(text string)

// printFloat writes the shortest text of x as a float of that many bits, and returns its length.
//
//go:gort host print_float
func printFloat(buffer *[32]byte, x float64, bits int) int

// printValue is the built-in print, for one operand.
func printValue(value abi.Interface, wasInterface, afterSpace bool) {
	var text []byte
	if afterSpace {
		text = append(text, ' ')
	}
	if wasInterface {
		text = appendAddress(append(text, '('), unsafe.Pointer(value.Type))
		text = append(appendAddress(append(text, ','), value.Data), ')')
	} else {
		text = appendValue(text, value)
	}
	printText(frozen(text))
}

func printNewline() { printText("\n") }

func appendValue(text []byte, value abi.Interface) []byte {
	switch kind, data, size := value.Type.Kind, value.Data, int(value.Type.Size); {
	case kind == abi.Bool && *(*bool)(data):
		return append(text, "true"...)
	case kind == abi.Bool:
		return append(text, "false"...)
	case kind <= abi.Uintptr:
		var bits uint64
		abi.Move(unsafe.Pointer(&bits), data, uintptr(size))
		if spare := 64 - 8*size; kind <= abi.Int64 {
			return appendInteger(text, int64(bits)<<spare>>spare)
		}
		return appendDigits(text, bits, 10)
	case kind <= abi.Float64:
		return appendFloat(text, data, size)
	case kind <= abi.Complex128:
		text = appendFloat(append(text, '('), data, size/2)
		imaginary := appendFloat(nil, unsafe.Add(data, size/2), size/2)
		if imaginary[0] != '-' && imaginary[0] != '+' {
			text = append(text, '+')
		}
		return append(append(text, imaginary...), "i)"...)
	case kind == abi.String:
		return append(text, *(*string)(data)...)
	case kind == abi.Slice:
		slice := *(*[]byte)(data)
		text = appendInteger(append(appendInteger(append(text, '['), int64(len(slice))), '/'), int64(cap(slice)))
		return appendAddress(append(text, ']'), unsafe.Pointer(unsafe.SliceData(slice)))
	}
	return appendAddress(text, value.Data)
}

//go:noinline
func appendFloat(text []byte, data unsafe.Pointer, size int) []byte {
	var buffer [32]byte
	x := float64(*(*float32)(data))
	if size == 8 {
		x = *(*float64)(data)
	}
	return append(text, buffer[:printFloat(&buffer, x, 8*size)]...)
}

//go:noinline
func appendInteger(text []byte, n int64) []byte {
	if n < 0 {
		return appendDigits(append(text, '-'), -uint64(n), 10)
	}
	return appendDigits(text, uint64(n), 10)
}

//go:noinline
func appendAddress(text []byte, address unsafe.Pointer) []byte {
	return appendDigits(append(text, "0x"...), uint64(uintptr(address)), 16)
}

//go:noinline
func appendDigits(text []byte, n, base uint64) []byte {
	if n >= base {
		text = appendDigits(text, n/base, base)
	}
	return append(text, "0123456789abcdef"[n%base])
}
