package constanttime

import "unsafe"

// A bool is stored as 0 or 1, so this has no branch.
func boolToUint8(b bool) uint8 { return *(*uint8)(unsafe.Pointer(&b)) }
