package time

import (
	"errors"
	"internal/text"
	"strconv"
)

const (
	Layout      = "01/02 03:04:05PM '06 -0700"
	ANSIC       = "Mon Jan _2 15:04:05 2006"
	UnixDate    = "Mon Jan _2 15:04:05 MST 2006"
	RubyDate    = "Mon Jan 02 15:04:05 -0700 2006"
	RFC822      = "02 Jan 06 15:04 MST"
	RFC822Z     = "02 Jan 06 15:04 -0700"
	RFC850      = "Monday, 02-Jan-06 15:04:05 MST"
	RFC1123     = "Mon, 02 Jan 2006 15:04:05 MST"
	RFC1123Z    = "Mon, 02 Jan 2006 15:04:05 -0700"
	RFC3339     = "2006-01-02T15:04:05Z07:00"
	RFC3339Nano = "2006-01-02T15:04:05.999999999Z07:00"
	Kitchen     = "3:04PM"
	Stamp       = "Jan _2 15:04:05"
	StampMilli  = "Jan _2 15:04:05.000"
	StampMicro  = "Jan _2 15:04:05.000000"
	StampNano   = "Jan _2 15:04:05.000000000"
	DateTime    = "2006-01-02 15:04:05"
	DateOnly    = "2006-01-02"
	TimeOnly    = "15:04:05"
)

func hasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }

// firstOf returns the length of the first choice that s starts with, or 0.
func firstOf(s string, choices ...string) int {
	for _, choice := range choices {
		if s != "" && s[0] == choice[0] && hasPrefix(s, choice) {
			return len(choice)
		}
	}
	return 0
}

// elementLength returns the length of the part of the reference time that s starts with, or 0.
func elementLength(s string) int {
	switch s[0] {
	case 'J', 'M':
		if n := firstOf(s, "January", "Monday", "MST"); n > 0 || len(s) > 3 && s[3]-'a' < 26 {
			return n
		}
		return firstOf(s, "Jan", "Mon")
	case '0':
		if len(s) > 1 && s[1]-'1' < 6 {
			return 2
		}
		return firstOf(s, "002")
	case '1':
		if hasPrefix(s, "15") {
			return 2
		}
		return 1
	case '2':
		if hasPrefix(s, "2006") {
			return 4
		}
		return 1
	case '3', '4', '5':
		return 1
	case '_':
		if !hasPrefix(s, "_2006") {
			return firstOf(s, "_2", "__2")
		}
	case 'P', 'p':
		return firstOf(s, "PM", "pm")
	case '-', 'Z':
		if n := firstOf(s[1:], "070000", "07:00:00", "0700", "07:00", "07"); n > 0 {
			return 1 + n
		}
	case '.', ',':
		digits, _ := cutDigits(s[1:])
		if digits != "" && max(text.CountByte(digits, '0'), text.CountByte(digits, '9')) == len(digits) {
			return 1 + len(digits)
		}
	}
	return 0
}

// cutElement splits a layout around its first element, which is empty if there is none.
func cutElement(layout string) (before, element, after string) {
	for i := 0; i < len(layout); i++ {
		if n := elementLength(layout[i:]); n > 0 {
			return layout[:i], layout[i : i+n], layout[i+n:]
		}
	}
	return layout, "", ""
}

func isFraction(element string) bool {
	return element != "" && (element[0] == '.' || element[0] == ',')
}

func appendPair(out []byte, n int) []byte {
	return append(out, '0'+byte(uint(n)/10), '0'+byte(uint(n)%10))
}

func appendPadded(out []byte, n, width int, filler byte) []byte {
	if width == 2 && filler == '0' && uint(n) < 100 {
		return appendPair(out, n)
	} else if n < 0 {
		out, n = append(out, '-'), -n
	}
	for rest := n / 10; width > 1; rest, width = rest/10, width-1 {
		if rest == 0 {
			out = append(out, filler)
		}
	}
	return strconv.AppendInt(out, int64(n), 10)
}

func (t Time) Format(layout string) string {
	var buffer [64]byte
	return string(t.AppendFormat(buffer[:0], layout))
}

