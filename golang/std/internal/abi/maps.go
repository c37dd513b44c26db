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

// MapRange calls yield with each entry until it returns false.
func MapRange(t *Type, m unsafe.Pointer, yield func(key, value unsafe.Pointer) bool) {
	var place cursor
	mapRange(&place, m)
	for key := mapNext(&place); key != nil && yield(key, place.pointers[0]); {
		key = mapNext(&place)
	}
	mapEnd(&place)
}

// A cursor is the runtime's MapCursor.
type cursor struct {
	pointers [3]unsafe.Pointer
	_        [4]uint64
}

//go:gort op make_map
func makeMap(mapType unsafe.Pointer, hint int) unsafe.Pointer

//go:gort op map_find
func mapFind(mapType, m, key unsafe.Pointer) unsafe.Pointer

//go:gort op map_assign
func mapAssign(mapType, m, key unsafe.Pointer) unsafe.Pointer

//go:gort op map_delete
func mapDelete(mapType, m, key unsafe.Pointer)

//go:gort op map_range
func mapRange(place *cursor, m unsafe.Pointer)

//go:gort op map_next
func mapNext(place *cursor) unsafe.Pointer

//go:gort op map_end
func mapEnd(place *cursor)
