package strings

import (
	"internal/text"
	"io"
)

type Replacer struct {
	// The pairs that may match at each byte, in their given order. One with nothing to replace is in
	// every list, and in the last, which is for the end of the text.
	candidates *[257][]replacement
}

type replacement struct{ old, new string }

func NewReplacer(oldnew ...string) *Replacer {
	if len(oldnew)%2 != 0 {
		panic("strings.NewReplacer: odd argument count")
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
	return &Replacer{candidates}
}

func (r *Replacer) Replace(s string) string {
	var out []byte
	copied := 0
	for i := 0; i <= len(s) && r.candidates != nil; {
		list, step, inserted := r.candidates[256], 1, false
		if i < len(s) {
			list = r.candidates[s[i]]
		}
		for _, pair := range list {
			if !HasPrefix(s[i:], pair.old) || pair.old == "" && inserted {
				continue
			}
			if out == nil {
				out = make([]byte, 0, len(s)+len(pair.new))
			}
			out, copied = append(append(out, s[copied:i]...), pair.new...), i+len(pair.old)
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
