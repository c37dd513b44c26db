package os

// Waiting for a file that does not block, such as one of Pipe's. One call at a time waits in each
// direction: for the file, for the deadline, and for a bell that Close and a new deadline ring.

import (
	"internal/system"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

type direction struct {
	turn     sync.Mutex // also keeps the parts of one write together
	deadline int64      // on the runtime's clock, or 0
	bell     int32      // a descriptor plus 1, once a call has waited
}

//go:gort op now
func now() int64

//go:gort op is_seeded
func isSeeded() bool

//go:gort host make_bell
func makeBell() int

//go:gort host file_wait
func wait(fd int32, toWrite bool, bell int32, nanoseconds int64)

//go:gort host file_is_nonblocking
func isNonblocking(fd int32) bool

func (d *direction) ring() {
	if bell := atomic.LoadInt32(&d.bell); bell != 0 {
		system.Write(bell-1, "\x01\x00\x00\x00\x00\x00\x00\x00", system.Current)
	}
}

func (d *direction) dropBell() {
	if d.bell != 0 {
		system.Close(d.bell - 1)
	}
}

// inTurn makes a call until its answer is not that it would block.
//
//go:noinline
func (f *File) inTurn(d *direction, call func() int) int {
	if !f.enter(0) {
		return isClosed
	}
	d.turn.Lock()
	defer f.endTurn(d)
	for nap := 10 * time.Microsecond; ; nap = min(2*nap, 10*time.Millisecond) {
		left := int64(-1)
		if deadline := atomic.LoadInt64(&d.deadline); atomic.LoadInt32(&f.users)&closedBit != 0 {
			return isClosed
		} else if deadline != 0 {
			if left = deadline - now(); left <= 0 {
				return isLate
			}
		}
		if result := call(); result != failed(syscall.EAGAIN) {
			return result
		} else if isSeeded() {
			time.Sleep(nap) // the only worker must not block, and the deadline is on its clock
		} else if d.bell != 0 {
			wait(f.fd, d == &f.writing, d.bell-1, left)
		} else if bell := makeBell(); bell >= 0 {
			atomic.StoreInt32(&d.bell, int32(bell)+1) // and look again, for what it would have rung for
		} else {
			return bell
		}
	}
}

func (f *File) endTurn(d *direction) {
	d.turn.Unlock()
	f.leave()
}

func (f *File) SetDeadline(t time.Time) error      { return f.setDeadline(t, true, true) }
func (f *File) SetReadDeadline(t time.Time) error  { return f.setDeadline(t, true, false) }
func (f *File) SetWriteDeadline(t time.Time) error { return f.setDeadline(t, false, true) }

func (f *File) setDeadline(t time.Time, reads, writes bool) error {
	info, err := f.Stat()
	if err != nil {
		return unwrapped(err)
	} else if !f.enter(0) {
		return ErrClosed
	}
	defer f.leave()
	if info.Mode()&(ModeNamedPipe|ModeSocket|ModeCharDevice) == 0 || !f.isOwn && !isNonblocking(f.fd) {
		return ErrNoDeadline
	}
	system.SetBlocking(f.fd, false)
	deadline := int64(0)
	if !t.IsZero() {
		deadline = min(int64(time.Until(t)), 1<<62) + now() | 1
	}
	for d, applies := range map[*direction]bool{&f.reading: reads, &f.writing: writes} {
		if applies {
			atomic.StoreInt64(&d.deadline, deadline)
			d.ring()
		}
	}
	return nil
}

type rawConn struct{ file *File }

func (f *File) SyscallConn() (syscall.RawConn, error) {
	if f == nil {
		return nil, ErrInvalid
	}
	return rawConn{f}, nil
}

func (c rawConn) Control(f func(uintptr)) error {
	return unwrapped(c.file.do("", func(fd int32) int { f(uintptr(fd)); return 0 }))
}

func (c rawConn) Read(f func(uintptr) bool) error  { return c.until(&c.file.reading, f) }
func (c rawConn) Write(f func(uintptr) bool) error { return c.until(&c.file.writing, f) }

func (c rawConn) until(d *direction, done func(uintptr) bool) error {
	return unwrapped(pathError("", "", c.file.inTurn(d, func() int {
		if done(uintptr(c.file.fd)) {
			return 0
		}
		return failed(syscall.EAGAIN)
	})))
}
