package time

import "strconv"

type ParseError struct {
	Layout     string
	Value      string
	LayoutElem string
	ValueElem  string
	Message    string
}

func (e *ParseError) Error() string {
	if e.Message != "" {
		return "parsing time " + quote(e.Value) + e.Message
	}
	return "parsing time " + quote(e.Value) + " as " + quote(e.Layout) +
		": cannot parse " + quote(e.ValueElem) + " as " + quote(e.LayoutElem)
}

// A reading is what has been found in a text so far. A month, day or day of the year is -1 until then.
type reading struct {
	rest                        string
	malformed                   bool
	outOfRange                  string
	year, month, day, yearDay   int
	hour, minute, second, nanos int
	half                        byte // 'A' or 'P'
	isUTC, hasOffset            bool
	offset                      int
	abbreviation                string
}

func Parse(layout, value string) (Time, error) { return parse(layout, value, UTC, Local) }

func ParseInLocation(layout, value string, loc *Location) (Time, error) {
	return parse(layout, value, loc, loc)
}

func parse(layout, value string, unspecified, likely *Location) (Time, error) {
	if layout == RFC3339 || layout == RFC3339Nano {
		if t, ok := parseUsual(value, likely); ok {
			return t, nil
		}
	}
	r := reading{rest: value, month: -1, day: -1, yearDay: -1}
	for ahead := layout; ahead != ""; {
		var literal, element string
		literal, element, ahead = cutElement(ahead)
		if !r.literal(literal) {
			return Time{}, &ParseError{layout, value, literal, r.rest, ""}
		}
		before := r.rest
		if r.element(element, ahead); r.malformed {
			return Time{}, &ParseError{layout, value, element, before, ""}
		} else if r.outOfRange != "" {
			return Time{}, &ParseError{layout, value, element, r.rest, ": " + r.outOfRange + " out of range"}
		}
	}
	if r.rest != "" {
		return Time{}, &ParseError{layout, value, "", r.rest, ": extra text: " + quote(r.rest)}
	}
	if complaint := r.settleDate(); complaint != "" {
		return Time{}, &ParseError{layout, value, "", "", ": " + complaint}
	}
	return r.instant(unspecified, likely), nil
}

// parseUsual reads RFC 3339 without going through its layout. It leaves errors to parse.
func parseUsual(s string, likely *Location) (t Time, ok bool) {
	if len(s) < 20 || s[4] != '-' || s[7] != '-' || s[10] != 'T' || s[13] != ':' || s[16] != ':' {
		return t, false
	}
	century, year, month, day := pairAt(s, 0), pairAt(s, 2), pairAt(s, 5), pairAt(s, 8)
	hour, minute, second := pairAt(s, 11), pairAt(s, 14), pairAt(s, 17)
	if max(century, year) > 99 || month < 1 || month > 12 || day < 1 || hour > 23 || max(minute, second) > 59 {
		return t, false
	}
	number := dayNumber(100*century+year, Month(month), day)
	if day > 28 && number >= dayNumber(100*century+year, Month(month+1), 1) {
		return t, false
	}
	t.seconds = number*secondsPerDay + int64(3600*hour+60*minute+second)
	if s = s[19:]; s[0] == '.' && isDigit(s, 1) {
		var digits string
		digits, s = cutDigits(s[1:])
		t.nanos = int64(nanosOf(digits))
	}
	if s == "Z" {
		return t, true
	} else if len(s) != 6 || s[0] != '+' && s[0] != '-' || s[3] != ':' || pairAt(s, 1) > 23 || pairAt(s, 4) > 59 {
		return Time{}, false
	}
	offset := 3600*pairAt(s, 1) + 60*pairAt(s, 4)
	if s[0] == '-' {
		offset = -offset
	}
	return t.atOffset(offset, "", likely), true
}

// pairAt is out of every range unless there are two digits.
func pairAt(s string, i int) int {
	if tens, units := s[i]-'0', s[i+1]-'0'; tens < 10 && units < 10 {
		return int(10*tens + units)
	}
	return 100
}

