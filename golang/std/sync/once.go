package sync

import "sync/atomic"

type Once struct {
	word uint64
	done atomic.Bool
}

func (o *Once) Do(f func()) {
	if !o.done.Load() {
		o.run(f)
	}
}

func (o *Once) run(f func()) {
	if onceBegin(&o.word) {
		defer o.end()
		f()
	}
}

func (o *Once) end() {
	o.done.Store(true)
	onceEnd(&o.word)
}

func OnceFunc(f func()) func() {
	var once Once
	var returned bool
	var failure any
	first := func() {
		defer func() {
			if f = nil; !returned {
				failure = recover()
				panic(failure)
			}
		}()
		f()
		returned = true
	}
	return func() {
		if once.Do(first); !returned {
			panic(failure)
		}
	}
}

func OnceValue[T any](f func() T) func() T {
	var value T
	compute := OnceFunc(func() { value = f() })
	return func() T {
		compute()
		return value
	}
}

func OnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	var first T1
	var second T2
	compute := OnceFunc(func() { first, second = f() })
	return func() (T1, T2) {
		compute()
		return first, second
	}
}
