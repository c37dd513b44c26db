package bridge

// The host's calls of Go.

import (
	"context"
	"internal/abi"
	"time"
	"unsafe"
)

// An order is the host's record of a call of Go.
type order uintptr

// What an order asks for.
const (
	doCall = iota
	doSend
	doReceive
	doClose
	doMake
)

// exports returns the package's functions and methods, and a nil channel of each type that they use.
//
//go:gort exports
func exports() []any

// open returns an order's target, which is a handle's value or else an index of the exports.
//
//go:gort host bridge_open
func open(o order) (action, index int, target *any, p *plan, from exchange, words *uint64, count int)

// over returns a channel that is closed when the host has its answer, or has stopped waiting.
//
//go:gort host bridge_over
func over(call exchange) <-chan struct{}

// Serve is the goroutine of an order.
//
//go:gort hidden
func Serve(o order) {
	action, index, target, p, from, words, count := open(o)
	if target == nil {
		target = &exports()[index]
	}
	r, parts := reader{from, unsafe.Slice(words, count)}, abi.Unpack(*target)
	if action != doCall {
		useChannel(action, parts, p, r)
		return
	} else if !p.isFunction(parts.Type) {
		panic(refusal("cannot call a handle to " + parts.Type.String))
	}
	abi.NeedCallers()
	t, places := parts.Type, newPlaces(len(parts.Type.In)+len(parts.Type.Out))
	for i, param := range t.In {
		places[i] = newPlace(param)
		r.read(p.part(i), param, places[i])
	}
	results := places[len(t.In):]
	for i, result := range t.Out {
		results[i] = newPlace(result)
	}
	t.Call(*(*uintptr)(parts.Data), parts.Data, unsafe.SliceData(places))
	from.results(p, t, results)
}

func newPlaces(count int) []unsafe.Pointer {
	if count <= 4 {
		return new([4]unsafe.Pointer)[:count]
	}
	return make([]unsafe.Pointer, count)
}

//go:gort op make_channel
func makeChannel(layout, capacity int) unsafe.Pointer

//go:gort op close
func closeChannel(channel unsafe.Pointer)

//go:gort op select_case
func selectCase(cases *[2]choice, len int, timeout int64) int

// A choice is the runtime's SelectCase.
type choice struct {
	channel unsafe.Pointer
	sends   uintptr
	value   unsafe.Pointer
}

// useChannel answers a send or a receive with 0 if the host gave up, 1 if the channel was closed, or 2.
//
//go:noinline
//go:gort hidden
func useChannel(action int, channel abi.Interface, p *plan, r reader) {
	const receives, both = 1, 3
	t, sends := channel.Type, uintptr(0)
	switch {
	case t.Kind != abi.Chan || p.count != 1:
		panic(refusal("cannot use a handle to " + t.String + " as a channel"))
	case t.Dir != both && (t.Dir == receives) != (action == doReceive):
		panic(refusal("the host cannot use a " + t.String + " in that direction"))
	case action == doMake:
		made := makeChannel(t.Elem.Layout, int(r.next()))
		r.from.write(p, t, unsafe.Pointer(&made), 0)
		return
	case action == doClose:
		closeChannel(channel.Data)
		return
	}
	value, isOver := newPlace(t.Elem), over(r.from)
	if action == doSend {
		r.read(p.part(0), t.Elem, value)
		sends = 1
	}
	cases := [2]choice{{*word(unsafe.Pointer(&isOver)), 0, value}, {channel.Data, sends, value}}
	if outcome := choose(&cases); outcome < 2 {
		put(r.from, 0)
	} else if put(r.from, uint64(outcome-1)); outcome == 3 && action == doReceive {
		r.from.write(p.part(0), t.Elem, value, 0)
	}
}

func choose(cases *[2]choice) (outcome int) {
	const closed = 2
	outcome = closed
	defer func() { recover() }() // a send on a closed channel
	// One who has given up must take no more values.
	if selectCase(cases, 1, 0) == 0 {
		return 0
	}
	return selectCase(cases, 2, -1)
}

type callContext = context.Context

// A hostContext lasts as long as its call.
type hostContext struct{ done <-chan struct{} }

func newContext(call exchange) callContext { return hostContext{over(call)} }

func (hostContext) Deadline() (deadline time.Time, ok bool) { return }
func (c hostContext) Done() <-chan struct{}                 { return c.done }
func (hostContext) Value(any) any                           { return nil }
func (hostContext) String() string                          { return "the host's call" }

func (c hostContext) Err() error {
	select {
	case <-c.done:
		return context.Canceled
	default:
		return nil
	}
}
