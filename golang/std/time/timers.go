package time

// Timers wait in a heap, which one goroutine watches for as long as it is not empty. A value is sent
// only under the heap's lock, so Stop and Reset can take back one that has not been received.

import (
	"internal/background"
	"sync"
	"unsafe"
)

//go:gort op sleep
func sleep(d Duration)

//go:gort op gosched
func gosched()

func Sleep(d Duration) {
	if d > 0 {
		sleep(d)
	}
}

type timer struct {
	when    int64
	period  Duration
	place   int       // in the heap plus 1, or 0
	channel chan Time // nil while it is held weakly
	weak    unsafe.Pointer
	action  func()
}

//go:gort op make_weak
func makeWeak(channel chan Time) unsafe.Pointer

//go:gort op load_weak
func loadWeak(reference unsafe.Pointer) chan Time

// loosen lets the channel die if nothing else has it. That costs something, so it waits until the
// timer looks forgotten.
func (t *timer) loosen() {
	if t.channel != nil {
		t.channel, t.weak = nil, makeWeak(t.channel)
	}
}

func (t *timer) target() chan Time {
	if t.channel != nil {
		return t.channel
	}
	return loadWeak(t.weak)
}

func (t *timer) isAbandoned() bool { return t.action == nil && t.target() == nil }

// prune drops the timers that nothing can hear, and loosens the rest. The next pruning waits for as
// many new timers as have lasted through this one, which pays for it.
func prune() {
	all := timers.heap
	timers.heap, timers.lasting = nil, 0
	for _, t := range all {
		if !t.isAbandoned() {
			if t.channel == nil {
				timers.lasting++
			}
			t.loosen()
			timers.heap = append(timers.heap, t)
			settle(t, len(timers.heap)-1)
		}
	}
	timers.pruned = len(timers.heap)
}

var timers struct {
	sync.Mutex
	heap    []*timer
	pruned  int // its length after the last pruning
	lasting int // how many of those the collector had seen fit to keep
	watched bool
	wakes   int64         // when the watcher will next look
	sooner  chan struct{} // makes it look now
}

// settle puts t at the place in the heap where it belongs, starting from a hole at i.
func settle(t *timer, i int) {
	heap := timers.heap
	for {
		other := (i - 1) / 2
		if i == 0 || heap[other].when <= t.when {
			if other = 2*i + 1; other+1 < len(heap) && heap[other+1].when < heap[other].when {
				other++
			}
			if other >= len(heap) || t.when <= heap[other].when {
				break
			}
		}
		heap[i], heap[other].place = heap[other], i+1
		heap[other], i = t, other
	}
	heap[i], t.place = t, i+1
}

func (t *timer) remove() {
	end := len(timers.heap) - 1
	last := timers.heap[end]
	if timers.heap[end], timers.heap = nil, timers.heap[:end]; last != t {
		settle(last, t.place-1)
	}
	t.place = 0
}

// cancel reports whether the timer had yet to be noticed.
func (t *timer) cancel() bool {
	pending := t.place != 0
	if pending {
		t.remove()
	}
	select {
	case <-t.target():
		return true
	default:
		return pending
	}
}

func alertWatcher() {
	select {
	case timers.sooner <- struct{}{}:
	default:
	}
}

func (t *timer) stop(method string) bool {
	t.check(method)
	timers.Lock()
	pending := t.cancel()
	// A watcher that slept on with nothing to do would put off the report of a deadlock.
	if pending && len(timers.heap) == 0 && timers.wakes-monotonic() > int64(Millisecond) {
		timers.wakes = 0
		alertWatcher()
	}
	timers.Unlock()
	return pending
}

func (t *timer) check(method string) {
	if t == nil {
		panic("time: " + method + " called on uninitialized Timer")
	}
}

func (t *timer) reset(d, period Duration) bool {
	t.check("Reset")
	now := monotonic()
	timers.Lock()
	defer timers.Unlock()
	pending := t.cancel()
	if t.when, t.period = now+int64(min(max(d, 0), longest-Duration(now))), period; d <= 0 {
		t.fire(now)
		return pending
	}
	timers.pruned = min(timers.pruned, len(timers.heap))
	if len(timers.heap) > timers.pruned+min(timers.lasting, timers.pruned)+4096 {
		prune()
	}
	timers.heap = append(timers.heap, t)
	if settle(t, len(timers.heap)-1); !timers.watched {
		if timers.watched, timers.wakes = true, 0; timers.sooner == nil {
			timers.sooner = make(chan struct{}, 1)
		}
		background.Add(1)
		go watch()
	} else if t.when < timers.wakes {
		timers.wakes = 0
		alertWatcher()
	}
	return pending
}

func (t *timer) fire(now int64) {
	if t.action != nil {
		go t.action()
		return
	}
	select {
	case t.target() <- Now().Add(Duration(t.when - now)):
	default:
		t.loosen()
	}
}

type selectCase struct {
	channel chan struct{}
	sends   int
	value   *byte
}

//go:gort op select_case
func selectWithin(cases *selectCase, count int, timeout int64) int

func watch() {
	background.Detach()
	alert := &selectCase{timers.sooner, 0, new(byte)}
	timers.Lock()
	for len(timers.heap) > 0 {
		t, now := timers.heap[0], monotonic()
		if wait := t.when - now; wait > 0 {
			timers.wakes = t.when
			timers.Unlock()
			selectWithin(alert, 1, wait)
			timers.Lock()
		} else if t.fire(now); t.period == 0 || t.isAbandoned() {
			t.remove()
		} else {
			// Ticks that are already past are dropped.
			t.when = now + min(int64(t.period)+wait%int64(t.period), int64(longest)-now)
			settle(t, 0)
			// A fast ticker may always be due, and must not keep others from the lock or the worker.
			timers.Unlock()
			gosched()
			timers.Lock()
		}
	}
	timers.watched = false
	timers.Unlock()
	background.Add(-1)
}

type Timer struct {
	C     <-chan Time
	timer *timer
}

func NewTimer(d Duration) *Timer {
	channel := make(chan Time, 1)
	t := &Timer{channel, &timer{channel: channel}}
	t.Reset(d)
	return t
}

func AfterFunc(d Duration, f func()) *Timer {
	t := &Timer{timer: &timer{action: func() { f() }}}
	t.Reset(d)
	return t
}

func After(d Duration) <-chan Time     { return NewTimer(d).C }
func (t *Timer) Reset(d Duration) bool { return t.timer.reset(d, 0) }
func (t *Timer) Stop() bool            { return t.timer.stop("Stop") }

type Ticker struct {
	C     <-chan Time
	timer *timer
}

func NewTicker(d Duration) *Ticker {
	if d <= 0 {
		panic("non-positive interval for NewTicker")
	}
	channel := make(chan Time, 1)
	t := &Ticker{channel, &timer{channel: channel}}
	t.Reset(d)
	return t
}

func Tick(d Duration) <-chan Time {
	if d <= 0 {
		return nil
	}
	return NewTicker(d).C
}

func (t *Ticker) Reset(d Duration) {
	if d <= 0 {
		panic("non-positive interval for Ticker.Reset")
	}
	if t.timer == nil {
		panic("time: Reset called on uninitialized Ticker")
	}
	t.timer.reset(d, d)
}

func (t *Ticker) Stop() {
	if t.timer != nil {
		t.timer.stop("Stop")
	}
}
