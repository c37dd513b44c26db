package abi

import "unsafe"

// These work on a map of type t, and on the addresses of its keys and values.

// MapLen returns the number of entries.
//
//go:gort op map_len
func MapLen(m unsafe.Pointer) int

// MapMake returns an empty map.
func MapMake(t *Type, hint int) unsafe.Pointer { return makeMap(t.MapType, hint) }

// MapLookup returns the value of a key, or nil. It is good until the map is next written.
func MapLookup(t *Type, m, key unsafe.Pointer) unsafe.Pointer { return mapFind(t.MapType, m, key) }

// MapAssign is like MapLookup, but adds the key if it is new.
func MapAssign(t *Type, m, key unsafe.Pointer) unsafe.Pointer { return mapAssign(t.MapType, m, key) }

// MapDelete removes a key.
func MapDelete(t *Type, m, key unsafe.Pointer) { mapDelete(t.MapType, m, key) }

// MapClear removes every key.
//
//go:gort op map_clear
func MapClear(m unsafe.Pointer)

// A Cursor is the place of a loop over a map: the runtime's MapCursor.
type Cursor struct {
	Value unsafe.Pointer // of the key that MapNext gave last
	_     [2]unsafe.Pointer
	_     [15]uint64
}

// MapRange starts a loop.
//
//go:gort op map_range
func MapRange(place *Cursor, m unsafe.Pointer)

// MapNext returns the next key, or nil at the end. It is good until the map is next written.
//
//go:gort op map_next
func MapNext(place *Cursor) unsafe.Pointer

//go:gort op make_map
func makeMap(mapType unsafe.Pointer, hint int) unsafe.Pointer

//go:gort op map_find
func mapFind(mapType, m, key unsafe.Pointer) unsafe.Pointer

//go:gort op map_assign
func mapAssign(mapType, m, key unsafe.Pointer) unsafe.Pointer

//go:gort op map_delete
func mapDelete(mapType, m, key unsafe.Pointer)
