package strconv

import (
	"internal/text"
	"internal/ucd"
	"unicode/utf8"
)

// The characters that have an escape of one letter, and those letters.
const controls, controlLetters = "\a\b\f\n\r\t\v\\", `abfnrtv\`

func IsPrint(r rune) bool   { return ucd.IsPrint(r) }
func IsGraphic(r rune) bool { return ucd.IsGraphic(r) }

// A repertoire is what may stand unescaped beyond ASCII.
type repertoire ucd.Class

const (
	ascii     repertoire = 0
	printable            = repertoire(ucd.Visible)
	graphic              = repertoire(ucd.Visible | ucd.Separator)
)

func appendEscape(dst []byte, letter byte, r rune, count int) []byte {
	dst = append(dst, '\\', letter)
	for shift := 4 * (count - 1); shift >= 0; shift -= 4 {
		dst = append(dst, digits[r>>shift&15])
	}
	return dst
}

func (plain repertoire) appendRune(dst []byte, r rune, quote byte) []byte {
	switch {
	case r == rune(quote) || r == '\\':
		return append(dst, '\\', byte(r))
	case ' ' <= r && r < 0x7f:
		return append(dst, byte(r))
	case r < utf8.RuneSelf:
		if i := text.IndexByte(controls, byte(r)); i >= 0 {
			return append(dst, '\\', controlLetters[i])
		}
		return appendEscape(dst, 'x', r, 2)
	case ucd.Is(r, ucd.Class(plain)):
		return utf8.AppendRune(dst, r)
	case r < 0x10000:
		return appendEscape(dst, 'u', r, 4)
	}
	return appendEscape(dst, 'U', r, 8)
}

func (plain repertoire) quote(dst []byte, s string) []byte {
	dst = append(text.Grow(dst, len(s)+2), '"')
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c < 0x7f && c != '"' && c != '\\' {
			dst, i = append(dst, c), i+1
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 {
			dst = appendEscape(dst, 'x', rune(s[i]), 2)
		} else {
			dst = plain.appendRune(dst, r, '"')
		}
		i += size
	}
	return append(dst, '"')
}

func (plain repertoire) quoteRune(dst []byte, r rune) []byte {
	if !utf8.ValidRune(r) {
		r = utf8.RuneError
	}
	return append(plain.appendRune(append(dst, '\''), r, '\''), '\'')
}

func AppendQuote(dst []byte, s string) []byte            { return printable.quote(dst, s) }
func AppendQuoteToASCII(dst []byte, s string) []byte     { return ascii.quote(dst, s) }
func AppendQuoteToGraphic(dst []byte, s string) []byte   { return graphic.quote(dst, s) }
func AppendQuoteRune(dst []byte, r rune) []byte          { return printable.quoteRune(dst, r) }
func AppendQuoteRuneToASCII(dst []byte, r rune) []byte   { return ascii.quoteRune(dst, r) }
func AppendQuoteRuneToGraphic(dst []byte, r rune) []byte { return graphic.quoteRune(dst, r) }

func Quote(s string) string            { return text.View(printable.quote(nil, s)) }
func QuoteToASCII(s string) string     { return text.View(ascii.quote(nil, s)) }
func QuoteToGraphic(s string) string   { return text.View(graphic.quote(nil, s)) }
func QuoteRune(r rune) string          { return text.View(printable.quoteRune(nil, r)) }
func QuoteRuneToASCII(r rune) string   { return text.View(ascii.quoteRune(nil, r)) }
func QuoteRuneToGraphic(r rune) string { return text.View(graphic.quoteRune(nil, r)) }

func CanBackquote(s string) bool {
	for _, r := range s {
		if r < ' ' && r != '\t' || r == '`' || r == 0x7f || r == '\ufeff' {
			return false
		}
	}
	return utf8.ValidString(s)
}

func UnquoteChar(s string, quote byte) (value rune, multibyte bool, tail string, err error) {
	switch {
	case s == "" || s == `\` || s[0] == quote && (quote == '"' || quote == '\''):
		return 0, false, "", ErrSyntax
	case s[0] != '\\':
		value, size := utf8.DecodeRuneInString(s)
		return value, s[0] >= utf8.RuneSelf, s[size:], nil
	}
	start, end, base := 2, 4, 16
	switch letter := s[1]; {
	case text.Has(controlLetters, letter):
		return rune(controls[text.IndexByte(controlLetters, letter)]), false, s[2:], nil
	case letter == quote && (quote == '"' || quote == '\''):
		return rune(quote), false, s[2:], nil
	case letter == 'u':
		end, multibyte = 6, true
	case letter == 'U':
		end, multibyte = 10, true
	case letter != 'x':
		start, base = 1, 8
	}
	if end <= len(s) {
		code, err := parseUint(s[start:end], base, 32)
		if err == nil && (code < 0x100 || multibyte && utf8.ValidRune(rune(code))) {
			return rune(code), multibyte, s[end:], nil
		}
	}
	return 0, false, "", ErrSyntax
}

func isVerbatim(s string) bool {
	return !text.Has(s, '\\') && !text.Has(s, '\n') && !text.Has(s, '\r') && utf8.ValidString(s)
}

// cutQuoted reads the literal at the start of s, and says how long it is, or 0 if there is none.
func cutQuoted(s string) (value string, length int) {
	if len(s) < 2 || !text.Has("\"'`", s[0]) {
		return "", 0
	}
	quote, rest, count := s[0], s[1:], 0
	end := max(text.IndexByte(rest, quote), 0)
	if inside := rest[:end]; end > 0 && quote != '\'' && isVerbatim(inside) {
		return inside, end + 2
	}
	bytes := make([]byte, 0, end)
	for ; rest != "" && rest[0] != quote; count++ {
		if quote == '`' {
			if rest[0] != '\r' {
				bytes = append(bytes, rest[0])
			}
			rest = rest[1:]
			continue
		}
		if c := rest[0]; ' ' <= c && c < utf8.RuneSelf && c != '\\' {
			bytes, rest = append(bytes, c), rest[1:]
			continue
		}
		r, multibyte, tail, err := UnquoteChar(rest, quote)
		switch {
		case err != nil || rest[0] == '\n':
			return "", 0
		case multibyte:
			bytes = utf8.AppendRune(bytes, r)
		default:
			bytes = append(bytes, byte(r))
		}
		rest = tail
	}
	if rest == "" || quote == '\'' && count != 1 {
		return "", 0
	}
	return text.View(bytes), len(s) - len(rest) + 1
}

func QuotedPrefix(s string) (string, error) {
	if _, length := cutQuoted(s); length > 0 {
		return s[:length], nil
	}
	return "", ErrSyntax
}

func Unquote(s string) (string, error) {
	if value, length := cutQuoted(s); length > 0 && length == len(s) {
		return value, nil
	}
	return "", ErrSyntax
}