func nanosOf(digits string) (nanos int) {
	for i := range 9 {
		if nanos *= 10; i < len(digits) {
			nanos += int(digits[i] - '0')
		}
	}
	return nanos
}

// atOffset takes t for what the clocks showed, in the likely location if that agrees.
func (t Time) atOffset(offset int, abbreviation string, likely *Location) Time {
	t.seconds -= int64(offset)
	if z := likely.zoneAt(t.Unix()); z.offset == offset && (abbreviation == "" || z.abbreviation == abbreviation) {
		return t.In(likely)
	}
	return t.In(FixedZone(abbreviation, offset))
}

func withoutSpaces(s string) string {
	for hasPrefix(s, " ") {
		s = s[1:]
	}
	return s
}

// literal takes any run of spaces for any other.
func (r *reading) literal(literal string) bool {
	for literal != "" {
		switch {
		case literal[0] == ' ' && (r.rest == "" || r.rest[0] == ' '):
			literal, r.rest = withoutSpaces(literal), withoutSpaces(r.rest)
		case r.rest != "" && r.rest[0] == literal[0]:
			literal, r.rest = literal[1:], r.rest[1:]
		default:
			return false
		}
	}
	return true
}

func (r *reading) accept(prefix string) bool {
	if !hasPrefix(r.rest, prefix) {
		return false
	}
	r.rest = r.rest[len(prefix):]
	return true
}

func (r *reading) number(least, most int) (n int) {
	count := 0
	for ; count < most && isDigit(r.rest, count); count++ {
		n = 10*n + int(r.rest[count]-'0')
	}
	r.rest, r.malformed = r.rest[count:], r.malformed || count < least
	return n
}

func (r *reading) ranged(least int, what string, low, high int) int {
	n := r.number(least, 2)
	if n < low || n > high {
		r.outOfRange = what
	}
	return n
}

func (r *reading) name(list names, short bool) int {
next:
	for i := range len(list) / 10 {
		name := string(list[10*i:][:3])
		if !short {
			name = list.at(i)
		}
		for j := range len(name) {
			if j == len(r.rest) || r.rest[j]|0x20 != name[j]|0x20 {
				continue next
			}
		}
		r.rest = r.rest[len(name):]
		return i
	}
	r.malformed = true
	return 0
}

func (r *reading) element(element, ahead string) {
	switch width := len(element); element {
	case "":
	case "2006":
		r.year = r.number(4, 4)
	case "06":
		r.year = 1969 + (r.number(2, 2)+31)%100
	case "1", "01":
		r.month = r.ranged(width, "month", 1, 12)
	case "2", "02":
		r.day = r.number(width, 2)
	case "_2":
		r.accept(" ")
		r.day = r.number(1, 2)
	case "002":
		r.yearDay = r.number(3, 3)
	case "__2":
		_ = r.accept("  ") || r.accept(" ")
		r.yearDay = r.number(1, 3)
	case "15":
		r.hour = r.ranged(1, "hour", 0, 23)
	case "3", "03":
		r.hour = r.ranged(width, "hour", 0, 12)
	case "4", "04":
		r.minute = r.ranged(width, "minute", 0, 59)
	case "5", "05":
		r.second = r.ranged(width, "second", 0, 59)
		if !isFraction(r.rest) {
			break
		} else if _, next, _ := cutElement(ahead); !isFraction(next) {
			r.fraction(".9")
		}
	case "Jan", "January":
		r.month = 1 + r.name(monthNames, width == 3)
	case "Mon", "Monday":
		r.name(dayNames, width == 3)
	case "PM", "pm":
		if r.half = 'P'; !r.accept(element) {
			r.half, r.malformed = 'A', !r.accept(string(rune(element[0]-('P'-'A')))+element[1:])
		}
	case "MST":
		if r.isUTC = r.accept("UTC"); !r.isUTC {
			length := abbreviationLength(r.rest)
			r.abbreviation, r.rest, r.malformed = r.rest[:length], r.rest[length:], length == 0
		}
	default:
		if isFraction(element) {
			r.fraction(element)
		} else if r.isUTC = element[0] == 'Z' && r.accept("Z"); !r.isUTC {
			r.zoneOffset(element)
		}
	}
}