func (t Time) AppendFormat(b []byte, layout string) []byte {
	zone := t.zone()
	t = Time{seconds: t.seconds + int64(zone.offset), nanos: t.nanos}
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	if (layout == RFC3339 || layout == RFC3339Nano) && uint(year) < 10000 {
		// JSON and logs use these, so they are spared the reading of a layout.
		b = append(appendPair(appendPair(b, year/100), year%100), '-')
		b = append(appendPair(append(appendPair(b, int(month)), '-'), day), 'T')
		b = appendPair(append(appendPair(append(appendPair(b, hour), ':'), minute), ':'), second)
		if layout == RFC3339Nano && t.nanos != 0 {
			b = appendFraction(b, int(t.nanos), ".999999999")
		}
		return appendOffset(b, zone.offset, "Z07:00")
	}
	for layout != "" {
		var literal, element string
		literal, element, layout = cutElement(layout)
		for i := range len(literal) {
			b = append(b, literal[i])
		}
		width, filler := len(element), byte('0')
		if hasPrefix(element, "_") {
			filler = ' '
		}
		switch element {
		case "":
		case "2006":
			b = appendPadded(b, year, width, filler)
		case "06":
			b = appendPadded(b, max(year, -year)%100, width, filler)
		case "1", "01":
			b = appendPadded(b, int(month), width, filler)
		case "2", "02", "_2":
			b = appendPadded(b, day, width, filler)
		case "002", "__2":
			b = appendPadded(b, t.YearDay(), width, filler)
		case "15":
			b = appendPadded(b, hour, width, filler)
		case "3", "03":
			b = appendPadded(b, (hour+11)%12+1, width, filler)
		case "4", "04":
			b = appendPadded(b, minute, width, filler)
		case "5", "05":
			b = appendPadded(b, second, width, filler)
		case "Jan":
			b = append(b, month.String()[:3]...)
		case "January":
			b = append(b, month.String()...)
		case "Mon":
			b = append(b, t.Weekday().String()[:3]...)
		case "Monday":
			b = append(b, t.Weekday().String()...)
		case "PM", "pm":
			if b = append(b, element...); hour < 12 {
				b[len(b)-2] -= 'P' - 'A'
			}
		case "MST":
			if b = append(b, zone.abbreviation...); zone.abbreviation == "" {
				b = appendOffset(b, zone.offset, "-0700")
			}
		default:
			if isFraction(element) {
				b = appendFraction(b, int(t.nanos), element)
			} else {
				b = appendOffset(b, zone.offset, element)
			}
		}
	}
	return b
}

func appendFraction(b []byte, nanos int, element string) []byte {
	start := len(b)
	b = appendPadded(append(b, element[0]), nanos, 9, '0')[:start+min(len(element), 10)]
	for element[1] == '9' && len(b) > start && (b[len(b)-1] == '0' || len(b) == start+1) {
		b = b[:len(b)-1]
	}
	return b
}

func appendOffset(b []byte, offset int, element string) []byte {
	switch {
	case offset == 0 && element[0] == 'Z':
		return append(b, 'Z')
	case offset <= -60:
		b, offset = append(b, '-'), -offset
	default:
		b = append(b, '+')
	}
	for i, unit := 1, 3600; i < len(element); i, unit = i+2, unit/60 {
		if element[i] == ':' {
			b, i = append(b, ':'), i+1
		}
		b, offset = appendPadded(b, offset/unit, 2, '0'), offset%unit
	}
	return b
}

func (t Time) String() string {
	b := t.AppendFormat(make([]byte, 0, 80), "2006-01-02 15:04:05.999999999 -0700 MST")
	if reading := uint64(t.monotonic); reading != 0 {
		if b = append(b, " m=+"...); t.monotonic < 0 {
			b[len(b)-1], reading = '-', -reading
		}
		b = appendPadded(append(strconv.AppendUint(b, reading/1e9, 10), '.'), int(reading%1e9), 9, '0')
	}
	return string(b)
}

func (t Time) GoString() string {
	s := "time.Date(" + strconv.Itoa(t.Year()) + ", time." + t.Month().String()
	for _, n := range [...]int{t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond()} {
		s += ", " + strconv.Itoa(n)
	}
	switch t.Location() {
	case UTC:
		return s + ", time.UTC)"
	case Local:
		return s + ", time.Local)"
	}
	return s + ", time.Location(" + quote(t.location.name) + "))"
}

func (t Time) appendStrictly(b []byte, method string) ([]byte, error) {
	if year := t.Year(); year < 0 || year > 9999 {
		return nil, errors.New("Time." + method + ": year outside of range [0,9999]")
	}
	if offset := t.zone().offset; max(offset, -offset) >= secondsPerDay {
		return nil, errors.New("Time." + method + ": timezone hour outside of range [0,23]")
	}
	return t.AppendFormat(b, RFC3339Nano), nil
}

func (t Time) AppendText(b []byte) ([]byte, error) { return t.appendStrictly(b, "AppendText") }
func (t Time) MarshalText() ([]byte, error) {
	return t.appendStrictly(make([]byte, 0, 40), "MarshalText")
}

func (t Time) MarshalJSON() ([]byte, error) {
	b, err := t.appendStrictly(append(make([]byte, 0, 40), '"'), "MarshalJSON")
	if err != nil {
		return nil, err
	}
	return append(b, '"'), nil
}

func (t *Time) UnmarshalText(data []byte) (err error) {
	var ok bool
	if *t, ok = parseUsual(text.View(data), Local); !ok {
		*t, err = Parse(RFC3339, string(data))
	}
	return err
}

func (t *Time) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if len(data) < 2 || data[0] != '"' || data[len(data)-1] != '"' {
		return errors.New("Time.UnmarshalJSON: input is not a JSON string")
	}
	return t.UnmarshalText(data[1 : len(data)-1])
}
