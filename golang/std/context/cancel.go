package context

import (
	"sync"
	"sync/atomic"
	"time"
)

type (
	CancelFunc      func()
	CancelCauseFunc func(cause error)
)

type cancelCtx struct {
	Context
	done  chan struct{}
	ended atomic.Pointer[ending]

	lock      sync.Mutex
	children  map[*cancelCtx]struct{}
	detach    func() bool // stops it listening to its parent
	timer     *time.Timer
	afterward func()
}

type ending struct {
	err, cause error
	isClosed   atomic.Bool
}

// The value for this key is the nearest cancelCtx.
type nearestKey struct{}

func (c *cancelCtx) Done() <-chan struct{} { return c.done }
func (c *cancelCtx) String() string        { return describe(c.Context) + ".WithCancel" }

func (c *cancelCtx) Value(key any) any {
	if key == (nearestKey{}) {
		return c
	}
	return c.Context.Value(key)
}

func (c *cancelCtx) Err() error {
	end := c.ended.Load()
	if end == nil {
		return nil
	}
	if !end.isClosed.Load() {
		<-c.done // so that nobody sees an error while it is open
	}
	return end.err
}

func Cause(c Context) error {
	err := c.Err()
	if nearest, ok := c.Value(nearestKey{}).(*cancelCtx); ok && err != nil && nearest.Err() != nil {
		return nearest.ended.Load().cause
	}
	return err
}

// cancel reports whether this call was the one that ended it.
func (c *cancelCtx) cancel(err, cause error, byParent bool) bool {
	if cause == nil {
		cause = err
	}
	c.lock.Lock()
	if c.ended.Load() != nil {
		c.lock.Unlock()
		return false
	}
	end := &ending{err: err, cause: cause}
	c.ended.Store(end)
	close(c.done)
	end.isClosed.Store(true)
	for child := range c.children {
		child.cancel(err, cause, true)
	}
	if c.children = nil; c.timer != nil {
		c.timer.Stop()
	}
	detach := c.detach
	c.lock.Unlock()
	if !byParent && detach != nil {
		detach()
	} else if byParent && c.afterward != nil {
		go c.afterward()
	}
	return true
}

// adopt adds a child, unless it is too late, and returns what removes it.
func (c *cancelCtx) adopt(child *cancelCtx) (detach func() bool) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if end := c.ended.Load(); end != nil {
		child.cancel(end.err, end.cause, true)
		return nil
	}
	if c.children == nil {
		c.children = map[*cancelCtx]struct{}{}
	}
	c.children[child] = struct{}{}
	return func() bool {
		c.lock.Lock()
		delete(c.children, child)
		c.lock.Unlock()
		return true
	}
}

// follow makes it end when a parent does, with a goroutine only if there is no other way.
func (c *cancelCtx) follow(parent Context) *cancelCtx {
	c.Context, c.done = checked(parent), make(chan struct{})
	done := parent.Done()
	if done == nil {
		return c
	}
	inherit := func() { c.cancel(parent.Err(), Cause(parent), true) }
	var detach func() bool
	if nearest, ok := parent.Value(nearestKey{}).(*cancelCtx); parent.Err() != nil {
		inherit()
	} else if ok && nearest.done == done {
		detach = nearest.adopt(c)
	} else if notifier, ok := parent.(interface{ AfterFunc(func()) func() bool }); ok {
		detach = notifier.AfterFunc(inherit)
	} else {
		go func() {
			select {
			case <-done:
				inherit()
			case <-c.done:
			}
		}()
	}
	c.lock.Lock()
	c.detach = detach
	c.lock.Unlock()
	return c
}

func (c *cancelCtx) stop() { c.cancel(Canceled, nil, false) }

func WithCancel(parent Context) (ctx Context, cancel CancelFunc) {
	c := new(cancelCtx).follow(parent)
	return c, c.stop
}

func WithCancelCause(parent Context) (ctx Context, cancel CancelCauseFunc) {
	c := new(cancelCtx).follow(parent)
	return c, func(cause error) { c.cancel(Canceled, cause, false) }
}

func AfterFunc(ctx Context, f func()) (stop func() bool) {
	c := (&cancelCtx{afterward: f}).follow(ctx)
	return func() bool { return c.cancel(Canceled, nil, false) }
}

type timerCtx struct {
	cancelCtx
	deadline time.Time
}

func (c *timerCtx) Deadline() (time.Time, bool) { return c.deadline, true }

func (c *timerCtx) String() string {
	return describe(c.Context) + ".WithDeadline(" + c.deadline.String() + " [" + time.Until(c.deadline).String() + "])"
}

func WithDeadline(parent Context, d time.Time) (Context, CancelFunc) {
	return WithDeadlineCause(parent, d, nil)
}

func WithTimeout(parent Context, timeout time.Duration) (Context, CancelFunc) {
	return WithTimeoutCause(parent, timeout, nil)
}

func WithTimeoutCause(parent Context, timeout time.Duration, cause error) (Context, CancelFunc) {
	return WithDeadlineCause(parent, time.Now().Add(timeout), cause)
}

func WithDeadlineCause(parent Context, d time.Time, cause error) (Context, CancelFunc) {
	if sooner, ok := checked(parent).Deadline(); ok && sooner.Before(d) {
		return WithCancel(parent)
	}
	c := &timerCtx{deadline: d}
	c.follow(parent)
	expire := func() { c.cancel(DeadlineExceeded, cause, false) }
	left := time.Until(d)
	if left <= 0 {
		expire()
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.ended.Load() == nil {
		c.timer = time.AfterFunc(left, expire)
	}
	return c, c.stop
}
