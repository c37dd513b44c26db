// Package time has instants, durations, timers and the calendar.
package time

import "math/bits"

type Time struct {
	seconds   int64 // since the start of year 1, in UTC
	nanos     int64
	monotonic int64     // the runtime's clock, or 0 if it was not read
	location  *Location // nil for UTC
}

const (
	secondsPerDay = 24 * 60 * 60
	unixEpoch     = 719162 * secondsPerDay
)

//go:gort op wall_clock
func wallClock() int64

//go:gort op now
func runtimeClock() int64

// monotonic is never 0.
func monotonic() int64 { return runtimeClock() + 1 }

// divide rounds down, so that the remainder is not negative.
func divide(x, y int64) (quotient, remainder int64) {
	if quotient, remainder = x/y, x%y; remainder < 0 {
		return quotient - 1, remainder + y
	}
	return quotient, remainder
}

func Now() Time {
	t := Unix(0, wallClock())
	t.monotonic = monotonic()
	return t
}

func Unix(sec int64, nsec int64) Time {
	carry, nanos := divide(nsec, 1e9)
	return Time{sec + carry + unixEpoch, nanos, 0, Local}
}

func UnixMilli(msec int64) Time { return Unix(msec/1e3, msec%1e3*1e6) }
func UnixMicro(usec int64) Time { return Unix(usec/1e6, usec%1e6*1e3) }

func (t Time) Unix() int64      { return t.seconds - unixEpoch }
func (t Time) UnixMilli() int64 { return t.Unix()*1e3 + t.nanos/1e6 }
func (t Time) UnixMicro() int64 { return t.Unix()*1e6 + t.nanos/1e3 }
func (t Time) UnixNano() int64  { return t.Unix()*1e9 + t.nanos }
func (t Time) Nanosecond() int  { return int(t.nanos) }
func (t Time) IsZero() bool     { return t.seconds == 0 && t.nanos == 0 }

func (t Time) After(u Time) bool  { return t.Compare(u) > 0 }
func (t Time) Before(u Time) bool { return t.Compare(u) < 0 }
func (t Time) Equal(u Time) bool  { return t.Compare(u) == 0 }

func (t Time) Compare(u Time) int {
	a, b := t.seconds, u.seconds
	if t.monotonic != 0 && u.monotonic != 0 {
		a, b = t.monotonic, u.monotonic
	} else if a == b {
		a, b = t.nanos, u.nanos
	}
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}

func (t Time) Add(d Duration) Time {
	carry, nanos := divide(t.nanos+int64(d%Second), 1e9)
	t.seconds, t.nanos = t.seconds+int64(d/Second)+carry, nanos
	if later := t.monotonic + int64(d); t.monotonic != 0 && later > t.monotonic == (d > 0) {
		t.monotonic = later
	} else {
		t.monotonic = 0
	}
	return t
}

func (t Time) Sub(u Time) Duration {
	d := Duration(t.seconds-u.seconds)*Second + Duration(t.nanos-u.nanos)
	if t.monotonic != 0 && u.monotonic != 0 {
		if d = Duration(t.monotonic - u.monotonic); d < 0 == (t.monotonic < u.monotonic) {
			return d
		}
	} else if back := u.Add(d); back.seconds == t.seconds && back.nanos == t.nanos {
		return d
	}
	if t.Before(u) {
		return shortest
	}
	return longest
}

// present is Now, with only the clock that it takes to compare it with t.
func present(t Time) Time {
	if t.monotonic != 0 {
		return Time{monotonic: monotonic()}
	}
	return Now()
}

func Since(t Time) Duration { return present(t).Sub(t) }
func Until(t Time) Duration { return t.Sub(present(t)) }

// past returns how long t is after the last multiple of d since the zero time.
func (t Time) past(d Duration) Duration {
	_, seconds := divide(t.seconds, int64(d))
	high, low := bits.Mul64(uint64(seconds), 1e9)
	return Duration((bits.Rem64(high, low, uint64(d)) + uint64(t.nanos)) % uint64(d))
}

func (t Time) Truncate(d Duration) Time {
	if t.monotonic = 0; d <= 0 {
		return t
	}
	return t.Add(-t.past(d))
}

func (t Time) Round(d Duration) Time {
	if t.monotonic = 0; d <= 0 {
		return t
	}
	past := t.past(d)
	if past < d-past {
		return t.Add(-past)
	}
	return t.Add(d - past)
}
