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

// A memo is the outcome of the one call of a function: a value, or a panic that is raised each time.
type memo[F, T any] struct {
	once     Once
	f        F
	value    T
	returned bool
	failure  any
}

func (m *memo[F, T]) get(call func(F) T) T {
	if !m.once.done.Load() {
		m.once.run(func() { m.compute(call) })
	}
	if !m.returned {
		panic(m.failure)
	}
	return m.value
}

func (m *memo[F, T]) compute(call func(F) T) {
	defer func() {
		var none F
		if m.f = none; !m.returned {
			m.failure = recover()
			panic(m.failure)
		}
	}()
	m.value = call(m.f)
	m.returned = true
}

func OnceFunc(f func()) func() {
	m := &memo[func(), bool]{f: f}
	return func() { m.get(func(f func()) bool { f(); return true }) }
}

func OnceValue[T any](f func() T) func() T {
	m := &memo[func() T, T]{f: f}
	return func() T { return m.get(func(f func() T) T { return f() }) }
}

type pair[T1, T2 any] struct {
	first  T1
	second T2
}

func OnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	m := &memo[func() (T1, T2), pair[T1, T2]]{f: f}
	return func() (T1, T2) {
		both := m.get(func(f func() (T1, T2)) (both pair[T1, T2]) {
			both.first, both.second = f()
			return both
		})
		return both.first, both.second
	}
}
