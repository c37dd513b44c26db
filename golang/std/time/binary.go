package time

// The binary form is a version, and then, with the high byte first: 8 bytes of seconds since year 1,
// 4 of nanoseconds, and 2 of the zone's offset in minutes, where -1 is UTC. Version 2 adds the
// offset's odd seconds, in one byte.

import "errors"

func appendNumber(b []byte, n int64, size int) []byte {
	for size--; size >= 0; size-- {
		b = append(b, byte(n>>(8*size)))
	}
	return b
}

func signedNumber(b []byte) int64 {
	n := int64(int8(b[0]))
	for _, next := range b[1:] {
		n = n<<8 | int64(next)
	}
	return n
}

func (t Time) AppendBinary(b []byte) ([]byte, error) {
	minutes, seconds := int64(t.zone().offset/60), int64(t.zone().offset%60)
	if t.Location() == UTC {
		minutes = -1
	} else if minutes == -1 || minutes != int64(int16(minutes)) {
		return b, errors.New("Time.MarshalBinary: unexpected zone offset")
	}
	extra := 0
	if seconds != 0 {
		extra = 1
	}
	b = appendNumber(appendNumber(append(b, byte(1+extra)), t.seconds, 8), t.nanos, 4)
	return appendNumber(appendNumber(b, minutes, 2), seconds, extra), nil
}

func (t Time) MarshalBinary() ([]byte, error) {
	b, err := t.AppendBinary(make([]byte, 0, 16))
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (t *Time) UnmarshalBinary(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("Time.UnmarshalBinary: no data")
	case data[0] != 1 && data[0] != 2:
		return errors.New("Time.UnmarshalBinary: unsupported version")
	case len(data) != 14+int(data[0]):
		return errors.New("Time.UnmarshalBinary: invalid length")
	}
	offset := 60 * int(signedNumber(data[13:15]))
	if len(data) > 15 {
		offset += int(signedNumber(data[15:]))
	}
	*t = Unix(signedNumber(data[1:9])-unixEpoch, signedNumber(data[9:13]))
	if offset == -60 {
		*t = t.UTC()
	} else if offset != t.zone().offset {
		*t = t.In(FixedZone("", offset))
	}
	return nil
}

func (t Time) GobEncode() ([]byte, error)   { return t.MarshalBinary() }
func (t *Time) GobDecode(data []byte) error { return t.UnmarshalBinary(data) }
