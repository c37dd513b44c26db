// Package path takes apart and joins paths that have slashes, by their text alone.
package path

import "internal/text"

func IsAbs(path string) bool { return path != "" && path[0] == '/' }

func Split(path string) (dir, file string) {
	start := text.LastIndexByte(path, '/') + 1
	return path[:start], path[start:]
}

func Dir(path string) string {
	dir, _ := Split(path)
	return Clean(dir)
}

func Base(path string) string {
	for len(path) > 1 && path[len(path)-1] == '/' {
		path = path[:len(path)-1]
	}
	if _, file := Split(path); file != "" {
		return file
	}
	return Clean(path)
}

func Ext(path string) string {
	_, file := Split(path)
	if dot := text.LastIndexByte(file, '.'); dot >= 0 {
		return file[dot:]
	}
	return ""
}

func Join(elem ...string) string {
	joined := make([]byte, 0, 128)
	for _, element := range elem {
		if element != "" {
			joined = append(append(joined, element...), '/')
		}
	}
	if len(joined) == 0 {
		return ""
	}
	return Clean(string(joined))
}

// Clean allocates nothing for a short path that only loses its end, or is clean already.
func Clean(path string) string {
	// Each element is kept with a slash after it. Those below the floor are the root, or "..".
	out, floor := make([]byte, 0, 128), 0
	if IsAbs(path) {
		out, floor = append(out, '/'), 1
	}
	for start, end := 0, 0; start < len(path); start = end + 1 {
		for end = start; end < len(path) && path[end] != '/'; {
			end++
		}
		switch element := path[start:end]; {
		case element == "" || element == ".":
		case element != "..":
			out = append(append(out, element...), '/')
		case len(out) > floor:
			out = out[:text.LastIndexByte(text.View(out[:len(out)-1]), '/')+1]
		case !IsAbs(path):
			out, floor = append(out, "../"...), floor+3
		}
	}
	if len(out) == 0 {
		return "."
	}
	if out = out[:max(len(out)-1, 1)]; len(out) <= len(path) && path[:len(out)] == text.View(out) {
		return path[:len(out)]
	}
	return string(out)
}
