package bridge

import (
	"internal/abi"
	"unsafe"
)

// maxDepth stops a cycle, and keeps the host's recursion within a thread's stack.
const maxDepth = 1000

//go:gort host bridge_put
func put(to exchange, word uint64)

//go:gort host bridge_put_bytes
func putBytes(to exchange, count int, data unsafe.Pointer, bytes uintptr)

//go:gort host bridge_put_handle
func putHandle(to exchange, value *any, p *plan)

//go:gort host bridge_put_object
func putObject(to exchange, object Object)

func (to exchange) flag(holds bool) bool {
	if holds {
		put(to, 1)
	} else {
		put(to, 0)
	}
	return holds
}

func (to exchange) string(text string) {
	putBytes(to, len(text), unsafe.Pointer(unsafe.StringData(text)), uintptr(len(text)))
}

// write adds the value in a place to the message for the host.
//
//go:gort hidden
func (to exchange) write(p *plan, t *abi.Type, place unsafe.Pointer, depth int) {
	if p.how == asNumber && t.Size == 8 {
		put(to, *(*uint64)(place))
	} else {
		to.writeAny(p, t, place, depth+1)
	}
}

//go:gort hidden
func (to exchange) writeAny(p *plan, t *abi.Type, place unsafe.Pointer, depth int) {
	if depth > maxDepth {
		panic(refusal("cannot copy to the host a value that has a cycle or is nested too deeply, at " + t.String))
	}
	switch p.how {
	case asNumber:
		switch t.Size {
		case 1:
			put(to, uint64(*(*uint8)(place)))
		case 2:
			put(to, uint64(*(*uint16)(place)))
		default:
			put(to, uint64(*(*uint32)(place)))
		}
	case asBytes:
		if t.Kind == abi.String {
			to.string(*(*string)(place))
		} else {
			first, count := elements(t, place)
			putBytes(to, count, first, uintptr(count)*t.Elem.Size)
		}
	case asSequence:
		first, count := elements(t, place)
		put(to, uint64(count))
		for i := range count {
			to.write(p.part(0), t.Elem, unsafe.Add(first, uintptr(i)*t.Elem.Size), depth)
		}
	case asMap:
		to.entries(p, t, *word(place), depth)
	case asStruct:
		for i := range int(p.count) {
			field := &t.Fields[p.entry(i).field]
			to.write(p.part(i), field.Type, unsafe.Add(place, field.Offset), depth)
		}
	case asOptional:
		if to.flag(*word(place) != nil) {
			to.write(p.part(0), t, place, depth)
		}
	case asPointee:
		to.write(p.part(0), t.Elem, pointee(t, place), depth)
	case asHandle:
		putHandle(to, new(pack(t, place)), p)
	case asError, asFailure:
		pointee(t, place)
		err := *(*error)(place)
		to.string(err.Error())
		put(to, 1)
		putHandle(to, new(any(err)), p)
	case asObject:
		object := *(*Object)(pointee(t, place))
		if object == nil {
			panic(refusal("this " + t.String + " was not made by the host"))
		}
		putObject(to, object)
	}
}

func elements(t *abi.Type, place unsafe.Pointer) (first unsafe.Pointer, count int) {
	if t.Kind == abi.Array {
		return place, t.Len
	}
	return (*slice)(place).data, (*slice)(place).len
}

//go:gort hidden
func pointee(t *abi.Type, place unsafe.Pointer) unsafe.Pointer {
	if *word(place) == nil {
		panic(refusal("the host expects a " + t.String + " that is not nil"))
	}
	return *word(place)
}

// entries writes a copy of each, since other goroutines may run, and change the map, meanwhile.
//
//go:noinline
//go:gort hidden
func (to exchange) entries(p *plan, t *abi.Type, table unsafe.Pointer, depth int) {
	var cursor abi.Cursor
	key, value, count := newPlace(t.Key), newPlace(t.Elem), abi.MapLen(table)
	put(to, uint64(count))
	abi.MapRange(&cursor, table)
	for found := abi.MapNext(&cursor); found != nil; found = abi.MapNext(&cursor) {
		abi.Move(key, found, t.Key.Size)
		abi.Move(value, cursor.Value, t.Elem.Size)
		to.write(p.part(0), t.Key, key, depth)
		to.write(p.part(1), t.Elem, value, depth)
		count--
	}
	if count != 0 {
		panic(refusal("a " + t.String + " changed while it was being copied to the host"))
	}
}

// results writes those of a function.
//
//go:gort hidden
func (to exchange) results(p *plan, t *abi.Type, places []unsafe.Pointer) {
	count := len(t.Out)
	if failure := p.failure(); failure != nil {
		if count--; to.flag(*word(places[count]) != nil) {
			to.write(failure, t.Out[count], places[count], 0)
			return
		}
	}
	for i := range count {
		to.write(p.part(len(t.In)+i), t.Out[i], places[i], 0)
	}
}
