package reflect

import (
	"internal/abi"
	"unsafe"
)

//go:gort op make_channel
func makeChannel(layout, capacity int) unsafe.Pointer

//go:gort op channel_len
func channelLen(channel unsafe.Pointer) int

//go:gort op channel_capacity
func channelCapacity(channel unsafe.Pointer) int

//go:gort op close
func closeChannel(channel unsafe.Pointer)

//go:gort op select_case
func selectCase(cases *exchange, len int, timeout int64) int

// An exchange is the runtime's SelectCase.
type exchange struct {
	channel unsafe.Pointer
	sends   uintptr
	value   unsafe.Pointer
}

func MakeChan(typ Type, buffer int) Value {
	t := typ.descriptor()
	switch {
	case t.Kind != abi.Chan:
		panic("reflect.MakeChan of non-chan type")
	case buffer < 0:
		panic("reflect.MakeChan: negative buffer size")
	case ChanDir(t.Dir) != BothDir:
		panic("reflect.MakeChan: unidirectional channel type")
	}
	return Value{t, makeChannel(t.Elem.Layout, buffer), 0}
}

// channel returns a channel that allows a direction.
func (v Value) channel(dir ChanDir, method, refusal string) unsafe.Pointer {
	v.need(Chan, Chan, method)
	if v.needExported(method); ChanDir(v.t.Dir)&dir == 0 {
		panic(refusal)
	}
	return v.word()
}

func (v Value) Close() {
	closeChannel(v.channel(SendDir, "Close", "reflect: close of receive-only channel"))
}

func (v Value) sending(x Value, method, refusal string) exchange {
	return exchange{v.channel(SendDir, method, refusal), 1, x.assigned(v.t.Elem, method)}
}

func (v Value) receiving(method, refusal string) exchange {
	return exchange{v.channel(RecvDir, method, refusal), 0, v.t.Elem.New(1)}
}

// choose carries out one case. It returns -1 if none is ready and it may not wait.
func choose(cases []exchange, wait bool) (chosen int, isOpen bool) {
	timeout := int64(0)
	if wait {
		timeout = -1
	}
	outcome := selectCase(unsafe.SliceData(cases), len(cases), timeout)
	return outcome >> 1, outcome >= 0 && outcome&1 == 1
}

func (v Value) Send(x Value)         { v.send(x, "Send", true) }
func (v Value) TrySend(x Value) bool { return v.send(x, "TrySend", false) }

func (v Value) send(x Value, method string, wait bool) bool {
	chosen, _ := choose([]exchange{v.sending(x, method, "reflect: send on recv-only channel")}, wait)
	return chosen == 0
}

func (v Value) Recv() (x Value, ok bool)    { return v.receive("Recv", true) }
func (v Value) TryRecv() (x Value, ok bool) { return v.receive("TryRecv", false) }

func (v Value) receive(method string, wait bool) (Value, bool) {
	only := v.receiving(method, "reflect: recv on send-only channel")
	if chosen, ok := choose([]exchange{only}, wait); chosen == 0 {
		return Value{v.t.Elem, only.value, indirect}, ok
	}
	return Value{}, false
}

type SelectDir int

const (
	SelectSend SelectDir = iota + 1
	SelectRecv
	SelectDefault
)

type SelectCase struct {
	Dir  SelectDir
	Chan Value
	Send Value
}

func Select(cases []SelectCase) (chosen int, recv Value, recvOK bool) {
	const prefix = "reflect.Select: "
	if len(cases) > 65536 {
		panic(prefix + "too many cases (max 65536)")
	}
	// The cases may change during the wait.
	exchanges, types, fallback := make([]exchange, len(cases)), make([]*abi.Type, len(cases)), -1
	for i, c := range cases {
		switch {
		case c.Dir == SelectDefault && fallback >= 0:
			panic(prefix + "multiple default cases")
		case c.Dir == SelectDefault && c.Chan.IsValid():
			panic(prefix + "default case has Chan value")
		case c.Dir == SelectDefault && c.Send.IsValid():
			panic(prefix + "default case has Send value")
		case c.Dir == SelectDefault:
			fallback = i
		case c.Dir == SelectRecv && c.Send.IsValid():
			panic(prefix + "RecvDir case has Send value")
		case c.Dir != SelectRecv && c.Dir != SelectSend:
			panic(prefix + "invalid Dir")
		case !c.Chan.IsValid():
		case c.Dir == SelectRecv:
			exchanges[i] = c.Chan.receiving("Select", prefix+"RecvDir case using send-only channel")
			types[i] = c.Chan.t.Elem
		case !c.Send.IsValid():
			panic(prefix + "SendDir case missing Send value")
		default:
			exchanges[i] = c.Chan.sending(c.Send, "Select", prefix+"SendDir case using recv-only channel")
		}
	}
	if chosen, recvOK = choose(exchanges, fallback < 0); chosen < 0 {
		return fallback, Value{}, false
	} else if types[chosen] == nil {
		return chosen, Value{}, false
	}
	return chosen, Value{types[chosen], exchanges[chosen].value, indirect}, recvOK
}
