package unicode

import "internal/ucd"

const (
	UpperCase = iota
	LowerCase
	TitleCase
	MaxCase
)

// UpperLower is the Delta of a range in which upper and lower case alternate.
const UpperLower = MaxRune + 1

func SimpleFold(r rune) rune { return r + ucd.Of(r).Fold }

func ToUpper(r rune) rune {
	if within(r, 'a', 'z') {
		return r - 'a' + 'A'
	} else if r > MaxASCII {
		return r + ucd.Of(r).Upper
	}
	return r
}

func ToLower(r rune) rune {
	if within(r, 'A', 'Z') {
		return r - 'A' + 'a'
	} else if r > MaxASCII {
		return r + ucd.Of(r).Lower
	}
	return r
}

func ToTitle(r rune) rune {
	if r > MaxASCII {
		return r + ucd.Of(r).Title
	}
	return ToUpper(r)
}

func To(_case int, r rune) rune {
	switch _case {
	case UpperCase:
		return ToUpper(r)
	case LowerCase:
		return ToLower(r)
	case TitleCase:
		return ToTitle(r)
	}
	return ReplacementChar
}

type d [MaxCase]rune

type CaseRange struct {
	Lo    uint32
	Hi    uint32
	Delta d
}

type SpecialCase []CaseRange

func (special SpecialCase) ToUpper(r rune) rune { return special.to(UpperCase, r) }
func (special SpecialCase) ToLower(r rune) rune { return special.to(LowerCase, r) }
func (special SpecialCase) ToTitle(r rune) rune { return special.to(TitleCase, r) }

func (special SpecialCase) to(wanted int, r rune) rune {
	for _, exception := range special {
		switch lo, delta := rune(exception.Lo), exception.Delta[wanted]; {
		case !within(r, lo, rune(exception.Hi)):
		case delta == UpperLower:
			return lo + (r-lo)&^1 + rune(wanted&LowerCase)
		default:
			return r + delta
		}
	}
	return To(wanted, r)
}

var TurkishCase SpecialCase = SpecialCase{
	{'I', 'I', d{LowerCase: 'ı' - 'I'}},
	{'i', 'i', d{UpperCase: 'İ' - 'i', TitleCase: 'İ' - 'i'}},
	{'İ', 'İ', d{LowerCase: 'i' - 'İ'}},
	{'ı', 'ı', d{UpperCase: 'I' - 'ı', TitleCase: 'I' - 'ı'}},
}

var AzeriCase SpecialCase = TurkishCase

var CaseRanges = caseRanges()

func caseRanges() (ranges []CaseRange) {
	cased := table("Changes_When_Casemapped")
	each(cased, func(r rune) {
		switch delta, last := (d{ToUpper(r) - r, ToLower(r) - r, ToTitle(r) - r}), len(ranges)-1; {
		case delta == d{}:
		case last >= 0 && ranges[last].Hi == uint32(r-1) && ranges[last].Delta == delta:
			ranges[last].Hi++
		default:
			ranges = append(ranges, CaseRange{uint32(r), uint32(r), delta})
		}
	})
	return ranges
}

// each visits the runes of a table whose strides are 1.
func each(t *RangeTable, visit func(rune)) {
	var all []Range32
	for _, short := range t.R16 {
		all = append(all, short.widen())
	}
	for _, span := range append(all, t.R32...) {
		for r := span.Lo; r <= span.Hi; r++ {
			visit(rune(r))
		}
	}
}

var (
	FoldCategory = foldTables("", "L", "Ll", "Lt", "Lu", "M", "Mn")
	FoldScript   = foldTables("sc=", "Common", "Greek", "Inherited")
)

func foldTables(prefix string, names ...string) map[string]*RangeTable {
	tables := map[string]*RangeTable{}
	for _, name := range names {
		tables[name] = table("~" + prefix + name)
	}
	return tables
}