// fraction reads as many digits as the element has zeros, or if it has nines, any number or none.
func (r *reading) fraction(element string) {
	exact := element[1] == '0'
	if !isFraction(r.rest) || !isDigit(r.rest, 1) {
		if exact && isFraction(r.rest) && hasPrefix(r.rest[1:], "-") && isDigit(r.rest, 2) {
			r.outOfRange = "fractional second"
		} else if exact {
			r.malformed = true
		}
		return
	}
	digits, _ := cutDigits(r.rest[1:])
	if exact {
		r.malformed = len(digits) < len(element)-1
		digits = digits[:min(len(digits), len(element)-1)]
	}
	r.nanos = nanosOf(digits)
	r.rest = r.rest[1+len(digits):]
}

func (r *reading) zoneOffset(element string) {
	negative := r.accept("-")
	r.malformed, r.hasOffset = !negative && !r.accept("+"), true
	r.offset = 3600 * r.ranged(2, "time zone offset hour", 0, 24)
	for i, unit, what := 3, 60, "time zone offset minute"; i < len(element); i += 2 {
		if element[i] == ':' {
			r.malformed, i = r.malformed || !r.accept(":"), i+1
		}
		r.offset += unit * r.ranged(2, what, 0, 60)
		unit, what = 1, "time zone offset second"
	}
	if negative {
		r.offset = -r.offset
	}
}

// abbreviationLength recognises what looks like the name of a zone.
func abbreviationLength(s string) int {
	signedHours := func(s string) int {
		if firstOf(s, "+", "-") > 0 {
			digits, _ := cutDigits(s[1:])
			if hours, err := strconv.Atoi(digits); err == nil && hours <= 23 {
				return 1 + len(digits)
			}
		}
		return 0
	}
	capitals := 0
	for capitals < len(s) && s[capitals]-'A' < 26 {
		capitals++
	}
	switch {
	case len(s) < 3:
		return 0
	case firstOf(s, "ChST", "MeST") > 0:
		return 4
	case hasPrefix(s, "GMT"):
		return 3 + signedHours(s[3:])
	case capitals == 3 || s[:capitals] == "WITA" || (capitals == 4 || capitals == 5) && s[capitals-1] == 'T':
		return capitals
	}
	return signedHours(s)
}

// settleDate fills in the month and day, or says what is wrong with them.
func (r *reading) settleDate() (complaint string) {
	if r.yearDay >= 0 {
		year, month, day := dateOf(dayNumber(r.year, January, r.yearDay))
		switch {
		case year != r.year:
			return "day-of-year out of range"
		case r.month >= 0 && r.month != int(month):
			return "day-of-year does not match month"
		case r.day >= 0 && r.day != day:
			return "day-of-year does not match day"
		}
		r.month, r.day = int(month), day
	}
	if r.month = max(r.month, 1); r.day < 0 {
		r.day = 1
	}
	if _, _, day := dateOf(dayNumber(r.year, Month(r.month), r.day)); day != r.day {
		return "day out of range"
	}
	return ""
}

// instant is in the likely location if that agrees with the zone that was read.
func (r *reading) instant(unspecified, likely *Location) Time {
	if r.half == 'P' && r.hour < 12 {
		r.hour += 12
	} else if r.half == 'A' && r.hour == 12 {
		r.hour = 0
	}
	if r.isUTC || r.hasOffset || r.abbreviation != "" {
		unspecified = utc
	}
	t := Date(r.year, Month(r.month), r.day, r.hour, r.minute, r.second, r.nanos, unspecified)
	switch {
	case r.isUTC:
	case r.hasOffset:
		return t.atOffset(r.offset, r.abbreviation, likely)
	case r.abbreviation != "":
		if offset, ok := likely.offsetNamed(r.abbreviation, t.Unix()); ok {
			t.seconds -= int64(offset)
			return t.In(likely)
		}
		hours := 0
		if hasPrefix(r.abbreviation, "GMT") {
			hours, _ = strconv.Atoi(r.abbreviation[3:])
		}
		return t.In(FixedZone(r.abbreviation, 3600*hours))
	}
	return t
}
