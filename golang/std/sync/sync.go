// Package sync has locks, and the other ways to wait for goroutines.
package sync

import "sync/atomic"

type Locker interface {
	Lock()
	Unlock()
}

type Mutex struct{ word uint64 }

// The word of a lock that has no waiters: held alone, or so much for each reader.
const (
	held   = 2
	reader = 4
)

func (m *Mutex) Lock() {
	if !atomic.CompareAndSwapUint64(&m.word, 0, held) {
		lock(&m.word)
	}
}

func (m *Mutex) Unlock() {
	if !atomic.CompareAndSwapUint64(&m.word, held, 0) {
		unlock(&m.word)
	}
}

func (m *Mutex) TryLock() bool { return tryLock(&m.word) }

type RWMutex struct{ word uint64 }

func (rw *RWMutex) Lock() {
	if !atomic.CompareAndSwapUint64(&rw.word, 0, held) {
		writeLock(&rw.word)
	}
}

func (rw *RWMutex) Unlock() {
	if !atomic.CompareAndSwapUint64(&rw.word, held, 0) {
		writeUnlock(&rw.word)
	}
}

// Guessing that there is no other reader is quicker than looking first.

func (rw *RWMutex) RLock() {
	if !atomic.CompareAndSwapUint64(&rw.word, 0, reader) {
		readLock(&rw.word)
	}
}

func (rw *RWMutex) RUnlock() {
	if !atomic.CompareAndSwapUint64(&rw.word, reader, 0) {
		readUnlock(&rw.word)
	}
}

func (rw *RWMutex) TryLock() bool   { return tryWriteLock(&rw.word) }
func (rw *RWMutex) TryRLock() bool  { return tryReadLock(&rw.word) }
func (rw *RWMutex) RLocker() Locker { return (*rlocker)(rw) }

type rlocker RWMutex

func (r *rlocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *rlocker) Unlock() { (*RWMutex)(r).RUnlock() }

type WaitGroup struct{ word uint64 }

func (wg *WaitGroup) Add(delta int) { groupAdd(&wg.word, delta) }
func (wg *WaitGroup) Done()         { groupAdd(&wg.word, -1) }
func (wg *WaitGroup) Wait()         { groupWait(&wg.word) }

func (wg *WaitGroup) Go(f func()) {
	wg.Add(1)
	go func() {
		defer func() {
			// After a panic the waiter must not go on, or it might exit before the report.
			if failure := recover(); failure != nil {
				panic(failure)
			}
			wg.Done()
		}()
		f()
	}()
}

type Cond struct {
	L    Locker
	word uint64
	self atomic.Pointer[Cond] // once it has been used
}

// waiters refuses a copy, whose waiters would never hear the original's signals.
func (c *Cond) waiters() *uint64 {
	if c.self.Load() != c && !c.self.CompareAndSwap(nil, c) && c.self.Load() != c {
		panic("sync.Cond is copied")
	}
	return &c.word
}

func NewCond(l Locker) *Cond { return &Cond{L: l} }
func (c *Cond) Signal()      { condSignal(c.waiters()) }
func (c *Cond) Broadcast()   { condBroadcast(c.waiters()) }

func (c *Cond) Wait() {
	ticket := condTicket(c.waiters())
	c.L.Unlock()
	condWait(&c.word, ticket)
	c.L.Lock()
}
