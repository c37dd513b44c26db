package testing

import (
	"fmt"
	"internal/exit"
	"internal/testmain"
	"math/rand"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

type InternalTest struct {
	Name string
	F    func(*T)
}

type M struct {
	tests       []InternalTest
	benchmarks  []InternalBenchmark
	fuzzTargets []InternalFuzzTarget
	examples    []InternalExample
	deadline    time.Time
}

// MainStart has no use for deps.
func MainStart(deps any, tests []InternalTest, benchmarks []InternalBenchmark, fuzzTargets []InternalFuzzTarget, examples []InternalExample) *M {
	if Init(); testmain.Parse == nil {
		// TestMain has no flag.Parse to call before it asks for Short.
		parseFlags()
	}
	return &M{tests: tests, benchmarks: benchmarks, fuzzTargets: fuzzTargets, examples: examples}
}

// Main and the three that follow match names themselves, and have no use for matchString.
func Main(matchString func(pat, str string) (bool, error), tests []InternalTest, benchmarks []InternalBenchmark, examples []InternalExample) {
	os.Exit(MainStart(nil, tests, benchmarks, nil, examples).Run())
}

func RunTests(matchString func(pat, str string) (bool, error), tests []InternalTest) (ok bool) {
	ran, ok := new(M).runTests(tests, processorCounts())
	warnUnless(ran)
	return ok
}

func RunBenchmarks(matchString func(pat, str string) (bool, error), benchmarks []InternalBenchmark) {
	runBenchmarks(benchmarks, processorCounts())
}

func RunExamples(matchString func(pat, str string) (bool, error), examples []InternalExample) (ok bool) {
	_, ok = runExamples(examples)
	return ok
}

func warnUnless(ran bool) {
	if !ran {
		fmt.Fprintln(os.Stderr, "testing: warning: no tests to run")
	}
}

func (m *M) Run() (code int) {
	parseFlags()
	exit.ZeroPanics = exitZeroFlag.isOn()
	switch {
	case parallelFlag.count() < 1:
		fmt.Fprintln(os.Stderr, "testing: -parallel can only be given a positive integer")
		code = 2
	case listFlag.text != "":
		m.list()
	case m.runAll():
		fmt.Println("PASS")
	default:
		fmt.Println("FAIL")
		code = 1
	}
	exit.ZeroPanics, testmain.ExitCode = false, code
	return code
}

func (m *M) list() {
	checkPattern(listFlag.text, "in -test.list")
	show := func(name string) {
		if patternMatches(listFlag.text, name) {
			fmt.Println(name)
		}
	}
	for _, test := range m.tests {
		show(test.Name)
	}
	for _, benchmark := range m.benchmarks {
		show(benchmark.Name)
	}
	for _, target := range m.fuzzTargets {
		show(target.Name)
	}
	for _, example := range m.examples {
		show(example.Name)
	}
}

func (m *M) runAll() (ok bool) {
	if shuffleFlag.text != "off" {
		m.shuffle()
	}
	if artifactsFlag.isOn() {
		if artifactsFolder = outputdirFlag.text + "/_artifacts"; !strings.HasPrefix(outputdirFlag.text, "/") {
			here, _ := os.Getwd()
			artifactsFolder = here + "/" + strings.TrimPrefix(artifactsFolder, "/")
		}
	}
	var seeds []InternalTest
	for _, target := range m.fuzzTargets {
		seeds = append(seeds, InternalTest{target.Name, target.runSeeds})
	}
	processors, stopAlarm := processorCounts(), m.setAlarm()
	ranTests, testsPassed := m.runTests(m.tests, processors)
	ranSeeds, seedsPassed := m.runTests(seeds, processors)
	ranExamples, examplesPassed := runExamples(m.examples)
	stopAlarm()
	warnUnless(ranTests || ranSeeds || ranExamples || benchFlag.text != "")
	return testsPassed && seedsPassed && examplesPassed && runBenchmarks(m.benchmarks, processors)
}

func (m *M) shuffle() {
	seed, err := strconv.ParseInt(shuffleFlag.text, 10, 64)
	if shuffleFlag.text == "on" {
		seed = time.Now().UnixNano()
	} else if err != nil {
		refuse("-shuffle takes off, on or a number, and not %q", shuffleFlag.text)
	}
	fmt.Println("-test.shuffle", seed)
	random := rand.New(rand.NewSource(seed))
	random.Shuffle(len(m.tests), func(i, j int) { m.tests[i], m.tests[j] = m.tests[j], m.tests[i] })
	random.Shuffle(len(m.benchmarks), func(i, j int) { m.benchmarks[i], m.benchmarks[j] = m.benchmarks[j], m.benchmarks[i] })
}

func (m *M) setAlarm() (stop func() bool) {
	limit := timeoutFlag.duration()
	if limit <= 0 {
		return func() bool { return false }
	}
	m.deadline = time.Now().Add(limit)
	return time.AfterFunc(limit, func() {
		var lines []string
		lock.Lock()
		for test, started := range running {
			lines = append(lines, "\n\t"+test.name+" ("+time.Since(started).Round(time.Second).String()+")")
		}
		lock.Unlock()
		if slices.Sort(lines); lines != nil {
			lines[0] = "\nrunning tests:" + lines[0]
		}
		panic("test timed out after " + limit.String() + strings.Join(lines, ""))
	}).Stop
}

func (m *M) runTests(tests []InternalTest, processors []int) (ran, ok bool) {
	ok = true
	for _, count := range processors {
		runtime.GOMAXPROCS(count)
		for range countFlag.count() {
			root := newTest(&tree{
				selection: newSelection(runFlag),
				out:       os.Stdout,
				verbose:   verboseFlag.isOn(),
				deadline:  m.deadline,
				slots:     make(chan struct{}, parallelFlag.count()),
			})
			root.slots <- struct{}{}
			tRunner(root, func(root *T) {
				for _, test := range tests {
					root.Run(test.Name, test.F)
				}
			})
			if ran, ok = ran || root.ranAny, ok && !root.Failed(); !ran {
				break
			}
		}
	}
	return ran, ok
}
