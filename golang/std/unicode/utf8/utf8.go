// Package utf8 translates between runes and UTF-8.
package utf8

import (
	"internal/text"
	"math/bits"
)

const (
	RuneError = '\uFFFD'
	RuneSelf  = 0x80
	MaxRune   = '\U0010FFFF'
	UTFMax    = 4
)

func RuneStart(b byte) bool { return b&0xc0 != 0x80 }

func ValidRune(r rune) bool { return uint32(r) < 0xd800 || 0xdfff < r && r <= MaxRune }

func RuneLen(r rune) int {
	switch {
	case !ValidRune(r):
		return -1
	case r < 0x80:
		return 1
	case r < 0x800:
		return 2
	case r < 0x10000:
		return 3
	}
	return 4
}

func DecodeRune(p []byte) (r rune, size int) { return DecodeRuneInString(text.View(p)) }

func DecodeRuneInString(s string) (r rune, size int) {
	if s != "" && s[0] < RuneSelf {
		return rune(s[0]), 1
	}
	return decodeLong(s)
}

func decodeLong(s string) (rune, int) {
	if s == "" {
		return RuneError, 0
	}
	if lead := s[0]; lead >= 0xc2 && len(s) > 1 && !RuneStart(s[1]) {
		r := rune(lead&0x1f)<<6 | rune(s[1]&0x3f)
		if lead < 0xe0 {
			return r, 2
		}
		if len(s) > 2 && !RuneStart(s[2]) {
			r = r<<6&0xffff | rune(s[2]&0x3f)
			if lead < 0xf0 {
				if r >= 0x800 && ValidRune(r) {
					return r, 3
				}
			} else if len(s) > 3 && !RuneStart(s[3]) {
				if r = r<<6 | rune(s[3]&0x3f); 0x10000 <= r && r <= MaxRune {
					return r, 4
				}
			}
		}
	}
	return RuneError, 1
}

func DecodeLastRune(p []byte) (r rune, size int) { return DecodeLastRuneInString(text.View(p)) }

func DecodeLastRuneInString(s string) (r rune, size int) {
	if s == "" {
		return RuneError, 0
	}
	start := len(s) - 1
	for start > 0 && start > len(s)-UTFMax && !RuneStart(s[start]) {
		start--
	}
	if r, size = DecodeRuneInString(s[start:]); start+size == len(s) {
		return r, size
	}
	return RuneError, 1
}

func FullRune(p []byte) bool { return FullRuneInString(text.View(p)) }

func FullRuneInString(s string) bool {
	return s != "" && (s[0] < 0xc2 || len(s) >= UTFMax || isFull(s))
}

func isFull(s string) bool {
	if s[0] > 0xf4 || len(s) >= bits.LeadingZeros8(^s[0]) {
		return true
	}
	if len(s) == 1 {
		return false
	}
	// It is unfinished if more bytes would make it valid.
	padded := [UTFMax]byte{0x80, 0x80, 0x80, 0x80}
	copy(padded[:], s)
	_, size := DecodeRune(padded[:])
	return size <= len(s)
}

func AppendRune(p []byte, r rune) []byte {
	if uint32(r) < RuneSelf {
		return append(p, byte(r))
	}
	return appendLong(p, r)
}

func appendLong(p []byte, r rune) []byte {
	var b [UTFMax]byte
	switch EncodeRune(b[:], r) {
	case 2:
		return append(p, b[0], b[1])
	case 3:
		return append(p, b[0], b[1], b[2])
	}
	return append(p, b[0], b[1], b[2], b[3])
}

func EncodeRune(p []byte, r rune) int {
	if !ValidRune(r) {
		r = RuneError
	}
	switch {
	case r < 0x80:
		p[0] = byte(r)
		return 1
	case r < 0x800:
		p[1], p[0] = tail(r), 0xc0|byte(r>>6)
		return 2
	case r < 0x10000:
		p[2], p[1], p[0] = tail(r), tail(r>>6), 0xe0|byte(r>>12)
		return 3
	}
	p[3], p[2], p[1], p[0] = tail(r), tail(r>>6), tail(r>>12), 0xf0|byte(r>>18)
	return 4
}

func tail(r rune) byte { return 0x80 | byte(r)&0x3f }

func RuneCount(p []byte) int { return RuneCountInString(text.View(p)) }

func RuneCountInString(s string) (n int) {
	n = asciiPrefix(s)
	for i := n; i < len(s); n++ {
		if s[i] < RuneSelf {
			i++
		} else {
			_, size := decodeLong(s[i:])
			i += size
		}
	}
	return n
}

func Valid(p []byte) bool { return ValidString(text.View(p)) }

func ValidString(s string) bool { return len(s) <= 32 && asciiPrefix(s) == len(s) || isValid(s) }

//go:gort host valid_utf8
func isValid(s string) bool

func asciiPrefix(s string) (length int) {
	for length+8 <= len(s) && text.Word(s, length)&text.Highs == 0 {
		length += 8
	}
	for length < len(s) && s[length] < RuneSelf {
		length++
	}
	return length
}
