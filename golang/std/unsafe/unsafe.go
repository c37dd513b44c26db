// Package unsafe steps around Go's type safety. The type checker itself declares its members:
// Pointer, Add, Alignof, Offsetof, Sizeof, Slice, SliceData, String and StringData.
package unsafe
