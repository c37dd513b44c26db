// Bytes and strings: a JSON-like parser into maps and slices, a printer, and a compressor.
package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

type parser struct {
	text string
	at   int
}

func (p *parser) peek() byte {
	for p.text[p.at] == ' ' || p.text[p.at] == ',' || p.text[p.at] == ':' {
		p.at++
	}
	return p.text[p.at]
}

func (p *parser) value() any {
	switch first := p.peek(); first {
	case '{':
		object := map[string]any{}
		for p.at++; p.peek() != '}'; {
			key := p.value().(string)
			object[key] = p.value()
		}
		p.at++
		return object
	case '[':
		var list []any
		for p.at++; p.peek() != ']'; {
			list = append(list, p.value())
		}
		p.at++
		return list
	case '"':
		var word []byte
		for p.at++; p.text[p.at] != '"'; p.at++ {
			word = append(word, p.text[p.at])
		}
		p.at++
		return string(word)
	}
	n := 0
	for ; '0' <= p.text[p.at] && p.text[p.at] <= '9'; p.at++ {
		n = n*10 + int(p.text[p.at]-'0')
	}
	return n
}

func render(out *strings.Builder, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range []string{"name", "tags", "size"} {
			out.WriteString(key + "=")
			render(out, value[key])
		}
	case []any:
		for _, element := range value {
			render(out, element)
			out.WriteByte(';')
		}
	case string:
		for _, r := range value {
			out.WriteRune(unicode.ToUpper(r))
		}
	case int:
		out.WriteString(strconv.Itoa(value))
	}
}

// compress gives the codes of Lempel, Ziv and Welch.
func compress(data []byte) (codes []int) {
	known, start := map[string]int{}, 0
	for end := 2; end <= len(data); end++ {
		if _, ok := known[string(data[start:end])]; !ok {
			codes = append(codes, known[string(data[start:end-1])])
			known[string(data[start:end])], start = len(known), end-1
		}
	}
	return codes
}

func main() {
	document := "["
	for i := range 1500 {
		document += fmt.Sprintf(`{"name": "café number %d", "tags": ["red", "group %d", %d], "size": %d}, `, i, i%17, i%5, i*i)
	}
	document += "]"
	letters, codes := 0, 0
	for round := range 300 {
		var out strings.Builder
		render(&out, (&parser{text: document}).value())
		if letters += out.Len(); round%4 == 0 {
			codes += len(compress([]byte(out.String())))
		}
	}
	fmt.Println(len(document), letters, codes)
}
