package fs

import (
	"internal/text"
	"path"
)

// Go refuses a pattern with more elements than this.
const mostElements = 10_000

func Glob(fsys FS, pattern string) (matches []string, err error) {
	if direct, ok := fsys.(GlobFS); ok {
		return direct.Glob(pattern)
	}
	if _, err := path.Match(pattern, ""); err != nil || text.CountByte(pattern, '/') > mostElements {
		return nil, path.ErrBadPattern
	}
	matches = []string{"."}
	for pattern += "/"; pattern != "" && matches != nil; {
		slash := text.IndexByte(pattern, '/')
		matches, pattern = descend(fsys, matches, pattern[:slash]), pattern[slash+1:]
	}
	return matches, nil
}

// descend returns what matches one element of a pattern, in any of the directories.
func descend(fsys FS, dirs []string, element string) (found []string) {
	isLiteral := !text.Has(element, '*') && !text.Has(element, '?') && !text.Has(element, '[') && !text.Has(element, '\\')
	for _, dir := range dirs {
		if isLiteral {
			if _, err := Stat(fsys, join(dir, element)); err == nil {
				found = append(found, join(dir, element))
			}
			continue
		}
		entries, _ := ReadDir(fsys, dir)
		for _, entry := range entries {
			if matched, _ := path.Match(element, entry.Name()); matched {
				found = append(found, join(dir, entry.Name()))
			}
		}
	}
	return found
}
