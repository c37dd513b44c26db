// Package unicode classifies characters and changes their case.
package unicode

import "internal/ucd"

const (
	Version = "15.0.0"

	MaxRune         = '\U0010FFFF'
	ReplacementChar = '\uFFFD'
	MaxASCII        = '\u007F'
	MaxLatin1       = '\u00FF'
)

func within(r, first, last rune) bool { return uint32(r-first) <= uint32(last-first) }

func IsUpper(r rune) bool  { return within(r, 'A', 'Z') || r > MaxASCII && ucd.Is(r, ucd.Upper) }
func IsLower(r rune) bool  { return within(r, 'a', 'z') || r > MaxASCII && ucd.Is(r, ucd.Lower) }
func IsLetter(r rune) bool { return within(r|0x20, 'a', 'z') || r > MaxASCII && ucd.Is(r, ucd.Letter) }
func IsDigit(r rune) bool  { return within(r, '0', '9') || r > MaxLatin1 && ucd.Is(r, ucd.Digit) }
func IsNumber(r rune) bool { return within(r, '0', '9') || r > MaxASCII && ucd.Is(r, ucd.Number) }
func IsTitle(r rune) bool  { return r > MaxLatin1 && ucd.Is(r, ucd.Title) }
func IsMark(r rune) bool   { return r > MaxLatin1 && ucd.Is(r, ucd.Mark) }

func IsControl(r rune) bool { return within(r, 0, 0x1f) || within(r, 0x7f, 0x9f) }
func IsSpace(r rune) bool   { return ucd.IsSpace(r) }
func IsPrint(r rune) bool   { return ucd.IsPrint(r) }
func IsGraphic(r rune) bool { return ucd.IsGraphic(r) }

func IsSymbol(r rune) bool {
	switch r {
	case '$', '+', '<', '=', '>', '^', '`', '|', '~':
		return true
	}
	return r > MaxASCII && ucd.Is(r, ucd.Symbol)
}

func IsPunct(r rune) bool {
	if r > MaxASCII {
		return ucd.Is(r, ucd.Punct)
	}
	return within(r, '!', '~') && !IsLetter(r) && !IsDigit(r) && !IsSymbol(r)
}

type RangeTable struct {
	R16         []Range16
	R32         []Range32
	LatinOffset int
}

type Range16 struct{ Lo, Hi, Stride uint16 }

type Range32 struct{ Lo, Hi, Stride uint32 }

func (r Range16) widen() Range32 { return Range32{uint32(r.Lo), uint32(r.Hi), uint32(r.Stride)} }
func (r Range32) widen() Range32 { return r }

func search[Range interface{ widen() Range32 }](ranges []Range, r uint32) bool {
	for len(ranges) > 0 {
		switch middle := ranges[len(ranges)/2].widen(); {
		case r < middle.Lo:
			ranges = ranges[:len(ranges)/2]
		case r > middle.Hi:
			ranges = ranges[len(ranges)/2+1:]
		default:
			return middle.Stride == 1 || (r-middle.Lo)%middle.Stride == 0
		}
	}
	return false
}

func Is(rangeTab *RangeTable, r rune) bool {
	if n := len(rangeTab.R16); n > 0 && uint32(r) <= uint32(rangeTab.R16[n-1].Hi) {
		return search(rangeTab.R16, uint32(r))
	}
	return search(rangeTab.R32, uint32(r))
}

func In(r rune, ranges ...*RangeTable) bool { return IsOneOf(ranges, r) }

func IsOneOf(ranges []*RangeTable, r rune) bool {
	for _, table := range ranges {
		if Is(table, r) {
			return true
		}
	}
	return false
}

//go:gort host unicode_ranges
func readRanges(ends []uint32, property string) int

// table builds the table of a property, such as "Lu" or "sc=Greek".
//
//go:noinline
func table(property string) *RangeTable {
	ends := make([]uint32, readRanges(nil, property))
	readRanges(ends, property)
	t := new(RangeTable)
	for i := 0; i < len(ends); i += 2 {
		lo, hi := ends[i], ends[i+1]
		if lo <= 0xffff {
			t.R16 = append(t.R16, Range16{uint16(lo), uint16(min(hi, 0xffff)), 1})
		}
		if hi > 0xffff {
			t.R32 = append(t.R32, Range32{max(lo, 0x10000), hi, 1})
		} else if hi <= MaxLatin1 {
			t.LatinOffset++
		}
	}
	return t
}
