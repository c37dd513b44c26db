// Package environment is the program's own copy of its environment variables.
package environment

import (
	"internal/text"
	"sync"
)

var (
	lock    sync.Mutex
	loaded  bool
	entries []string
)

//go:gort host environment
func read(buffer []byte) int

// find locks the entries, and returns the place of the one with that name, or else their number.
func find(name string) (i int) {
	if lock.Lock(); !loaded {
		loaded, entries = true, text.Terminated(text.Fetch(func(buffer []byte) int { return read(buffer) }))
	}
	for ; i < len(entries); i++ {
		if entry := entries[i]; text.IndexByte(entry, '=') == len(name) && entry[:len(name)] == name {
			break
		}
	}
	return i
}

// Lookup returns the value of a variable, if it is set.
func Lookup(name string) (value string, ok bool) {
	i := find(name)
	defer lock.Unlock()
	if i == len(entries) {
		return "", false
	}
	return entries[i][len(name)+1:], true
}

// Get returns the value of a variable, which is empty if it is not set.
func Get(name string) string {
	value, _ := Lookup(name)
	return value
}

// Set gives a variable a value.
func Set(name, value string) {
	if i := find(name); i == len(entries) {
		entries = append(entries, name+"="+value)
	} else {
		entries[i] = name + "=" + value
	}
	lock.Unlock()
}

// Unset removes a variable.
func Unset(name string) {
	if i := find(name); i < len(entries) {
		entries = append(entries[:i], entries[i+1:]...)
	}
	lock.Unlock()
}

// All returns every "name=value".
func All() []string {
	find("")
	defer lock.Unlock()
	return append([]string{}, entries...)
}

// Clear removes every variable.
func Clear() {
	lock.Lock()
	loaded, entries = true, nil
	lock.Unlock()
}
