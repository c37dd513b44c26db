package sorting

import (
	"internal/abi"
	"unsafe"
)

// Swapper returns the length of a slice of any type, and a function that swaps its elements.
func Swapper(slice any) (length int, swap func(i, j int)) {
	parts := abi.Unpack(slice)
	if slice == nil || parts.Type.Kind != abi.Slice {
		panic("reflect: call of Swapper on a value that is not a slice")
	}
	switch element := parts.Type.Elem; element.Align {
	case 8:
		return swapperOf[uint64](parts.Data, element.Size)
	case 4:
		return swapperOf[uint32](parts.Data, element.Size)
	default:
		return swapperOf[uint8](parts.Data, element.Size)
	}
}

// swapperOf exchanges elements a unit at a time. A unit may be a pointer, which is safe because the
// collector stops the world, and cannot do so between a load and the store that follows.
func swapperOf[Unit any](header unsafe.Pointer, size uintptr) (int, func(i, j int)) {
	elements := *(*[]Unit)(header)
	length, each := len(elements), int(size/unsafe.Sizeof(elements[0]))
	units := unsafe.Slice(unsafe.SliceData(elements), length*each)
	if each == 1 {
		return length, func(i, j int) { units[i], units[j] = units[j], units[i] }
	}
	return length, func(i, j int) {
		for k := range each {
			units[i*each+k], units[j*each+k] = units[j*each+k], units[i*each+k]
		}
	}
}
