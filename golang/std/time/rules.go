package time

import "internal/text"

// rules is what a zone file says: periods, and perhaps a yearly change of season after the last.
type rules struct {
	periods []period // the first starts always; two more that start never are winter and summer
	changes []change // into summer, and out of it
}

type period struct {
	start int64
	zone
}

// A change comes on a day of a month, or if weekday is not negative, on the first such from then on.
type change struct{ month, day, weekday, seconds int64 }

const always, never = -1 << 63, 1<<63 - 1

//go:gort host parse_zone
func parseZone(words []int64, file string) int

// parseRules returns nil if the file is malformed.
func parseRules(file []byte) *rules {
	// A period has four words, and at least five bytes in the file.
	words := make([]int64, len(file)+20)
	if words = words[:parseZone(words, text.View(file))]; len(words) == 0 {
		return nil
	}
	r := new(rules)
	for ; len(words) > 0; words = words[4:] {
		if n := len(r.periods); n > 2 && r.periods[n-2].start == never {
			r.changes = append(r.changes, change{words[0], words[1], words[2], words[3]})
			continue
		}
		var letters []byte
		for packed := words[3]; packed != 0; packed >>= 8 {
			letters = append(letters, byte(packed))
		}
		r.periods = append(r.periods, period{words[0], zone{text.View(letters), int(words[1]), words[2] != 0}})
	}
	return r
}

// at finds the zone of an instant, and when that starts and ends.
func (r *rules) at(unix int64) (found *zone, start, end int64) {
	count := len(r.periods) - len(r.changes)
	low, high := 0, count
	if r.periods[count-1].start <= unix {
		low = count - 1 // as the present often is
	}
	for high-low > 1 {
		if middle := (low + high) / 2; r.periods[middle].start <= unix {
			low = middle
		} else {
			high = middle
		}
	}
	found, start, end = &r.periods[low].zone, r.periods[low].start, never
	if high < count {
		return found, start, r.periods[high].start
	} else if r.changes == nil {
		return found, start, end
	}
	seasons := r.periods[count:]
	day, _ := divide(unix+unixEpoch, secondsPerDay)
	thisYear, _, _ := dateOf(day)
	for year := thisYear - 1; year <= thisYear+1; year++ {
		for i, change := range r.changes {
			if when := change.in(year) - int64(seasons[i].offset); when > unix {
				end = min(end, when)
			} else if when >= start {
				found, start = &seasons[1-i].zone, when
			}
		}
	}
	return found, start, end
}

// in returns what the clocks show when it comes, as a Unix time.
func (c change) in(year int) int64 {
	day := dayNumber(year, Month(c.month), int(c.day))
	if c.weekday >= 0 {
		_, ahead := divide(c.weekday-int64(Monday)-day, 7)
		day += ahead
	}
	return day*secondsPerDay - unixEpoch + c.seconds
}
