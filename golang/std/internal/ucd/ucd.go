// Package ucd asks the host about characters. It is the part of package unicode that has no tables.
package ucd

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

// Is reports whether r is in any category of the class.
//
//go:gort host unicode_is
func Is(r rune, class Class) bool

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
