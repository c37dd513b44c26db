// Package iter names the types of iterators, and lets a caller pull values from one.
package iter

type Seq[V any] func(yield func(V) bool)

type Seq2[K, V any] func(yield func(K, V) bool)

//go:gort op goexit
func goexit()

// A coroutine is a goroutine that takes turns with its caller.
type coroutine struct {
	body                    func()
	turn                    chan struct{}
	running, done, returned bool
	failure                 any
}

func (c *coroutine) run() {
	defer func() {
		c.failure, c.done = recover(), true
		c.turn <- struct{}{}
	}()
	c.body()
	c.returned = true
}

// resume runs it until it pauses or ends. A panic or Goexit in it becomes the caller's.
func (c *coroutine) resume() {
	if c.running {
		panic("iter.Pull: next called again before yield")
	}
	if c.running = true; c.turn == nil {
		c.turn = make(chan struct{})
		go c.run()
	} else {
		c.turn <- struct{}{}
	}
	<-c.turn
	if c.running = false; c.failure != nil {
		panic(c.failure)
	} else if c.done && !c.returned {
		goexit()
	}
}

func (c *coroutine) pause() {
	if !c.running {
		panic("iter.Pull: yield called again before next")
	}
	c.turn <- struct{}{}
	<-c.turn
}

func Pull[V any](seq Seq[V]) (next func() (V, bool), stop func()) {
	var c coroutine
	var value, zero V
	stopped := false
	c.body = func() {
		seq(func(v V) bool {
			if !stopped {
				value = v
				c.pause()
			}
			return !stopped
		})
	}
	next = func() (V, bool) {
		if value = zero; !stopped && !c.done {
			c.resume()
		}
		return value, !stopped && !c.done
	}
	stop = func() {
		if stopped = true; c.turn != nil && !c.done {
			c.resume()
		}
	}
	return next, stop
}

type pair[K, V any] struct {
	key   K
	value V
}

func Pull2[K, V any](seq Seq2[K, V]) (next func() (K, V, bool), stop func()) {
	nextPair, stop := Pull(func(yield func(pair[K, V]) bool) {
		seq(func(key K, value V) bool { return yield(pair[K, V]{key, value}) })
	})
	return func() (K, V, bool) {
		found, ok := nextPair()
		return found.key, found.value, ok
	}, stop
}
