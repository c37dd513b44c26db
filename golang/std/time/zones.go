package time

import (
	"errors"
	"internal/environment"
	"internal/system"
	"internal/text"
	"sync"
	"sync/atomic"
)

type Location struct {
	name     string
	fixed    zone
	rules    *rules      // nil if the zone is fixed
	isUnread atomic.Bool // it is the local one, whose rules have not been needed yet
	loading  sync.Mutex
}

type zone struct {
	abbreviation string
	offset       int
	isDST        bool
}

var (
	UTC   *Location = utc
	Local *Location = unreadLocal()

	utc = &Location{name: "UTC", fixed: zone{abbreviation: "UTC"}}
)

func unreadLocal() *Location {
	l := &Location{name: "Local", fixed: zone{abbreviation: "UTC"}}
	l.isUnread.Store(true)
	return l
}

func FixedZone(name string, offset int) *Location {
	return &Location{name: name, fixed: zone{name, offset, false}}
}

func LoadLocation(name string) (*Location, error) {
	switch {
	case name == "" || name == "UTC":
		return UTC, nil
	case name == "Local":
		return Local, nil
	case name[0] == '/' || name[0] == '\\' || text.Index(name, "..") >= 0:
		return nil, errors.New("time: invalid location name")
	}
	if folder := environment.Get("ZONEINFO"); folder != "" {
		if rules := readRules(folder + "/" + name); rules != nil {
			return &Location{name: name, rules: rules}, nil
		}
	}
	if rules := findRules(name); rules != nil {
		return &Location{name: name, rules: rules}, nil
	}
	return nil, errors.New("unknown time zone " + name)
}

func LoadLocationFromTZData(name string, data []byte) (*Location, error) {
	if rules := parseRules(data); rules != nil {
		return &Location{name: name, rules: rules}, nil
	}
	return nil, errors.New("malformed time zone information")
}

func readRules(path string) *rules {
	content, _ := system.ReadFile(path, 10<<20)
	return parseRules(content)
}

func findRules(name string) *rules {
	for _, folder := range [...]string{"/usr/share/zoneinfo/", "/usr/share/lib/zoneinfo/", "/etc/zoneinfo/"} {
		if rules := readRules(folder + name); rules != nil {
			return rules
		}
	}
	if embeddedZones != nil {
		file, _ := embeddedZones(name)
		return parseRules(text.Bytes(file))
	}
	return nil
}

var embeddedZones func(name string) (file string, err error)

// registerEmbeddedZones is called by package time/tzdata.
func registerEmbeddedZones(load func(name string) (string, error)) { embeddedZones = load }

func (l *Location) loaded() *Location {
	if l == nil {
		return utc
	}
	if l.isUnread.Load() {
		l.loadOnce()
	}
	return l
}

//go:noinline
func (l *Location) loadOnce() {
	if l.loading.Lock(); l.isUnread.Load() {
		l.loadLocal()
		l.isUnread.Store(false)
	}
	l.loading.Unlock()
}

func (l *Location) loadLocal() {
	const usual = "/etc/localtime"
	name, isSet := environment.Lookup("TZ")
	if !isSet {
		name = usual
	} else if hasPrefix(name, ":") {
		name = name[1:]
	}
	if hasPrefix(name, "/") {
		l.rules = readRules(name)
	} else if name != "" && name != "UTC" {
		l.rules = findRules(name)
	}
	if l.rules == nil {
		l.name = "UTC"
	} else if name != usual {
		l.name = name
	}
}

func (l *Location) String() string { return l.loaded().name }

func (l *Location) zoneAt(unix int64) zone {
	if l = l.loaded(); l.rules == nil {
		return l.fixed
	}
	found, _, _ := l.rules.at(unix)
	return *found
}

// offsetNamed prefers the meaning that an abbreviation had when the clocks showed the time given.
func (l *Location) offsetNamed(abbreviation string, shown int64) (offset int, ok bool) {
	if l = l.loaded(); l.rules == nil {
		return l.fixed.offset, l.fixed.abbreviation == abbreviation
	}
	for _, p := range l.rules.periods {
		if p.abbreviation != abbreviation {
		} else if then := l.zoneAt(shown - int64(p.offset)); then.abbreviation == abbreviation {
			return then.offset, true
		} else if !ok {
			offset, ok = p.offset, true
		}
	}
	return offset, ok
}

func (t Time) ZoneBounds() (start, end Time) {
	if rules := t.location.loaded().rules; rules != nil {
		_, from, to := rules.at(t.Unix())
		if from != always {
			start = Unix(from, 0).In(t.location)
		}
		if to != never {
			end = Unix(to, 0).In(t.location)
		}
	}
	return start, end
}

func (t Time) zone() zone                      { return t.location.zoneAt(t.Unix()) }
func (t Time) Zone() (name string, offset int) { z := t.zone(); return z.abbreviation, z.offset }
func (t Time) IsDST() bool                     { return t.zone().isDST }
func (t Time) UTC() Time                       { return t.In(utc) }
func (t Time) Local() Time                     { return t.In(Local) }

func (t Time) In(loc *Location) Time {
	if loc == nil {
		panic("time: missing Location in call to Time.In")
	}
	if loc == utc {
		loc = nil
	}
	t.location, t.monotonic = loc, 0
	return t
}

func (t Time) Location() *Location {
	if t.location == nil {
		return UTC
	}
	return t.location
}
