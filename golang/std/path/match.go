package path

import (
	"errors"
	"internal/text"
	"unicode/utf8"
)

var ErrBadPattern = errors.New("syntax error in pattern")

func Match(pattern, name string) (matched bool, err error) {
	for rest := pattern; rest != ""; {
		if _, rest, err = matchOne(rest, 0); err != nil {
			return false, err
		}
	}
	return match(pattern, name), nil
}

// match goes back only to the last star, which is enough, so its time is at worst quadratic.
func match(pattern, name string) bool {
	afterStar, starName := "", ""
	for name != "" || pattern != "" {
		if pattern != "" && pattern[0] == '*' {
			pattern, afterStar, starName = pattern[1:], pattern[1:], name
			continue
		}
		if r, size := utf8.DecodeRuneInString(name); size > 0 && pattern != "" {
			if ok, rest, _ := matchOne(pattern, r); ok {
				pattern, name = rest, name[size:]
				continue
			}
		}
		_, size := utf8.DecodeRuneInString(starName)
		if size == 0 || starName[0] == '/' {
			return false
		}
		pattern, name, starName = afterStar, starName[size:], starName[size:]
	}
	return true
}

// matchOne tests a rune against the first term of a pattern.
func matchOne(pattern string, r rune) (ok bool, rest string, err error) {
	if pattern[0] == '?' {
		return r != '/', pattern[1:], nil
	}
	if pattern[0] != '[' {
		literal, rest, err := cutRune(pattern, "")
		return literal == r, rest, err
	}
	negated := len(pattern) > 1 && pattern[1] == '^'
	if rest = pattern[1:]; negated {
		rest = rest[1:]
	}
	for {
		var low, high rune
		low, rest, err = cutRune(rest, "-]")
		if high = low; err == nil && rest != "" && rest[0] == '-' {
			high, rest, err = cutRune(rest[1:], "-]")
		}
		if ok = ok || low <= r && r <= high; err != nil {
			return false, "", err
		} else if rest != "" && rest[0] == ']' {
			return ok != negated, rest[1:], nil
		}
	}
}

// cutRune reads a rune, which must have a backslash if it is one of the reserved.
func cutRune(pattern, reserved string) (r rune, rest string, err error) {
	if pattern == "" || pattern == `\` || text.Has(reserved, pattern[0]) {
		return 0, "", ErrBadPattern
	}
	if pattern[0] == '\\' {
		pattern = pattern[1:]
	}
	r, size := utf8.DecodeRuneInString(pattern)
	return r, pattern[size:], nil
}
