package debug

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
)

type BuildInfo struct {
	GoVersion string         `json:",omitempty"`
	Path      string         `json:",omitempty"`
	Main      Module         `json:""`
	Deps      []*Module      `json:",omitempty"`
	Settings  []BuildSetting `json:",omitempty"`
}

type Module struct {
	Path    string  `json:",omitempty"`
	Version string  `json:",omitempty"`
	Sum     string  `json:",omitempty"`
	Replace *Module `json:",omitempty"`
}

type BuildSetting struct {
	Key   string `json:",omitempty"`
	Value string `json:",omitempty"`
}

// ReadBuildInfo knows the version of Go and the target, but no modules.
func ReadBuildInfo() (info *BuildInfo, ok bool) {
	settings := []BuildSetting{{"-compiler", runtime.Compiler}, {"CGO_ENABLED", "0"}, {"GOARCH", runtime.GOARCH}, {"GOOS", runtime.GOOS}}
	return &BuildInfo{GoVersion: runtime.Version(), Settings: settings}, true
}

// The text has a line for each thing, which is a word and fields, with tabs between them.

func (bi *BuildInfo) String() (text string) {
	if bi.GoVersion != "" {
		text += "go\t" + bi.GoVersion + "\n"
	}
	if bi.Path != "" {
		text += "path\t" + bi.Path + "\n"
	}
	if bi.Main != (Module{}) {
		text += bi.Main.lines("mod")
	}
	for _, dependency := range bi.Deps {
		text += dependency.lines("dep")
	}
	for _, setting := range bi.Settings {
		text += "build\t" + quotedKey(setting.Key) + "=" + quotedValue(setting.Value) + "\n"
	}
	return text
}

func (m *Module) lines(word string) string {
	start := word + "\t" + m.Path + "\t" + m.Version
	if m.Replace != nil {
		return start + "\n" + m.Replace.lines("=>") + "\n"
	}
	return start + "\t" + m.Sum + "\n"
}

func quotedKey(key string) string {
	if key == "" || strings.Contains(key, "=") {
		return strconv.Quote(key)
	}
	return quotedValue(key)
}

func quotedValue(value string) string {
	if strings.ContainsAny(value, " \t\r\n\"`") {
		return strconv.Quote(value)
	}
	return value
}

func ParseBuildInfo(data string) (bi *BuildInfo, err error) {
	bi = new(BuildInfo)
	var last *Module
	lines := strings.Split(data, "\n")
	for i, line := range lines[:len(lines)-1] {
		switch word, rest, hasTab := strings.Cut(line, "\t"); {
		case !hasTab:
		case word == "path":
			bi.Path = rest
		case word == "mod":
			last, err = &bi.Main, bi.Main.parse(rest)
		case word == "dep":
			last = new(Module)
			bi.Deps, err = append(bi.Deps, last), last.parse(rest)
		case word == "=>" && last == nil:
			err = errors.New("a replacement follows no module")
		case word == "=>":
			last.Replace = new(Module)
			last, err = nil, last.Replace.parse(rest)
		case word == "build":
			var setting BuildSetting
			err = setting.parse(rest)
			bi.Settings = append(bi.Settings, setting)
		}
		if err != nil {
			return nil, errors.New("could not parse Go build info: line " + strconv.Itoa(i+1) + ": " + err.Error())
		}
	}
	return bi, nil
}

func (m *Module) parse(line string) error {
	fields := append(strings.Split(line, "\t"), "")
	if len(fields) != 3 && len(fields) != 4 {
		return errors.New("a module has a path, a version and perhaps a sum")
	}
	*m = Module{Path: fields[0], Version: fields[1], Sum: fields[2]}
	return nil
}

func (s *BuildSetting) parse(line string) error {
	key, _, _ := strings.Cut(line, "=")
	if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] != '\'' {
		key = quoted
	}
	value, hasValue := strings.CutPrefix(line[len(key):], "=")
	var keyIsGood, valueIsGood bool
	s.Key, keyIsGood = unquoted(key, quotedKey)
	if s.Value, valueIsGood = unquoted(value, quotedValue); !hasValue || !keyIsGood || !valueIsGood {
		return errors.New("a setting is KEY=VALUE, each in quotes if it needs them")
	}
	return nil
}

func unquoted(s string, quoteIfNeeded func(string) string) (string, bool) {
	if s != "" && (s[0] == '"' || s[0] == '`') {
		plain, err := strconv.Unquote(s)
		return plain, err == nil
	}
	return s, quoteIfNeeded(s) == s
}
