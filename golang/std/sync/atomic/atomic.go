// Package atomic has sequentially consistent operations on words.
package atomic

import "unsafe"

//go:gort op atomic_load
func LoadInt32(addr *int32) (val int32)

//go:gort op atomic_swap
func SwapInt32(addr *int32, new int32) (old int32)

//go:gort op compare_swap
func compareSwapInt32(addr *int32, old, new int32) int32

//go:gort op atomic_and
func AndInt32(addr *int32, mask int32) (old int32)

//go:gort op atomic_or
func OrInt32(addr *int32, mask int32) (old int32)

//go:gort op atomic_add
func fetchAddInt32(addr *int32, delta int32) int32

func AddInt32(addr *int32, delta int32) (new int32) { return fetchAddInt32(addr, delta) + delta }

func StoreInt32(addr *int32, val int32) { SwapInt32(addr, val) }

func CompareAndSwapInt32(addr *int32, old, new int32) (swapped bool) {
	return compareSwapInt32(addr, old, new) == old
}

//go:gort op atomic_load
func LoadInt64(addr *int64) (val int64)

//go:gort op atomic_swap
func SwapInt64(addr *int64, new int64) (old int64)

//go:gort op compare_swap
func compareSwapInt64(addr *int64, old, new int64) int64

//go:gort op atomic_and
func AndInt64(addr *int64, mask int64) (old int64)

//go:gort op atomic_or
func OrInt64(addr *int64, mask int64) (old int64)

//go:gort op atomic_add
func fetchAddInt64(addr *int64, delta int64) int64

func AddInt64(addr *int64, delta int64) (new int64) { return fetchAddInt64(addr, delta) + delta }

func StoreInt64(addr *int64, val int64) { SwapInt64(addr, val) }

func CompareAndSwapInt64(addr *int64, old, new int64) (swapped bool) {
	return compareSwapInt64(addr, old, new) == old
}

//go:gort op atomic_load
func LoadUint32(addr *uint32) (val uint32)

//go:gort op atomic_swap
func SwapUint32(addr *uint32, new uint32) (old uint32)

//go:gort op compare_swap
func compareSwapUint32(addr *uint32, old, new uint32) uint32

//go:gort op atomic_and
func AndUint32(addr *uint32, mask uint32) (old uint32)

//go:gort op atomic_or
func OrUint32(addr *uint32, mask uint32) (old uint32)

//go:gort op atomic_add
func fetchAddUint32(addr *uint32, delta uint32) uint32

func AddUint32(addr *uint32, delta uint32) (new uint32) { return fetchAddUint32(addr, delta) + delta }

func StoreUint32(addr *uint32, val uint32) { SwapUint32(addr, val) }

func CompareAndSwapUint32(addr *uint32, old, new uint32) (swapped bool) {
	return compareSwapUint32(addr, old, new) == old
}

//go:gort op atomic_load
func LoadUint64(addr *uint64) (val uint64)

//go:gort op atomic_swap
func SwapUint64(addr *uint64, new uint64) (old uint64)

//go:gort op compare_swap
func compareSwapUint64(addr *uint64, old, new uint64) uint64

//go:gort op atomic_and
func AndUint64(addr *uint64, mask uint64) (old uint64)

//go:gort op atomic_or
func OrUint64(addr *uint64, mask uint64) (old uint64)

//go:gort op atomic_add
func fetchAddUint64(addr *uint64, delta uint64) uint64

func AddUint64(addr *uint64, delta uint64) (new uint64) { return fetchAddUint64(addr, delta) + delta }

func StoreUint64(addr *uint64, val uint64) { SwapUint64(addr, val) }

func CompareAndSwapUint64(addr *uint64, old, new uint64) (swapped bool) {
	return compareSwapUint64(addr, old, new) == old
}

//go:gort op atomic_load
func LoadUintptr(addr *uintptr) (val uintptr)

//go:gort op atomic_swap
func SwapUintptr(addr *uintptr, new uintptr) (old uintptr)

//go:gort op compare_swap
func compareSwapUintptr(addr *uintptr, old, new uintptr) uintptr

//go:gort op atomic_and
func AndUintptr(addr *uintptr, mask uintptr) (old uintptr)

//go:gort op atomic_or
func OrUintptr(addr *uintptr, mask uintptr) (old uintptr)

//go:gort op atomic_add
func fetchAddUintptr(addr *uintptr, delta uintptr) uintptr

func AddUintptr(addr *uintptr, delta uintptr) (new uintptr) {
	return fetchAddUintptr(addr, delta) + delta
}

func StoreUintptr(addr *uintptr, val uintptr) { SwapUintptr(addr, val) }

func CompareAndSwapUintptr(addr *uintptr, old, new uintptr) (swapped bool) {
	return compareSwapUintptr(addr, old, new) == old
}

//go:gort op atomic_load
func LoadPointer(addr *unsafe.Pointer) (val unsafe.Pointer)

//go:gort op atomic_swap
func SwapPointer(addr *unsafe.Pointer, new unsafe.Pointer) (old unsafe.Pointer)

//go:gort op compare_swap
func compareSwapPointer(addr *unsafe.Pointer, old, new unsafe.Pointer) unsafe.Pointer

func StorePointer(addr *unsafe.Pointer, val unsafe.Pointer) { SwapPointer(addr, val) }

func CompareAndSwapPointer(addr *unsafe.Pointer, old, new unsafe.Pointer) (swapped bool) {
	return compareSwapPointer(addr, old, new) == old
}
