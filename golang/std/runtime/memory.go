package runtime

import (
	"internal/abi"
	"unsafe"
)

// MemProfileRate has no effect, because there is no heap profile.
var MemProfileRate int = 512 * 1024

//go:gort op collect
func GC()

//go:noinline
func KeepAlive(x any) {}

var neverSet bool
var pinned unsafe.Pointer

// pin keeps an object alive until the call, and in the heap: escape analysis sees it stored.
//
//go:noinline
func pin(object unsafe.Pointer) {
	if neverSet {
		pinned = object
	}
}

type MemStats struct {
	Alloc, TotalAlloc, Sys, Lookups, Mallocs, Frees uint64

	HeapAlloc, HeapSys, HeapIdle, HeapInuse, HeapReleased, HeapObjects uint64

	StackInuse, StackSys, MSpanInuse, MSpanSys, MCacheInuse, MCacheSys uint64

	BuckHashSys, GCSys, OtherSys, NextGC, LastGC, PauseTotalNs uint64

	PauseNs, PauseEnd  [256]uint64
	NumGC, NumForcedGC uint32
	GCCPUFraction      float64
	EnableGC, DebugGC  bool
	BySize             [61]struct {
		Size           uint32
		Mallocs, Frees uint64
	}
}

type heapStats struct {
	bytes, objects, totalBytes, totalObjects, goal, spans, resident uint64
	stacks, other, collections, lastPause, totalPause               uint64
}

//go:gort op read_stats
func readStats(place *heapStats)

func ReadMemStats(m *MemStats) {
	var s heapStats
	readStats(&s)
	*m = MemStats{}
	m.Alloc, m.HeapAlloc, m.HeapObjects = s.bytes, s.bytes, s.objects
	m.TotalAlloc, m.Mallocs, m.Frees = s.totalBytes, s.totalObjects, s.totalObjects-s.objects
	m.HeapSys, m.HeapInuse, m.HeapIdle = s.resident, s.spans, s.resident-s.spans
	m.StackInuse, m.StackSys, m.OtherSys = s.stacks, s.stacks, s.other
	m.Sys = s.resident + s.stacks + s.other
	m.NextGC, m.NumGC, m.EnableGC = s.goal, uint32(s.collections), true
	m.PauseTotalNs, m.PauseNs[uint8(s.collections-1)] = s.totalPause, s.lastPause
}

//go:gort op set_finalizer
func setFinalizer(object unsafe.Pointer, finalizer func(unsafe.Pointer)) bool

func SetFinalizer(obj any, finalizer any) {
	object := abi.Unpack(obj)
	switch {
	case obj == nil:
		panic("runtime.SetFinalizer: first argument is nil")
	case object.Type.Kind != abi.Pointer:
		panic("runtime.SetFinalizer: first argument is " + object.Type.String + ", not pointer")
	}
	if !setFinalizer(object.Data, adaptFinalizer(object.Type, abi.Unpack(finalizer))) {
		panic("runtime.SetFinalizer: finalizer already set")
	}
}

// adaptFinalizer gives a finalizer the signature that the runtime calls.
func adaptFinalizer(object *abi.Type, finalizer abi.Interface) func(unsafe.Pointer) {
	signature, closure := finalizer.Type, finalizer.Data
	if signature == nil {
		return nil
	}
	if signature.Kind != abi.Func {
		panic("runtime.SetFinalizer: second argument is " + signature.String + ", not a function")
	}
	if len(signature.In) == 1 {
		switch param := signature.In[0]; {
		case param.Kind == abi.Pointer && param.Elem == object.Elem:
			return withoutResults[unsafe.Pointer](signature, closure)
		case param.Kind == abi.InterfaceKind && object.Missing(param) == nil:
			call := withoutResults[any](signature, closure)
			return func(dead unsafe.Pointer) { call(abi.Pack(abi.Interface{Type: object, Data: dead})) }
		}
	}
	panic("runtime.SetFinalizer: cannot pass " + object.String + " to finalizer " + signature.String)
}

// withoutResults makes a closure callable as if it gave nothing. Results in registers need no help.
func withoutResults[Param any](signature *abi.Type, closure unsafe.Pointer) func(Param) {
	made := (*abi.Made)(closure)
	if abi.NeedFinalizers(); len(signature.Out) == 0 || signature.Call == nil && made.Stub != signature.Stub {
		return *(*func(Param))(unsafe.Pointer(&closure))
	}
	return func(argument Param) {
		places := []unsafe.Pointer{unsafe.Pointer(&argument)}
		for _, result := range signature.Out {
			places = append(places, result.New(1))
		}
		signature.Invoke(made, &places[0])
	}
}

// A Pinner only keeps its objects alive, since none in the heap ever moves.
type Pinner struct{ objects []unsafe.Pointer }

func (p *Pinner) Unpin() { p.objects = nil }

func (p *Pinner) Pin(pointer any) {
	object := abi.Unpack(pointer)
	if pointer == nil {
		panic(plainError("runtime.Pinner: argument is nil"))
	} else if kind := object.Type.Kind; kind != abi.Pointer && kind != abi.UnsafePointer {
		panic(plainError("runtime.Pinner: argument is not a pointer: " + object.Type.String))
	}
	pin(object.Data)
	p.objects = append(p.objects, object.Data)
}
