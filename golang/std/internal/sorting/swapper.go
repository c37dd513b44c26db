package sorting

import (
	"internal/abi"
	"unsafe"
)

type (
	two   struct{ a, b uint64 }
	three struct{ a, b, c uint64 }
)

// Swapper returns the length of a slice of any type, and a function that swaps its elements. Each is
// written whole: a goroutine that got its turn half-way could see a torn slice or interface.
func Swapper(slice any) (length int, swap func(i, j int)) {
	parts := abi.Unpack(slice)
	if slice == nil || parts.Type.Kind != abi.Slice {
		panic("reflect: call of Swapper on a value that is not a slice")
	}
	element := parts.Type.Elem
	switch element.Size {
	case 4:
		return swapperOf[uint32](parts.Data)
	case 8:
		return swapperOf[uint64](parts.Data)
	case 16:
		return swapperOf[two](parts.Data)
	case 24:
		return swapperOf[three](parts.Data)
	}
	first, size, spare := *(*unsafe.Pointer)(parts.Data), element.Size, element.New(1)
	count := len(*(*[]byte)(parts.Data))
	return count, func(i, j int) {
		if uint(i) >= uint(count) || uint(j) >= uint(count) {
			panic("reflect: slice index out of range")
		}
		a, b := unsafe.Add(first, uintptr(i)*size), unsafe.Add(first, uintptr(j)*size)
		abi.Move(spare, a, size)
		abi.Move(a, b, size)
		abi.Move(b, spare, size)
	}
}

// swapperOf takes the elements for numbers. They may hold pointers, which is safe because the
// collector stops the world, and cannot do so between a load and the store that follows.
func swapperOf[Bits any](header unsafe.Pointer) (int, func(i, j int)) {
	elements := *(*[]Bits)(header)
	return len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] }
}
