// Package maphash hashes bytes and comparable values with a random seed, for hash tables.
//
// Bytes are taken in blocks, and the hash of each is the seed of the next. So it does not matter in
// what pieces they are written.
package maphash

import (
	"hash"
	"internal/abi"
	"internal/text"
	"math/bits"
	"unsafe"
)

const blockSize = 128

// A Seed is never zero.
type Seed struct{ word uint64 }

//go:gort host random_word
func random() uint64

func MakeSeed() Seed { return Seed{random() | 1} }

func (s Seed) checked() uint64 {
	if s.word == 0 {
		panic("maphash: use of uninitialized Seed")
	}
	return s.word
}

// Digits of the fractions of pi and e.
const pi, e = 0x243f6a8885a308d3, 0xb7e151628aed2a6b

// fold lets every bit of both words reach every bit of the result.
func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func load[T any](s string, at int) T {
	return *(*T)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))
}

// absorb hashes up to a block. The loads at its end may overlap, which the length tells apart.
func absorb(state uint64, s string) uint64 {
	var a, b uint64
	key, n := bits.RotateLeft64(state, 29)^pi, len(s)
	switch {
	case n == 0:
		return state
	case n < 4:
		a = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	case n < 8:
		a, b = uint64(load[uint32](s, 0)), uint64(load[uint32](s, n-4))
	default:
		for i := 0; i < n-16; i += 16 {
			state = fold(load[uint64](s, i)^key, load[uint64](s, i+8)^state)
		}
		a, b = load[uint64](s, max(n-16, 0)), load[uint64](s, n-8)
	}
	return fold(fold(a^key, b^state), e+2*uint64(n))
}

func Bytes(seed Seed, b []byte) uint64 { return String(seed, text.View(b)) }

func String(seed Seed, s string) uint64 {
	state := seed.checked()
	for ; len(s) > blockSize; s = s[blockSize:] {
		state = absorb(state, s[:blockSize])
	}
	return absorb(state, s)
}

//go:gort op hash_value
func hashValue(comparer, value unsafe.Pointer, seed uint64) uint64

func Comparable[T comparable](seed Seed, v T) uint64 {
	// The usual keys are quicker to hash here than in the runtime, which knows them all.
	switch t := abi.TypeFor[T](); {
	case t.Kind == abi.String:
		return String(seed, *(*string)(unsafe.Pointer(&v)))
	case t.Kind <= abi.Uintptr:
		return String(seed, unsafe.String((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
	default:
		return fold(hashValue(t.Comparer, unsafe.Pointer(&v), seed.checked())^pi, e)
	}
}

func WriteComparable[T comparable](h *Hash, x T) {
	h.state, h.held = Comparable(Seed{h.Sum64() | 1}, x), 0
}

type Hash struct {
	_     [0]func()
	seed  Seed
	state uint64
	held  int
	block [blockSize]byte
}

func (h *Hash) Size() int      { return 8 }
func (h *Hash) BlockSize() int { return blockSize }
func (h *Hash) Reset()         { h.SetSeed(h.Seed()) }

func (h *Hash) SetSeed(seed Seed) { h.seed, h.state, h.held = seed, seed.checked(), 0 }

func (h *Hash) Seed() Seed {
	if h.seed.word == 0 {
		h.SetSeed(MakeSeed())
	}
	return h.seed
}

func (h *Hash) Write(b []byte) (int, error) { return h.WriteString(text.View(b)) }

func (h *Hash) WriteString(s string) (int, error) {
	h.Seed()
	taken := copy(h.block[h.held:], s)
	if h.held += taken; taken < len(s) {
		rest := s[taken:]
		for h.state = h.Sum64(); len(rest) > blockSize; rest = rest[blockSize:] {
			h.state = absorb(h.state, rest[:blockSize])
		}
		h.held = copy(h.block[:], rest)
	}
	return len(s), nil
}

func (h *Hash) WriteByte(b byte) error {
	if h.Seed(); h.held == blockSize {
		h.state, h.held = h.Sum64(), 0
	}
	h.block[h.held] = b
	h.held++
	return nil
}

func (h *Hash) Sum64() uint64 {
	h.Seed()
	return absorb(h.state, text.View(h.block[:h.held]))
}

func (h *Hash) Sum(b []byte) []byte {
	for sum, i := h.Sum64(), 0; i < 64; i += 8 {
		b = append(b, byte(sum>>i))
	}
	return b
}

func (h *Hash) Clone() (hash.Cloner, error) {
	h.Seed()
	clone := *h
	return &clone, nil
}
