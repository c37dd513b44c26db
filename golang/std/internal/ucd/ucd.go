// Package ucd asks the host about characters. It is the part of package unicode that has no tables.
package ucd

import (
	"sync/atomic"
	"unsafe"
)

// A Class is a set of general categories.
type Class uint32

const (
	Upper Class = 1 << iota
	Lower
	Title
	Letter
	Mark
	Digit
	Number
	Punct
	Symbol
	Separator // Zs

	Visible = Letter | Mark | Number | Punct | Symbol
)

// Facts are what is known of one rune. The other cases are given as distances from it.
type Facts struct {
	Class                     Class
	Upper, Lower, Title, Fold rune
}

// A page is the facts of a run of runes. Pages come from the host when they are first needed.
type page [256]Facts

const pageCount = 0x110000 / len(page{})

var (
	pages atomic.Pointer[[pageCount]atomic.Pointer[page]]
	none  Facts
)

//go:gort host unicode_facts
func readFacts(words []int32, first rune)

// Of returns the facts of r.
func Of(r rune) *Facts {
	if number, all := uint32(r)>>8, pages.Load(); all != nil && number < uint32(pageCount) {
		if found := all[number].Load(); found != nil {
			return &found[uint8(r)]
		}
	}
	return load(r)
}

//go:noinline
func load(r rune) *Facts {
	if uint32(r)>>8 >= uint32(pageCount) {
		return &none
	}
	if pages.Load() == nil {
		pages.CompareAndSwap(nil, new([pageCount]atomic.Pointer[page]))
	}
	loaded := new(page)
	readFacts((*[unsafe.Sizeof(*loaded) / 4]int32)(unsafe.Pointer(loaded))[:], r&^0xff)
	pages.Load()[r>>8].Store(loaded)
	return &loaded[uint8(r)]
}

// Is reports whether r is in any category of the class.
func Is(r rune, class Class) bool { return Of(r).Class&class != 0 }

// IsPrint reports whether r is visible or the ASCII space.
func IsPrint(r rune) bool {
	if uint32(r) < 0x100 {
		return ' ' <= r && r < 0x7f || 0xa0 < r && r != 0xad
	}
	return Is(r, Visible)
}

// IsGraphic reports whether r is visible or any space.
func IsGraphic(r rune) bool { return IsPrint(r) || r >= 0xa0 && Is(r, Separator) }

// IsSpace reports whether r has the White_Space property.
func IsSpace(r rune) bool {
	if r < 0x80 {
		return r == ' ' || '\t' <= r && r <= '\r'
	}
	switch r {
	case 0x85, 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000:
		return true
	}
	return 0x2000 <= r && r <= 0x200a
}
