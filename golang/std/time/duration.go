package time

import (
	"errors"
	"strconv"
)

type Duration int64

const (
	Nanosecond  Duration = 1
	Microsecond          = 1000 * Nanosecond
	Millisecond          = 1000 * Microsecond
	Second               = 1000 * Millisecond
	Minute               = 60 * Second
	Hour                 = 60 * Minute

	shortest Duration = -1 << 63
	longest  Duration = 1<<63 - 1
)

func (d Duration) Nanoseconds() int64  { return int64(d) }
func (d Duration) Microseconds() int64 { return int64(d / Microsecond) }
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }
func (d Duration) Seconds() float64    { return d.in(Second) }
func (d Duration) Minutes() float64    { return d.in(Minute) }
func (d Duration) Hours() float64      { return d.in(Hour) }

func (d Duration) in(unit Duration) float64 { return float64(d/unit) + float64(d%unit)/float64(unit) }

func (d Duration) Abs() Duration { return max(d, -max(d, -longest)) }

func (d Duration) Truncate(m Duration) Duration {
	if m <= 0 {
		return d
	}
	return d - d%m
}

func (d Duration) Round(m Duration) Duration {
	toward := d.Truncate(m)
	switch rest := (d - toward).Abs(); {
	case m <= 0 || rest < m-rest:
		return toward
	case d < 0:
		return max(toward, shortest+m) - m
	}
	return min(toward, longest-m) + m
}

func (d Duration) String() string {
	if d == 0 {
		return "0s"
	}
	var buffer [32]byte
	out, size := buffer[:0], uint64(d)
	if d < 0 {
		out, size = append(out, '-'), -size
	}
	unit, name := uint64(Second), "s"
	switch {
	case size < uint64(Microsecond):
		unit, name = 1, "ns"
	case size < uint64(Millisecond):
		unit, name = 1e3, "µs"
	case size < uint64(Second):
		unit, name = 1e6, "ms"
	case size >= uint64(Hour):
		out = append(strconv.AppendUint(out, size/uint64(Hour), 10), 'h')
		fallthrough
	case size >= uint64(Minute):
		out = append(strconv.AppendUint(out, size/uint64(Minute)%60, 10), 'm')
		size %= uint64(Minute)
	}
	if out = strconv.AppendUint(out, size/unit, 10); size%unit != 0 {
		out = append(out, '.')
	}
	for size %= unit; size != 0; size %= unit {
		unit /= 10
		out = append(out, '0'+byte(size/unit))
	}
	return string(append(out, name...))
}

func isDigit(s string, i int) bool { return i < len(s) && s[i]-'0' < 10 }

func cutDigits(s string) (digits, rest string) {
	n := 0
	for isDigit(s, n) {
		n++
	}
	return s[:n], s[n:]
}

func unitNamed(name string) Duration {
	switch name {
	case "ns":
		return Nanosecond
	case "us", "\u00b5s", "\u03bcs":
		return Microsecond
	case "ms":
		return Millisecond
	case "s":
		return Second
	case "m":
		return Minute
	case "h":
		return Hour
	}
	return 0
}

func ParseDuration(s string) (Duration, error) {
	failure := func(what string) (Duration, error) { return 0, errors.New("time: " + what + "duration " + quote(s)) }
	rest, total, most := s, uint64(0), uint64(longest)
	if s != "" && (s[0] == '-' || s[0] == '+') {
		if rest = s[1:]; s[0] == '-' {
			most++
		}
	}
	if rest == "0" {
		return 0, nil
	}
	for {
		var whole, fraction string
		if whole, rest = cutDigits(rest); rest != "" && rest[0] == '.' {
			fraction, rest = cutDigits(rest[1:])
		}
		count := uint64(0)
		for i := range len(whole) {
			count = 10*min(count, 1e18) + uint64(whole[i]-'0') // and stays too large, once it is
		}
		if whole == "" && fraction == "" || count > 1<<63 {
			return failure("invalid ")
		}
		end := 0
		for end < len(rest) && rest[end] != '.' && !isDigit(rest, end) {
			end++
		}
		unit := uint64(unitNamed(rest[:end]))
		if end == 0 {
			return failure("missing unit in ")
		} else if unit == 0 {
			return failure("unknown unit " + quote(rest[:end]) + " in ")
		}
		numerator, denominator := uint64(0), 1.0
		for _, digit := range fraction[:min(len(fraction), 19)] {
			numerator, denominator = 10*numerator+uint64(digit-'0'), 10*denominator
		}
		part := uint64(float64(numerator) * (float64(unit) / denominator))
		if count > most/unit || count*unit+part > most-total {
			return failure("invalid ")
		}
		if total, rest = total+count*unit+part, rest[end:]; rest == "" {
			break
		}
	}
	if s[0] == '-' {
		total = -total
	}
	return Duration(total), nil
}

// quote escapes every byte that is not printable ASCII.
func quote(s string) string {
	out := append(make([]byte, 0, len(s)+2), '"')
	for _, c := range []byte(s) {
		switch {
		case c < ' ' || c >= 0x80:
			out = append(out, '\\', 'x', "0123456789abcdef"[c>>4], "0123456789abcdef"[c&15])
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
