package testing

import (
	"fmt"
	"internal/text"
	"strconv"
	"strings"
	"unicode"
)

//go:gort host pattern_error
func patternError(buffer []byte, pattern string) int

//go:gort host pattern_matches
func patternMatches(pattern, name string) bool

func checkPattern(pattern, where string) {
	if why := text.Fetch(func(buffer []byte) int { return patternError(buffer, pattern) }); why != "" {
		refuse("invalid regexp %s (%q): %s", where, pattern, why)
	}
}

// A filter has alternatives, each with a regular expression for every level of a name.
type filter [][]string

// parseFilter cuts at each bar and slash that is outside brackets and parentheses.
func parseFilter(s *setting) (f filter) {
	var levels []string
	pattern, start, depth, inClass := s.text, 0, 0, false
	for i := 0; i <= len(pattern) && pattern != ""; i++ {
		switch {
		case i == len(pattern) || depth == 0 && !inClass && (pattern[i] == '/' || pattern[i] == '|'):
			level := printable(pattern[start:i])
			checkPattern(level, fmt.Sprintf("for element %d of -test.%s", len(levels), s.name))
			if levels, start = append(levels, level), i+1; i == len(pattern) || pattern[i] == '|' {
				f, levels = append(f, levels), nil
			}
		case pattern[i] == '\\' && i+1 < len(pattern):
			i++
		case pattern[i] == '[' || pattern[i] == ']':
			inClass = pattern[i] == '['
		case pattern[i] == '(' && !inClass:
			depth++
		case pattern[i] == ')' && !inClass:
			depth--
		}
	}
	return f
}

// match is partial if the filter goes on to levels below the name.
func (f filter) match(name string) (matches, partial bool) {
	parts := strings.Split(name, "/")
next:
	for _, levels := range f {
		for i := range min(len(levels), len(parts)) {
			if !patternMatches(levels[i], parts[i]) {
				continue next
			}
		}
		return true, len(parts) < len(levels)
	}
	return false, false
}

// A selection gives tests their names, and says which are to run.
type selection struct {
	wanted, unwanted filter
	uses             map[string]int // how often each name has been asked for
	given            map[string]bool
}

func newSelection(wanted *setting) *selection {
	return &selection{parseFilter(wanted), parseFilter(skipFlag), map[string]int{}, map[string]bool{}}
}

func (s *selection) includes(name string) (included, partly bool) {
	if unwanted, partial := s.unwanted.match(name); unwanted && !partial {
		return false, false
	}
	included, partly = s.wanted.match(name)
	return included || s.wanted == nil, partly
}

// nameFor numbers a name that is empty or taken.
func (s *selection) nameFor(parent *common, name string) string {
	if parent.parent == nil {
		return name
	}
	base := parent.name + "/" + printable(name)
	lock.Lock()
	defer lock.Unlock()
	for {
		full := base
		if s.uses[base] > 0 || name == "" {
			full = fmt.Sprintf("%s#%02d", base, s.uses[base])
		}
		if s.uses[base]++; !s.given[full] {
			s.given[full] = true
			return full
		}
	}
}

// printable makes a name one word that shows all that is in it.
func printable(name string) string {
	var word strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			word.WriteByte('_')
		case strconv.IsPrint(r):
			word.WriteRune(r)
		default:
			word.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return word.String()
}
