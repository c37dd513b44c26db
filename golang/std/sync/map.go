package sync

// A Map is a built-in map under a lock. The unlocks are deferred because a key or value that cannot
// be compared panics.
type Map struct {
	lock    RWMutex
	entries map[any]any
}

func (m *Map) Load(key any) (value any, ok bool) {
	m.lock.RLock()
	defer m.lock.RUnlock()
	value, ok = m.entries[key]
	return value, ok
}

func (m *Map) lockToStore() {
	if m.lock.Lock(); m.entries == nil {
		m.entries = map[any]any{}
	}
}

func (m *Map) Store(key, value any) {
	m.lockToStore()
	defer m.lock.Unlock()
	m.entries[key] = value
}

func (m *Map) Swap(key, value any) (previous any, loaded bool) {
	m.lockToStore()
	defer m.lock.Unlock()
	previous, loaded = m.entries[key]
	m.entries[key] = value
	return previous, loaded
}

func (m *Map) LoadOrStore(key, value any) (actual any, loaded bool) {
	m.lockToStore()
	defer m.lock.Unlock()
	if actual, loaded = m.entries[key]; loaded {
		return actual, true
	}
	m.entries[key] = value
	return value, false
}

func (m *Map) Delete(key any) { m.LoadAndDelete(key) }

func (m *Map) LoadAndDelete(key any) (value any, loaded bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	value, loaded = m.entries[key]
	delete(m.entries, key)
	return value, loaded
}

func (m *Map) holds(key, value any) bool {
	found, ok := m.entries[key]
	return ok && found == value
}

func (m *Map) CompareAndSwap(key, old, new any) (swapped bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if swapped = m.holds(key, old); swapped {
		m.entries[key] = new
	}
	return swapped
}

func (m *Map) CompareAndDelete(key, old any) (deleted bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if deleted = m.holds(key, old); deleted {
		delete(m.entries, key)
	}
	return deleted
}

func (m *Map) Clear() {
	m.lock.Lock()
	m.entries = nil
	m.lock.Unlock()
}

// Range goes through a copy, so that f may use the map.
func (m *Map) Range(f func(key, value any) bool) {
	m.lock.RLock()
	pairs := make([][2]any, 0, len(m.entries))
	for key, value := range m.entries {
		pairs = append(pairs, [2]any{key, value})
	}
	m.lock.RUnlock()
	for _, pair := range pairs {
		if !f(pair[0], pair[1]) {
			return
		}
	}
}
