package runtime

import (
	"internal/abi"
	"unsafe"
)

type Cleanup struct{ id uint64 }

//go:gort op add_cleanup
func addCleanup(object unsafe.Pointer, cleanup func()) uint64

//go:gort op cancel_cleanup
func cancelCleanup(id uint64)

func AddCleanup[T, S any](ptr *T, cleanup func(S), arg S) Cleanup {
	if ptr == nil {
		panic("runtime.AddCleanup: ptr is nil")
	}
	if kind := abi.TypeFor[S]().Kind; kind == abi.Pointer || kind == abi.UnsafePointer {
		if *(*unsafe.Pointer)(unsafe.Pointer(&arg)) == unsafe.Pointer(ptr) {
			panic("runtime.AddCleanup: ptr is equal to arg, cleanup will never run")
		}
	}
	return Cleanup{addCleanup(unsafe.Pointer(ptr), func() { cleanup(arg) })}
}

func (c Cleanup) Stop() {
	if c.id != 0 {
		cancelCleanup(c.id)
	}
}
