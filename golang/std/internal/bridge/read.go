package bridge

import (
	"internal/abi"
	"unsafe"
)

// A reader makes values from the host's message.
type reader struct {
	from  exchange
	words []uint64
}

// The kinds of attachment.
const (
	isRooted   = iota // the value is the handle's
	isExported        // the number is an index of [exports]
	isHeld            // the number is that of an object or a closure, for as long as it is not released
	isForeign         // a handle of another instance
)

//go:gort host bridge_take
func take(from exchange, index uint64) (kind, number int, value *any)

func (r *reader) next() uint64 {
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

// bytes reads a length, and that many elements of a size.
func (r *reader) bytes(size uintptr) (data unsafe.Pointer, count int) {
	length := r.next()
	taken := r.words[: (min(length, 1<<56)*uint64(size)+7)/8 : len(r.words)]
	r.words = r.words[len(taken):]
	return unsafe.Pointer(unsafe.SliceData(taken)), int(length)
}

func (r *reader) string() string {
	data, length := r.bytes(1)
	return string(unsafe.Slice((*byte)(data), length))
}

// read fills a place that holds a zero value.
//
//go:gort hidden
func (r *reader) read(p *plan, t *abi.Type, place unsafe.Pointer) {
	if p.how == asNumber && t.Size == 8 {
		*(*uint64)(place) = r.next()
	} else {
		r.readAny(p, t, place)
	}
}

//go:gort hidden
func (r *reader) readAny(p *plan, t *abi.Type, place unsafe.Pointer) {
	switch p.how {
	case asNumber:
		switch number := r.next(); {
		case t.Kind == abi.Bool:
			*(*bool)(place) = uint8(number) != 0
		case t.Size == 1:
			*(*uint8)(place) = uint8(number)
		case t.Size == 2:
			*(*uint16)(place) = uint16(number)
		default:
			*(*uint32)(place) = uint32(number)
		}
	case asBytes:
		if t.Kind == abi.String {
			*(*string)(place) = r.string()
		} else {
			data, count := r.bytes(t.Elem.Size)
			abi.Move(makeRoom(t, place, count), data, uintptr(count)*t.Elem.Size)
		}
	case asSequence:
		count := int(r.next())
		first := makeRoom(t, place, count)
		for i := range count {
			r.read(p.part(0), t.Elem, unsafe.Add(first, uintptr(i)*t.Elem.Size))
		}
	case asMap:
		count := int(r.next())
		table, key, value := abi.MapMake(t, count), newPlace(t.Key), newPlace(t.Elem)
		*word(place) = table
		for range count {
			abi.Zero(key, t.Key.Size)
			abi.Zero(value, t.Elem.Size)
			r.read(p.part(0), t.Key, key)
			r.read(p.part(1), t.Elem, value)
			abi.Move(abi.MapAssign(t, table, key), value, t.Elem.Size)
		}
	case asStruct:
		for i := range int(p.count) {
			field := &t.Fields[p.entry(i).field]
			r.read(p.part(i), field.Type, unsafe.Add(place, field.Offset))
		}
	case asOptional:
		if r.next() != 0 {
			r.read(p.part(0), t, place)
		}
	case asPointee:
		*word(place) = t.Elem.New(1)
		r.read(p.part(0), t.Elem, *word(place))
	case asHandle, asObject:
		r.attachment(p, t, place)
	case asError, asFailure:
		*(*error)(place) = r.error()
	case asContext:
		*(*callContext)(place) = newContext(r.from)
	}
}

// makeRoom returns the first element of an array, or of a slice that it makes.
func makeRoom(t *abi.Type, place unsafe.Pointer, count int) unsafe.Pointer {
	if t.Kind == abi.Slice {
		*(*slice)(place) = slice{t.Elem.New(count), count, count}
		return *word(place)
	} else if count != t.Len {
		panic(refusal("the host's value is not as long as " + t.String))
	}
	return place
}

//go:gort hidden
func (r *reader) attachment(p *plan, t *abi.Type, place unsafe.Pointer) {
	switch kind, number, value := take(r.from, r.next()); {
	case kind == isRooted:
		assign(t, place, *value)
	case kind == isExported:
		assign(t, place, exports()[number])
	case kind == isForeign:
		panic(refusal("a handle cannot go to another instance than the one that it came from"))
	case p.how == asObject:
		*(**struct{ object Object })(place) = &struct{ object Object }{hold(number)}
	case p.isFunction(t):
		*word(place) = makeCallback(hold(number), p, t)
	default:
		release(number)
		panic(refusal("cannot use the host's object as " + t.String))
	}
}

// A hostError is an error that the host made.
type hostError struct{ message string }

func (e *hostError) Error() string { return e.message }

// error gives back the very error that the host got, if it has kept that.
func (r *reader) error() error {
	message := r.string()
	if r.next() != 0 {
		if kind, _, value := take(r.from, r.next()); kind == isRooted {
			return (*value).(error)
		}
	}
	return &hostError{message}
}

// results reads those of a function.
//
//go:gort hidden
func (r *reader) results(p *plan, t *abi.Type, places []unsafe.Pointer) {
	count := len(t.Out)
	if failure := p.failure(); failure != nil {
		if count--; r.next() != 0 {
			r.read(failure, t.Out[count], places[count])
			return
		}
	}
	for i := range count {
		r.read(p.part(len(t.In)+i), t.Out[i], places[i])
	}
}
