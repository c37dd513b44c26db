// Package bits counts and moves the bits of unsigned integers.
package bits

const UintSize = 64

//go:gort op leading_zeros
func leadingZeros(x uint64) int

func LeadingZeros(x uint) int     { return leadingZeros(uint64(x)) }
func LeadingZeros8(x uint8) int   { return leadingZeros(uint64(x)) - 56 }
func LeadingZeros16(x uint16) int { return leadingZeros(uint64(x)) - 48 }
func LeadingZeros32(x uint32) int { return leadingZeros(uint64(x)) - 32 }
func LeadingZeros64(x uint64) int { return leadingZeros(x) }

//go:gort op trailing_zeros
func trailingZeros(x uint64) int

func TrailingZeros(x uint) int     { return trailingZeros(uint64(x)) }
func TrailingZeros8(x uint8) int   { return trailingZeros(uint64(x) | 1<<8) }
func TrailingZeros16(x uint16) int { return trailingZeros(uint64(x) | 1<<16) }
func TrailingZeros32(x uint32) int { return trailingZeros(uint64(x) | 1<<32) }
func TrailingZeros64(x uint64) int { return trailingZeros(x) }

//go:gort op count_ones
func onesCount(x uint64) int

func OnesCount(x uint) int     { return onesCount(uint64(x)) }
func OnesCount8(x uint8) int   { return onesCount(uint64(x)) }
func OnesCount16(x uint16) int { return onesCount(uint64(x)) }
func OnesCount32(x uint32) int { return onesCount(uint64(x)) }
func OnesCount64(x uint64) int { return onesCount(x) }

func Len(x uint) int     { return 64 - leadingZeros(uint64(x)) }
func Len8(x uint8) int   { return 64 - leadingZeros(uint64(x)) }
func Len16(x uint16) int { return 64 - leadingZeros(uint64(x)) }
func Len32(x uint32) int { return 64 - leadingZeros(uint64(x)) }
func Len64(x uint64) int { return 64 - leadingZeros(x) }

func RotateLeft(x uint, k int) uint { return uint(RotateLeft64(uint64(x), k)) }

//go:gort op rotate_left
func RotateLeft8(x uint8, k int) uint8

//go:gort op rotate_left
func RotateLeft16(x uint16, k int) uint16

//go:gort op rotate_left
func RotateLeft32(x uint32, k int) uint32

//go:gort op rotate_left
func RotateLeft64(x uint64, k int) uint64

func ReverseBytes(x uint) uint { return uint(ReverseBytes64(uint64(x))) }

//go:gort op swap_bytes
func ReverseBytes16(x uint16) uint16

//go:gort op swap_bytes
func ReverseBytes32(x uint32) uint32

//go:gort op swap_bytes
func ReverseBytes64(x uint64) uint64

func Reverse(x uint) uint       { return uint(Reverse64(uint64(x))) }
func Reverse8(x uint8) uint8    { return uint8(Reverse64(uint64(x)) >> 56) }
func Reverse16(x uint16) uint16 { return uint16(Reverse64(uint64(x)) >> 48) }
func Reverse32(x uint32) uint32 { return uint32(Reverse64(uint64(x)) >> 32) }

func Reverse64(x uint64) uint64 {
	const singles, pairs, nibbles = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	x = x&singles<<1 | x>>1&singles
	x = x&pairs<<2 | x>>2&pairs
	return ReverseBytes64(x&nibbles<<4 | x>>4&nibbles)
}
