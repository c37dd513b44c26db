package testing

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"time"
)

type T struct {
	common
	up        *T
	staysSolo bool           // it has changed something that the whole process shares
	letGo     chan bool      // tells Run to return, or with false, to end its own test
	bodyEnded chan struct{}  // closed when parallel children may start
	waiting   sync.WaitGroup // those children
	hasWaiter bool
}

var (
	errExited = errors.New("test executed panic(nil) or runtime.Goexit")

	running       = map[*T]time.Time{}
	parallelCount int
	anyFailed     bool
)

const soloAndParallel = "testing: test using t.Setenv, t.Chdir, or cryptotest.SetGlobalRandom can not use t.Parallel"

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 2, 64) + "s" }

func (t *T) Deadline() (deadline time.Time, ok bool) { return t.deadline, !t.deadline.IsZero() }

func (t *T) Setenv(key, value string) {
	t.staySolo()
	t.common.Setenv(key, value)
}

func (t *T) Chdir(dir string) {
	t.staySolo()
	t.common.Chdir(dir)
}

func (t *T) staySolo() {
	for test := t; test != nil; test = test.up {
		if test.isParallel {
			panic(soloAndParallel)
		}
	}
	t.staysSolo = true
}

func (t *T) startClock() {
	t.started = time.Now()
	t.setRunning(true)
}

func (t *T) stopClock() {
	t.elapsed += time.Since(t.started)
	t.setRunning(false)
}

// setRunning keeps the list that a timeout reports.
func (t *T) setRunning(isRunning bool) {
	lock.Lock()
	defer lock.Unlock()
	if delete(running, t); isRunning && t.up != nil {
		running[t] = t.started
	}
}

func countParallel(more int) int {
	lock.Lock()
	defer lock.Unlock()
	parallelCount += more
	return parallelCount
}

func (t *T) Parallel() {
	if t.isParallel {
		panic("testing: t.Parallel called multiple times")
	} else if t.staysSolo {
		panic(soloAndParallel)
	}
	t.stopClock()
	t.isParallel = true
	set(&t.up.hasWaiter, true)
	t.up.waiting.Add(1)
	t.announce("PAUSE", "")
	t.letGo <- true
	<-t.up.bodyEnded
	t.slots <- struct{}{}
	countParallel(1)
	t.announce("CONT ", "")
	t.startClock()
}

func newTest(tree *tree) *T {
	return &T{common: common{tree: tree}, letGo: make(chan bool, 1), bodyEnded: make(chan struct{})}
}

func (t *T) Run(name string, f func(t *T)) bool {
	if get(&t.cleaning) {
		panic("testing: t.Run called during t.Cleanup")
	}
	set(&t.hasChildren, true)
	name = t.nameFor(&t.common, name)
	if included, _ := t.includes(name); !included || failfastFlag.isOn() && get(&anyFailed) {
		return true
	}
	child := newTest(t.tree)
	if child.up, child.parent, child.name = t, &t.common, name; t.up != nil {
		child.creator = callers()
	}
	lock.Lock()
	t.endLine()
	lock.Unlock()
	child.announce("RUN  ", "")
	go tRunner(child, f)
	if !<-child.letGo {
		runtime.Goexit()
	}
	return !child.Failed()
}

// tRunner is the test's goroutine, under the name at which libraries stop reading a stack. Its stages
// are deferred, as each may end in a Goexit or a panic.
func tRunner(t *T, f func(t *T)) {
	defer t.conclude()
	defer t.cleanUpAfterChildren()
	t.startClock()
	f(t)
	set(&t.finished, true)
}

// cleanUpAfterChildren first lets the parallel ones run, in this test's slot among others.
func (t *T) cleanUpAfterChildren() {
	if get(&t.hasWaiter) && get(&t.finished) {
		t.stopClock()
		<-t.slots
		close(t.bodyEnded)
		t.waiting.Wait()
		t.slots <- struct{}{}
		t.startClock()
	}
	t.cleanUp()
}

// letPanicGoOn undoes a recover. Unlike a new panic, that keeps the frames where it happened.
//
//go:gort op reword_panic
func letPanicGoOn(message string)

func (t *T) conclude() {
	t.stopClock()
	failure, parentGoesOn := recover(), true
	if failure == nil && !get(&t.finished) {
		failure = errExited
		for test := t.up; test != nil && !t.isParallel; test = test.up {
			parentGoesOn = parentGoesOn && !get(&test.finished)
		}
		if !parentGoesOn {
			t.Errorf("%v: subtest may have called FailNow on a parent test", failure)
			failure = nil
		}
	}
	if failure != nil {
		t.reportCrash()
		if failure == errExited {
			panic(failure)
		}
		letPanicGoOn(fmt.Sprint(failure) + " [recovered, repanicked]")
		return
	}
	t.report()
	if !t.isParallel {
		t.letGo <- parentGoesOn
		return
	}
	countParallel(-1)
	<-t.slots
	t.up.waiting.Done()
}

func (t *T) report() {
	lock.Lock()
	t.endLine()
	t.done, anyFailed = true, anyFailed || t.failed
	t.ranAny = t.ranAny || t.up != nil && !t.hasChildren
	lock.Unlock()
	switch {
	case t.up == nil:
	case t.Failed():
		t.handOver("FAIL")
	case t.verbose && t.Skipped():
		t.handOver("SKIP")
	case t.verbose:
		t.handOver("PASS")
	}
}

// reportCrash prints the logs and runs the cleanups of all the tests that a panic is about to end.
func (t *T) reportCrash() {
	t.Fail()
	for test := t; test.up != nil; test = test.up {
		if test != t {
			test.elapsed += time.Since(test.started)
			test.cleanUpQuietly()
		}
		test.report()
	}
}

func (t *T) cleanUpQuietly() {
	var cleaner sync.WaitGroup
	cleaner.Go(func() {
		defer func() {
			if failure := recover(); failure != nil {
				t.Logf("cleanup panicked with %v", failure)
			}
		}()
		t.cleanUp()
	})
	cleaner.Wait()
}
