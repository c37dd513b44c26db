// Package testing runs tests, benchmarks, examples and the seeds of fuzz targets.
//
// They form trees. Each has a goroutine, and a log that joins its parent's when it ends. The root of
// a tree has no name, and what reaches its log is printed.
package testing

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"
)

type TB interface {
	ArtifactDir() string
	Attr(key, value string)
	Chdir(dir string)
	Cleanup(func())
	Context() context.Context
	Error(args ...any)
	Errorf(format string, args ...any)
	Fail()
	FailNow()
	Failed() bool
	Fatal(args ...any)
	Fatalf(format string, args ...any)
	Helper()
	Log(args ...any)
	Logf(format string, args ...any)
	Name() string
	Output() io.Writer
	Setenv(key, value string)
	Skip(args ...any)
	SkipNow()
	Skipf(format string, args ...any)
	Skipped() bool
	TempDir() string

	private()
}

// lock guards the state and the logs of every test. No code of a test runs under it.
var lock sync.Mutex

// A tree is what the tests under one root share.
type tree struct {
	*selection
	out      io.Writer
	verbose  bool
	speaker  string // the test that the last line of a verbose run was about
	deadline time.Time
	slots    chan struct{} // holds a value for each test that is running
	ranAny   bool
}

// common is the part of T, B and F that is a TB.
type common struct {
	*tree
	parent  *common
	name    string
	creator []uintptr // the calls that started a subtest
	isBench bool

	failed, skipped bool
	finished        bool // its function has returned, or has called FailNow or SkipNow
	done            bool // it has been reported
	hasChildren     bool
	isParallel      bool
	cleaning        bool

	log, partialLine []byte
	helperCalls      map[uintptr]bool
	helpers          map[string]bool
	cleanups         []cleanup
	cleanupCreator   []uintptr // of the one that is running

	context    context.Context
	endContext context.CancelFunc
	folders    folders

	started time.Time
	elapsed time.Duration
}

type cleanup struct {
	run     func()
	creator []uintptr
}

func (c *common) private()     {}
func (c *common) Name() string { return c.name }

func get(flag *bool) bool {
	lock.Lock()
	defer lock.Unlock()
	return *flag
}

func set(flag *bool, value bool) {
	lock.Lock()
	*flag = value
	lock.Unlock()
}

func (c *common) Failed() bool  { return get(&c.failed) }
func (c *common) Skipped() bool { return get(&c.skipped) }

func (c *common) Fail() {
	lock.Lock()
	defer lock.Unlock()
	for test := c; test != nil; test = test.parent {
		test.failed = true
	}
	if c.done {
		panic("Fail in goroutine after " + c.name + " has completed")
	}
}

func (c *common) FailNow() {
	c.Fail()
	set(&c.finished, true)
	runtime.Goexit()
}

func (c *common) SkipNow() {
	set(&c.skipped, true)
	set(&c.finished, true)
	runtime.Goexit()
}

func (c *common) Log(args ...any)                   { c.note(fmt.Sprintln(args...)) }
func (c *common) Logf(format string, args ...any)   { c.note(fmt.Sprintf(format, args...)) }
func (c *common) Error(args ...any)                 { c.Log(args...); c.Fail() }
func (c *common) Errorf(format string, args ...any) { c.Logf(format, args...); c.Fail() }
func (c *common) Fatal(args ...any)                 { c.Log(args...); c.FailNow() }
func (c *common) Fatalf(format string, args ...any) { c.Logf(format, args...); c.FailNow() }
func (c *common) Skip(args ...any)                  { c.Log(args...); c.SkipNow() }
func (c *common) Skipf(format string, args ...any)  { c.Logf(format, args...); c.SkipNow() }

func (c *common) Context() context.Context {
	lock.Lock()
	defer lock.Unlock()
	if c.context == nil {
		if c.context, c.endContext = context.WithCancel(context.Background()); c.cleaning || c.done {
			c.endContext()
		}
	}
	return c.context
}

func (c *common) Cleanup(f func()) {
	creator := callers()
	lock.Lock()
	c.cleanups = append(c.cleanups, cleanup{f, creator})
	lock.Unlock()
}

// cleanUp ends the context, and runs the cleanups from last to first.
func (c *common) cleanUp() {
	lock.Lock()
	c.cleaning = true
	endContext := c.endContext
	lock.Unlock()
	if endContext != nil {
		endContext()
	}
	defer set(&c.cleaning, false)
	for c.runCleanup() {
	}
}

// runCleanup reports whether there was one. If that panics or exits, the rest are run on the way out.
func (c *common) runCleanup() (returned bool) {
	lock.Lock()
	last := len(c.cleanups) - 1
	if last < 0 {
		lock.Unlock()
		return false
	}
	run := c.cleanups[last].run
	c.cleanups, c.cleanupCreator = c.cleanups[:last], c.cleanups[last].creator
	lock.Unlock()
	defer func() {
		for !returned && c.runCleanup() {
		}
	}()
	run()
	return true
}

type Cover struct {
	Mode            string
	Counters        map[string][]uint32
	Blocks          map[string][]CoverBlock
	CoveredPackages string
}

type CoverBlock struct {
	Line0 uint32
	Col0  uint16
	Line1 uint32
	Col1  uint16
	Stmts uint16
}

// These do as Go's do without -cover, which gort does not have.

func CoverMode() string     { return "" }
func Coverage() float64     { return 0 }
func RegisterCover(c Cover) {}
