package reflect

import (
	"internal/text"
	"strconv"
)

type StructTag string

func (tag StructTag) Get(key string) string {
	value, _ := tag.Lookup(key)
	return value
}

func (tag StructTag) Lookup(key string) (value string, ok bool) {
	for rest := string(tag); rest != ""; {
		if rest[0] == ' ' {
			rest = rest[1:]
			continue
		}
		colon := text.Index(rest, `:"`)
		if colon <= 0 || text.Has(rest[:colon], ' ') {
			break
		}
		quoted, err := strconv.QuotedPrefix(rest[colon+1:])
		if err != nil {
			break
		}
		if rest[:colon] == key {
			value, _ = strconv.Unquote(quoted)
			return value, true
		}
		rest = rest[colon+1+len(quoted):]
	}
	return "", false
}
