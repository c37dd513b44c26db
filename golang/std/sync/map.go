package sync

// A Map is a table of chains, which readers follow with no lock. Writers take turns. They never change
// an entry but for its link, and they leave an old table as it is, for whoever is still reading it.

import (
	"internal/abi"
	"sync/atomic"
	"unsafe"
)

type Map struct {
	table   atomic.Pointer[[]link] // nil, or of a length that is a power of two
	writing Mutex
	count   int
}

type link = atomic.Pointer[entry]

type entry struct {
	hash       uint64
	key, value any
	next       link
}

const fewestChains = 8

//go:gort op hash_value
func hashValue(comparer unsafe.Pointer, key *any, seed uint64) uint64

//go:gort host random_word
func random() uint64

var seed = random()

// hashOf panics if the key cannot be compared.
func hashOf(key any) uint64 {
	if parts := abi.Unpack(key); key != nil && parts.Type.Kind == abi.Pointer {
		return (uint64(uintptr(abi.Hide(parts.Data))) ^ seed) * 0x9e3779b97f4a7c15 >> 32
	}
	return hashValue(abi.TypeFor[any]().Comparer, &key, seed)
}

func chain(table []link, hash uint64) *link { return &table[hash&uint64(len(table)-1)] }

// find returns the entry of a key, if there is one, and the link to it.
func (m *Map) find(key any, hash uint64) (*link, *entry) {
	if table := m.table.Load(); table != nil {
		from := chain(*table, hash)
		for e := from.Load(); e != nil; from, e = &e.next, e.next.Load() {
			if e.hash == hash && e.key == key {
				return from, e
			}
		}
	}
	return nil, nil
}

func (e *entry) result() (value any, ok bool) {
	if e == nil {
		return nil, false
	}
	return e.value, true
}

func (m *Map) Load(key any) (value any, ok bool) {
	_, found := m.find(key, hashOf(key))
	return found.result()
}

// change sets a key's value or removes it, if its entry or lack of one is wanted. It returns that.
func (m *Map) change(key, value any, remove bool, wanted func(*entry) bool) (old *entry, changed bool) {
	hash := hashOf(key)
	if _, old = m.find(key, hash); !wanted(old) {
		return old, false
	}
	m.writing.Lock()
	defer m.writing.Unlock()
	from, old := m.find(key, hash)
	switch {
	case !wanted(old):
		return old, false
	case remove:
		from.Store(old.next.Load())
		m.resize(m.count - 1)
	case old != nil:
		insert(from, &entry{hash: hash, key: key, value: value}, old.next.Load())
	default:
		// At the head, a key that is removed and added again does not meet a Range twice.
		head := chain(m.resize(m.count+1), hash)
		insert(head, &entry{hash: hash, key: key, value: value}, head.Load())
	}
	return old, true
}

func insert(from *link, e, next *entry) {
	e.next.Store(next)
	from.Store(e)
}

// resize sets the count, and returns a table that suits it.
func (m *Map) resize(count int) []link {
	var old []link
	if table := m.table.Load(); table != nil {
		old = *table
	}
	length := len(old)
	if m.count = count; count > length {
		length = max(4*length, fewestChains)
	} else if count < length/16 {
		length /= 4
	} else {
		return old
	}
	table := make([]link, max(length, fewestChains))
	for i := range old {
		for e := old[i].Load(); e != nil; e = e.next.Load() {
			head := chain(table, e.hash)
			insert(head, &entry{hash: e.hash, key: e.key, value: e.value}, head.Load())
		}
	}
	m.table.Store(&table)
	return table
}

func (m *Map) Store(key, value any) { m.Swap(key, value) }
func (m *Map) Delete(key any)       { m.LoadAndDelete(key) }

func (m *Map) Swap(key, value any) (previous any, loaded bool) {
	old, _ := m.change(key, value, false, func(*entry) bool { return true })
	return old.result()
}

func (m *Map) LoadOrStore(key, value any) (actual any, loaded bool) {
	if old, stored := m.change(key, value, false, func(e *entry) bool { return e == nil }); !stored {
		return old.value, true
	}
	return value, false
}

func (m *Map) LoadAndDelete(key any) (value any, loaded bool) {
	old, _ := m.change(key, nil, true, func(e *entry) bool { return e != nil })
	return old.result()
}

func (m *Map) CompareAndSwap(key, old, new any) (swapped bool) {
	_, swapped = m.change(key, new, false, func(e *entry) bool { return e != nil && e.value == old })
	return swapped
}

func (m *Map) CompareAndDelete(key, old any) (deleted bool) {
	_, deleted = m.change(key, nil, true, func(e *entry) bool { return e != nil && e.value == old })
	return deleted
}

func (m *Map) Clear() {
	m.writing.Lock()
	m.table.Store(nil)
	m.count = 0
	m.writing.Unlock()
}

func (m *Map) Range(f func(key, value any) bool) {
	table := m.table.Load()
	for i := 0; table != nil && i < len(*table); i++ {
		for e := (*table)[i].Load(); e != nil; e = e.next.Load() {
			if !f(e.key, e.value) {
				return
			}
		}
	}
}
