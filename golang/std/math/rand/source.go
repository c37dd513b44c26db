// Package rand makes pseudo-random numbers. A seeded generator gives the same ones as Go's.
package rand

import (
	"sync"
	"sync/atomic"
)

type Source interface {
	Int63() int64
	Seed(seed int64)
}

type Source64 interface {
	Source
	Uint64() uint64
}

// A laggedSource adds the numbers that it gave 607 and 273 calls ago.
type laggedSource struct {
	at    int
	state [longLag]int64
}

const longLag, shortLag = 607, 273

//go:gort host random_seed
func fillState(state []int64, seed int64)

//go:gort host random_word
func randomWord() uint64

func NewSource(seed int64) Source {
	s := new(laggedSource)
	s.Seed(seed)
	return s
}

func (s *laggedSource) Seed(seed int64) {
	s.at = longLag - shortLag
	fillState(s.state[:], seed)
}

func (s *laggedSource) Int63() int64 { return int64(s.Uint64() &^ (1 << 63)) }

func (s *laggedSource) Uint64() uint64 {
	at := s.at - 1
	if at < 0 {
		at += longLag
	}
	other := at + shortLag
	if other >= longLag {
		other -= longLag
	}
	s.at = at
	s.state[at] += s.state[other]
	return uint64(s.state[at])
}

// A sharedSource is a generator for each thread, until it is seeded. Then it is one, under a lock.
type sharedSource struct {
	lock   sync.Mutex
	seeded atomic.Pointer[laggedSource]
}

func (s *sharedSource) Seed(seed int64) { s.seeded.Store(NewSource(seed).(*laggedSource)) }
func (s *sharedSource) Int63() int64    { return int64(s.Uint64() &^ (1 << 63)) }

func (s *sharedSource) Uint64() uint64 {
	seeded := s.seeded.Load()
	if seeded == nil {
		return randomWord()
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	return seeded.Uint64()
}

var (
	global  = New(new(sharedSource))
	reading sync.Mutex
)

// Seed takes effect, as it does in Go for a module that declares a version before 1.24.
func Seed(seed int64) {
	reading.Lock()
	defer reading.Unlock()
	global.Seed(seed)
}

func Int() int                           { return global.Int() }
func Int31() int32                       { return global.Int31() }
func Int63() int64                       { return global.Int63() }
func Uint32() uint32                     { return global.Uint32() }
func Uint64() uint64                     { return global.Uint64() }
func Intn(n int) int                     { return global.Intn(n) }
func Int31n(n int32) int32               { return global.Int31n(n) }
func Int63n(n int64) int64               { return global.Int63n(n) }
func Float32() float32                   { return global.Float32() }
func Float64() float64                   { return global.Float64() }
func ExpFloat64() float64                { return global.ExpFloat64() }
func NormFloat64() float64               { return global.NormFloat64() }
func Perm(n int) []int                   { return global.Perm(n) }
func Shuffle(n int, swap func(i, j int)) { global.Shuffle(n, swap) }

func Read(p []byte) (n int, err error) {
	reading.Lock()
	defer reading.Unlock()
	return global.Read(p)
}
