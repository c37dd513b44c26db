// The compiler_*.go files hold what compiled code calls. This one has strings and slices.

package runtime

import (
	"internal/abi"
	"unicode/utf8"
	"unsafe"
)

// growSlice moves a slice to an array that has room for wanted elements of the given layout and size.
func growSlice(old unsafe.Pointer, length, capacity, wanted, layout, size int) (unsafe.Pointer, int) {
	// Small numbers need no division.
	if uint(wanted|size) > 1<<23 && (wanted < 0 || size != 0 && wanted > 1<<46/size) {
		panic(plainError("runtime error: growslice: len out of range"))
	}
	return abi.Grow(old, length, capacity, wanted, layout, size)
}

// growPlainSlice is growSlice for elements with no pointers. A short array then needs no service.
//
//go:noinline
func growPlainSlice(old unsafe.Pointer, length, capacity, wanted, layout, size int) (unsafe.Pointer, int) {
	// Up to this size, every number of words is a size class.
	const short = 128
	if grown := max(2*capacity, wanted); uint(wanted) <= short && uint(grown*size-1) < short {
		bytes := (grown*size + 7) &^ 7
		if array := tryNewBytes(bytes); array != nil {
			moveData(array, old, length*size)
			return array, int(uint32(bytes) / uint32(size))
		}
	}
	return growSlice(old, length, capacity, wanted, layout, size)
}

//go:gort op try_new_bytes
func tryNewBytes(bytes int) unsafe.Pointer

//go:gort op move_data
func moveData(to, from unsafe.Pointer, bytes int)

// linkTable sets the pointers in a copy of a long literal that lead to its own parts.
//
//go:noinline
func linkTable(table unsafe.Pointer, offsets []struct{ pointer, target int }) {
	for _, offset := range offsets {
		*(*unsafe.Pointer)(unsafe.Add(table, offset.pointer)) = unsafe.Add(table, offset.target)
	}
}

func checkUnsafeLength(data unsafe.Pointer, length, most, size int, isString bool) {
	wraps := data != nil && uintptr(length*size) > -uintptr(data)
	if outOfRange := uint(length) > uint(most) || wraps; outOfRange || data == nil && length != 0 {
		failUnsafeLength(outOfRange, isString)
	}
}

//go:noinline
func failUnsafeLength(outOfRange, isString bool) {
	function, cause := "unsafe.Slice", ": ptr is nil and len is not zero"
	if isString {
		function = "unsafe.String"
	}
	if outOfRange {
		cause = ": len out of range"
	}
	panic(plainError("runtime error: " + function + cause))
}

// frozen makes a string of bytes that nothing will change again.
func frozen(bytes []byte) string { return *(*string)(unsafe.Pointer(&bytes)) }

func concat(a, b string) string {
	if len(a) == 0 {
		return b
	} else if len(b) == 0 {
		return a
	}
	both := make([]byte, len(a)+len(b))
	copy(both, a)
	copy(both[len(a):], b)
	return frozen(both)
}

func concatAll(parts []string) string {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	all, at := make([]byte, length), 0
	for _, part := range parts {
		at += copy(all[at:], part)
	}
	return frozen(all)
}

func stringOfBytes(bytes []byte) string {
	own := make([]byte, len(bytes))
	copy(own, bytes)
	return frozen(own)
}

func bytesOfString(text string) []byte {
	bytes := make([]byte, len(text))
	copy(bytes, text)
	return bytes
}

func stringOfRune(code int64) string {
	if code != int64(rune(code)) {
		code = utf8.RuneError
	}
	return frozen(utf8.AppendRune(nil, rune(code)))
}

func stringOfRunes(runes []rune) string {
	bytes := make([]byte, 0, len(runes))
	for _, r := range runes {
		bytes = utf8.AppendRune(bytes, r)
	}
	return frozen(bytes)
}

func runesOfString(text string) []rune {
	runes := make([]rune, 0, utf8.RuneCountInString(text))
	for _, r := range text {
		runes = append(runes, r)
	}
	return runes
}

// nextRune decodes the rune at an index of a string, and gives the index after it.
func nextRune(text string, at int) (rune, int) {
	if first := text[at]; first < utf8.RuneSelf {
		return rune(first), at + 1
	}
	return nextWideRune(text, at)
}

//go:noinline
func nextWideRune(text string, at int) (rune, int) {
	r, size := utf8.DecodeRuneInString(text[at:])
	return r, at + size
}
