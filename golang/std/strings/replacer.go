package strings

import (
	"internal/text"
	"io"
)

type Replacer struct {
	// The pairs that may match at each byte, in their given order. One with nothing to replace is in
	// every list, and in the last, which is for the end of the text.
	candidates *[257][]replacement
	// Two common cases have quicker ways.
	only  replacement
	bytes *[256]byte
}

type replacement struct{ old, new string }

func NewReplacer(oldnew ...string) *Replacer {
	if len(oldnew)%2 != 0 {
		panic("strings.NewReplacer: odd argument count")
	} else if len(oldnew) == 2 && len(oldnew[0]) > 0 && len(oldnew[0])+len(oldnew[1]) > 2 {
		return &Replacer{only: replacement{oldnew[0], oldnew[1]}}
	} else if table := byteTable(oldnew); table != nil {
		return &Replacer{bytes: table}
	}
	candidates := new([257][]replacement)
	for i := 0; i < len(oldnew); i += 2 {
		pair, lists := replacement{oldnew[i], oldnew[i+1]}, candidates[:]
		if pair.old != "" {
			lists = lists[pair.old[0]:][:1]
		}
		for j := range lists {
			lists[j] = append(lists[j], pair)
		}
	}
	return &Replacer{candidates: candidates}
}

// byteTable returns nil unless each pair is of single bytes.
func byteTable(oldnew []string) *[256]byte {
	for _, s := range oldnew {
		if len(s) != 1 {
			return nil
		}
	}
	table := new([256]byte)
	for i := range table {
		table[i] = byte(i)
	}
	for i := len(oldnew) - 2; i >= 0; i -= 2 {
		table[oldnew[i][0]] = oldnew[i+1][0]
	}
	return table
}

func translate(s string, table *[256]byte) string {
	for i := range len(s) {
		if table[s[i]] != s[i] {
			out := []byte(s)
			for ; i < len(out); i++ {
				out[i] = table[out[i]]
			}
			return text.View(out)
		}
	}
	return s
}

func (r *Replacer) Replace(s string) string {
	candidates := r.candidates
	if r.bytes != nil {
		return translate(s, r.bytes)
	} else if candidates == nil {
		return ReplaceAll(s, r.only.old, r.only.new)
	}
	var out []byte
	copied := 0
	for i := 0; i <= len(s); {
		for i < len(s) && len(candidates[s[i]]) == 0 {
			i++
		}
		list, step, inserted := candidates[256], 1, false
		if i < len(s) {
			list = candidates[s[i]]
		}
		for _, pair := range list {
			if len(pair.old) > 1 && !HasPrefix(s[i:], pair.old) || pair.old == "" && inserted {
				continue
			}
			if out == nil {
				out = make([]byte, 0, len(s)+len(s)/4+len(pair.new))
			}
			if copied < i {
				out = append(out, s[copied:i]...)
			}
			out, copied = append(out, pair.new...), i+len(pair.old)
			if inserted = true; pair.old != "" {
				step = len(pair.old)
				break
			}
		}
		i += step
	}
	if out == nil {
		return s
	}
	return text.View(append(out, s[copied:]...))
}

func (r *Replacer) WriteString(w io.Writer, s string) (n int, err error) {
	return io.WriteString(w, r.Replace(s))
}
