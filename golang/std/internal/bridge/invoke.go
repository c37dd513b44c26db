package bridge

// Go's calls of the host.

import (
	"context"
	"internal/abi"
	"unsafe"
)

// An Object stands for something of the host's, which lasts until this is collected.
type Object *held

type held struct{ number int }

//go:gort host bridge_release
func release(number int)

//go:gort op add_cleanup
func addCleanup(object Object, cleanup func()) uint64

func hold(number int) Object {
	object := &held{number}
	addCleanup(object, func() { release(number) })
	return object
}

//go:gort host bridge_begin_function
func beginFunction(index int) (call exchange, p *plan)

//go:gort host bridge_begin_callback
func beginCallback(object Object) exchange

// run starts the host's function, and reports whether it has yet to finish.
//
//go:gort host bridge_run
func run(call exchange) bool

// answer returns no words if the host has dropped its future.
//
//go:gort host bridge_answer
func answer(call exchange) (words *uint64, count int)

//go:gort host bridge_end
func end(call exchange)

// Invoke calls a function of a host's package, with the place of each argument and then each result.
//
//go:gort hidden
func Invoke[F any](index int, places ...unsafe.Pointer) {
	call, p := beginFunction(index)
	invoke(call, p, abi.TypeFor[F](), places)
}

func makeCallback(object Object, p *plan, t *abi.Type) unsafe.Pointer {
	abi.NeedStubs()
	return unsafe.Pointer(&abi.Made{Stub: t.Stub, Run: func(places abi.Places) {
		invoke(beginCallback(object), p, t, unsafe.Slice((*unsafe.Pointer)(places), len(t.In)+len(t.Out)))
	}})
}

//go:gort hidden
func invoke(call exchange, p *plan, t *abi.Type, places []unsafe.Pointer) {
	defer end(call)
	for i, param := range t.In {
		call.write(p.part(i), param, places[i], 0)
	}
	if run(call) {
		<-over(call)
	}
	if words, count := answer(call); words != nil {
		r := reader{call, unsafe.Slice(words, count)}
		r.results(p, t, places[len(t.In):])
	} else if p.failure() != nil {
		*(*error)(places[len(places)-1]) = context.Canceled
	} else {
		panic(refusal("the host's executor dropped the function before it finished"))
	}
}
