package time

import (
	"internal/text"
	"strconv"
)

type Month int

const (
	January Month = iota + 1
	February
	March
	April
	May
	June
	July
	August
	September
	October
	November
	December
)

type Weekday int

const (
	Sunday Weekday = iota
	Monday
	Tuesday
	Wednesday
	Thursday
	Friday
	Saturday
)

// A names is a list with ten bytes for each name.
type names string

const (
	monthNames names = "January   February  March     April     May       June      " +
		"July      August    September October   November  December  "
	dayNames names = "Sunday    Monday    Tuesday   Wednesday Thursday  Friday    Saturday  "
)

func (n names) at(i int) string {
	rest := string(n[10*i:])
	return rest[:text.IndexByte(rest, ' ')]
}

func (m Month) String() string {
	if m < January || m > December {
		return "%!Month(" + strconv.FormatUint(uint64(m), 10) + ")"
	}
	return monthNames.at(int(m - 1))
}

func (d Weekday) String() string {
	if d < Sunday || d > Saturday {
		return "%!Weekday(" + strconv.FormatUint(uint64(d), 10) + ")"
	}
	return dayNames.at(int(d))
}

// The sums below count years from March, so that a leap day comes last.
const daysPer400Years, marchToJanuary = 146097, 306

// dayNumber counts the days from the start of year 1. The month and the day may be out of range.
func dayNumber(year int, month Month, day int) int64 {
	years, months := divide(int64(month-March), 12)
	eras, years := divide(int64(year)+years, 400)
	return eras*daysPer400Years + 365*years + years/4 - years/100 + (153*months+2)/5 + int64(day) - 1 - marchToJanuary
}

func dateOf(number int64) (year int, month Month, day int) {
	eras, days := divide(number+marchToJanuary, daysPer400Years)
	years := (days - days/1460 + days/36524 - days/146096) / 365
	days -= 365*years + years/4 - years/100
	months := (5*days + 2) / 153
	return int(400*eras + years + months/10), Month((months+2)%12 + 1), int(days - (153*months+2)/5 + 1)
}

func Date(year int, month Month, day, hour, min, sec, nsec int, loc *Location) Time {
	if loc == nil {
		panic("time: missing Location in call to Date")
	}
	t := Unix(dayNumber(year, month, day)*secondsPerDay-unixEpoch+int64(3600*hour+60*min+sec), int64(nsec))
	// The offset depends on the instant, so it is first guessed from the clock's reading.
	guess := loc.zoneAt(t.Unix()).offset
	t.seconds -= int64(loc.zoneAt(t.Unix() - int64(guess)).offset)
	return t.In(loc)
}

// local returns the day's number and the seconds into it, where t is.
func (t Time) local() (day, seconds int64) {
	return divide(t.seconds+int64(t.zone().offset), secondsPerDay)
}

func (t Time) day() int64 {
	day, _ := t.local()
	return day
}

func (t Time) Date() (year int, month Month, day int) { return dateOf(t.day()) }

func (t Time) Clock() (hour, min, sec int) {
	_, seconds := t.local()
	return int(seconds / 3600), int(seconds / 60 % 60), int(seconds % 60)
}

func (t Time) Year() int    { year, _, _ := t.Date(); return year }
func (t Time) Month() Month { _, month, _ := t.Date(); return month }
func (t Time) Day() int     { _, _, day := t.Date(); return day }
func (t Time) Hour() int    { hour, _, _ := t.Clock(); return hour }
func (t Time) Minute() int  { _, minute, _ := t.Clock(); return minute }
func (t Time) Second() int  { _, _, second := t.Clock(); return second }
func (t Time) YearDay() int { return int(t.day() - dayNumber(t.Year(), January, 0)) }

func (t Time) Weekday() Weekday {
	_, day := divide(t.day()+int64(Monday), 7)
	return Weekday(day)
}

func (t Time) ISOWeek() (year, week int) {
	weeks, _ := divide(t.day(), 7)
	thursday := 7*weeks + 3
	year, _, _ = dateOf(thursday)
	return year, int(thursday-dayNumber(year, January, 1))/7 + 1
}

func (t Time) AddDate(years int, months int, days int) Time {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return Date(year+years, month+Month(months), day+days, hour, minute, second, int(t.nanos), t.Location())
}
