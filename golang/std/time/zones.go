package time

import (
	"errors"
	"internal/environment"
	"internal/text"
	"sync"
)

type Location struct {
	name   string
	fixed  zone
	rules  int // the host's number for them plus 1, or 0 if the zone is fixed
	isHere bool
	once   sync.Once
}

type zone struct {
	abbreviation string
	offset       int
	isDST        bool
}

var (
	UTC   *Location = utc
	Local *Location = &Location{name: "Local", fixed: zone{abbreviation: "UTC"}, isHere: true}

	utc = &Location{name: "UTC", fixed: zone{abbreviation: "UTC"}}
)

//go:gort host load_zone
func loadZone(name string) int

//go:gort host find_zone
func findZone(abbreviation []byte, rules int, unix int64) (length, offset int, isDST bool)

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
	if rules := loadZone(name) + 1; rules != 0 {
		return &Location{name: name, rules: rules}, nil
	}
	return nil, errors.New("unknown time zone " + name)
}

// loaded reads the local zone's rules when they are first needed.
func (l *Location) loaded() *Location {
	if l == nil {
		return utc
	}
	if l.isHere {
		l.once.Do(l.loadLocal)
	}
	return l
}

func (l *Location) loadLocal() {
	path, named := environment.Lookup("TZ")
	if !named {
		path = "/etc/localtime"
	} else if path != "" && path[0] == ':' {
		path = path[1:]
	}
	if l.rules = loadZone(path) + 1; l.rules == 0 {
		l.name = "UTC"
	}
}

func (l *Location) String() string { return l.loaded().name }

func (l *Location) zoneAt(unix int64) zone {
	if l = l.loaded(); l.rules == 0 {
		return l.fixed
	}
	var abbreviation [8]byte
	length, offset, isDST := findZone(abbreviation[:], l.rules-1, unix)
	return zone{string(abbreviation[:length]), offset, isDST}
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
