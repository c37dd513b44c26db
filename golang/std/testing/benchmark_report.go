package testing

import (
	"fmt"
	"internal/testmain"
	"os"
	"runtime"
	"strconv"
	"strings"
)

type InternalBenchmark struct {
	Name string
	F    func(b *B)
}

// A benchmarkReport is the table of a run with -test.bench.
type benchmarkReport struct {
	processors  []int
	nameWidth   int
	suffixWidth int
	hasHeading  bool
}

func suffix(processors int) string {
	if processors == 1 {
		return ""
	}
	return "-" + strconv.Itoa(processors)
}

func runBenchmarks(benchmarks []InternalBenchmark, processors []int) (ok bool) {
	if benchFlag.text == "" {
		return true
	}
	report := &benchmarkReport{processors: processors}
	for _, count := range processors {
		report.suffixWidth = max(report.suffixWidth, len(suffix(count)))
	}
	root := &B{report: report}
	root.tree = &tree{selection: newSelection(benchFlag), out: os.Stdout, verbose: verboseFlag.isOn()}
	for _, benchmark := range benchmarks {
		if included, _ := root.includes(benchmark.Name); included {
			report.nameWidth = max(report.nameWidth, len(benchmark.Name)+2*report.suffixWidth+1)
		}
	}
	for _, benchmark := range benchmarks {
		root.Run(benchmark.Name, benchmark.F)
	}
	return !root.Failed()
}

func (r *benchmarkReport) printHeading() {
	if r.hasHeading {
		return
	}
	r.hasHeading = true
	if fmt.Printf("goos: %s\ngoarch: %s\n", runtime.GOOS, runtime.GOARCH); testmain.ImportPath != "" {
		fmt.Println("pkg:", testmain.ImportPath)
	}
	description, _ := os.ReadFile("/proc/cpuinfo")
	if _, rest, found := strings.Cut(string(description), "model name\t: "); found {
		model, _, _ := strings.Cut(rest, "\n")
		fmt.Println("cpu:", model)
	}
}

func (b *B) Run(name string, f func(b *B)) bool {
	b.hasChildren = true
	child := func() *B {
		return &B{common: common{tree: b.tree, parent: &b.common, name: name, isBench: true}, body: f, report: b.report}
	}
	if b.report == nil {
		only := child()
		if only.runRound(1) && !only.hasChildren {
			only.sum = only.measure()
		}
		b.sum.add(only.sum)
		return !only.Failed()
	}
	name = b.nameFor(&b.common, name)
	included, partly := b.includes(name)
	if !included {
		return true
	}
	first := child()
	if first.hasChildren = partly; b.parent != nil {
		first.creator = callers()
	}
	if !first.probe() {
		return !first.Failed()
	}
	b.report.printHeading()
	passed := true
	for _, processors := range b.report.processors {
		for range countFlag.count() {
			passed = first.printRow(processors) && passed
			first = child()
		}
	}
	return passed
}

// probe runs a round of one, and reports whether there is anything to measure.
func (b *B) probe() bool {
	if width := len(b.name) + b.report.suffixWidth + 1; width > b.report.nameWidth {
		b.report.nameWidth = width + 8 // so that it seldom changes
	}
	if b.verbose {
		b.report.printHeading()
		fmt.Fprintln(b.out, b.name)
	}
	runtime.GOMAXPROCS(b.report.processors[0])
	returned := b.runRound(1)
	switch {
	case b.Failed():
		b.printLog("FAIL", b.name)
	case b.verbose && b.Skipped():
		b.printLog("SKIP", b.name)
	}
	return returned && !b.hasChildren
}

func (b *B) printRow(processors int) (passed bool) {
	runtime.GOMAXPROCS(processors)
	name := b.name + suffix(processors)
	label := fmt.Sprintf("%-*s\t", b.report.nameWidth, name)
	if !b.verbose {
		fmt.Fprint(b.out, label)
		label = ""
	}
	var result BenchmarkResult
	if b.N > 0 || b.runRound(1) {
		result = b.measure()
	}
	if b.Failed() {
		b.printLog("FAIL", name)
		return false
	}
	row := label + result.String()
	if b.showsAllocations || benchmemFlag.isOn() {
		row += "\t" + result.MemString()
	}
	if fmt.Fprintln(b.out, row); len(b.log) > 0 {
		const mostLines = 10
		if lines := strings.SplitAfterN(string(b.log), "\n", mostLines+1); len(lines) > mostLines {
			b.log = []byte(strings.Join(lines[:mostLines], "") + "\t... [output truncated]\n")
		}
		b.printLog("BENCH", name)
	}
	if left := runtime.GOMAXPROCS(0); left != processors {
		fmt.Fprintf(os.Stderr, "testing: %s left GOMAXPROCS set to %d\n", name, left)
	}
	return true
}

func (b *B) printLog(verdict, name string) {
	lock.Lock()
	defer lock.Unlock()
	b.endLine()
	b.say("--- " + verdict + ": " + name + "\n" + string(b.log))
}
