package testing

import (
	"errors"
	"fmt"
	"internal/testmain"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A setting is a flag. It keeps the text that it was given, which is read where it is used.
type setting struct {
	name, usage string
	kind        kind
	text        string
}

type kind uint8

const (
	anyText kind = iota
	onOrOff
	number
	period
	periodOrCount
)

var (
	artifactsFlag = &setting{"artifacts", "keep what tests put in ArtifactDir, under -test.outputdir", onOrOff, "false"}
	benchFlag     = &setting{"bench", "run the benchmarks that match `regexp`", anyText, ""}
	benchmemFlag  = &setting{"benchmem", "report what benchmarks allocate", onOrOff, "false"}
	benchtimeFlag = &setting{"benchtime", "give each benchmark the time `d`, or with Nx, N rounds", periodOrCount, "1s"}
	countFlag     = &setting{"count", "run each test and benchmark `n` times", number, "1"}
	cpuFlag       = &setting{"cpu", "run everything with each GOMAXPROCS in this `list`", anyText, ""}
	exitZeroFlag  = &setting{"paniconexit0", "make os.Exit(0) in a test a panic", onOrOff, "false"}
	failfastFlag  = &setting{"failfast", "start no test once one has failed", onOrOff, "false"}
	fullpathFlag  = &setting{"fullpath", "give whole paths in messages", onOrOff, "false"}
	listFlag      = &setting{"list", "only print the names that match `regexp`", anyText, ""}
	outputdirFlag = &setting{"outputdir", "keep artifacts in `dir`", anyText, ""}
	parallelFlag  = &setting{"parallel", "let `n` tests run at once", number, strconv.Itoa(runtime.GOMAXPROCS(0))}
	runFlag       = &setting{"run", "run the tests and examples that match `regexp`", anyText, ""}
	shortFlag     = &setting{"short", "ask long tests to do less", onOrOff, "false"}
	shuffleFlag   = &setting{"shuffle", "run in a random order: off, on, or a `seed`", anyText, "off"}
	skipFlag      = &setting{"skip", "leave out what matches `regexp`", anyText, ""}
	timeoutFlag   = &setting{"timeout", "panic if the tests take longer than `d`, unless that is 0", period, "0s"}
	verboseFlag   = &setting{"v", "report every test, and its log", onOrOff, "false"}

	settings = []*setting{
		artifactsFlag, benchFlag, benchmemFlag, benchtimeFlag, countFlag, cpuFlag, failfastFlag, fullpathFlag,
		listFlag, outputdirFlag, exitZeroFlag, parallelFlag, runFlag, shortFlag, shuffleFlag, skipFlag,
		timeoutFlag, verboseFlag,
	}

	initialized bool
)

func (s *setting) String() string   { return s.text }
func (s *setting) IsBoolFlag() bool { return s.kind == onOrOff }
func (s *setting) isOn() bool       { return s.text == "true" }

// count is 0 for a period.
func (s *setting) count() int {
	n, _ := strconv.Atoi(strings.TrimSuffix(s.text, "x"))
	return n
}

func (s *setting) duration() time.Duration {
	d, _ := time.ParseDuration(s.text)
	return d
}

func (s *setting) Get() any {
	switch {
	case s == countFlag:
		return uint(s.count())
	case s.kind == onOrOff:
		return s.isOn()
	case s.kind == number:
		return s.count()
	case s.kind == period:
		return s.duration()
	}
	return s.text
}

func (s *setting) Set(text string) error {
	tried := setting{text: text}
	switch s.kind {
	case onOrOff:
		on, err := strconv.ParseBool(text)
		if text = strconv.FormatBool(on); err != nil {
			return errors.New("it must be true or false")
		}
	case number:
		if _, err := strconv.ParseUint(text, 10, 63); err != nil {
			return errors.New("it must be a number that is not negative")
		}
	case period:
		d, err := time.ParseDuration(text)
		if text = d.String(); err != nil {
			return errors.New("it must be a duration, such as 90s")
		}
	case periodOrCount:
		if tried.duration() <= 0 && (tried.count() <= 0 || !strings.HasSuffix(text, "x")) {
			return errors.New("it must be a duration such as 2s, or a count such as 100x")
		}
	}
	s.text = text
	return nil
}

func Init() {
	if !initialized && testmain.Define != nil {
		for _, s := range settings {
			testmain.Define(s, "test."+s.name, s.usage)
		}
	}
	initialized = true
}

func parseFlags() {
	if testmain.Parse != nil {
		testmain.Parse()
	} else if complaint := parseArguments(os.Args[1:]); complaint != "" {
		fmt.Fprintf(os.Stderr, "%s\nUsage of %s:\n", complaint, os.Args[0])
		for _, s := range settings {
			fmt.Fprintf(os.Stderr, "  -test.%s\n    \t%s\n", s.name, s.usage)
		}
		os.Exit(2)
	}
}

func parseArguments(words []string) (complaint string) {
next:
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && words[0] != "--" {
		name, text, hasText := strings.Cut(strings.TrimPrefix(words[0][1:], "-"), "=")
		words = words[1:]
		for _, s := range settings {
			switch {
			case name != "test."+s.name:
				continue
			case hasText:
			case s.IsBoolFlag():
				text = "true"
			case len(words) == 0:
				return "flag needs an argument: -" + name
			default:
				text, words = words[0], words[1:]
			}
			if err := s.Set(text); err != nil {
				return fmt.Sprintf("invalid value %q for flag -%s: %v", text, name, err)
			}
			continue next
		}
		return "flag provided but not defined: -" + name
	}
	return ""
}

func (s *setting) isOnFor(function string) bool {
	if !initialized {
		panic("testing: " + function + " called before Init")
	}
	return s.isOn()
}

func Short() bool   { return shortFlag.isOnFor("Short") }
func Verbose() bool { return verboseFlag.isOnFor("Verbose") }

//go:gort host is_test
func Testing() bool

// processorCounts returns each GOMAXPROCS to run with.
func processorCounts() (counts []int) {
	for _, word := range strings.Split(cpuFlag.text, ",") {
		if word = strings.TrimSpace(word); word != "" {
			n, _ := strconv.Atoi(word)
			if counts = append(counts, n); n <= 0 {
				refuse("invalid value %q for -test.cpu", word)
			}
		}
	}
	if counts == nil {
		return []int{runtime.GOMAXPROCS(0)}
	}
	return counts
}

func refuse(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "testing: "+format+"\n", args...)
	os.Exit(1)
}
