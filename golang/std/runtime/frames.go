package runtime

import "unsafe"

// A Func is a function, as found from an address in it.
type Func struct {
	name, file string
	line       int
	entry      uintptr
}

//go:gort op callers
func callers(skip int, array *uintptr, length int) int

//go:gort op describe_code
func describeCode(pc uintptr, place *Func) bool

//go:gort op write_traceback
func writeTraceback(buffer *byte, length int) int

//go:noinline
func Callers(skip int, pc []uintptr) int {
	return callers(max(skip, 0), unsafe.SliceData(pc), len(pc))
}

//go:noinline
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	var found Func
	ok = callers(skip+1, &pc, 1) == 1 && describeCode(pc, &found)
	return pc, found.file, found.line, ok
}

// Stack describes only the calling goroutine, whatever all is.
//
//go:noinline
func Stack(buf []byte, all bool) int {
	return min(len(buf), writeTraceback(unsafe.SliceData(buf), len(buf)))
}

func FuncForPC(pc uintptr) *Func {
	if found := new(Func); describeCode(pc, found) {
		return found
	}
	return nil
}

func (f *Func) Name() string {
	if f == nil {
		return ""
	}
	return f.name
}

// Entry returns an address at the start of the function, or of the one that it was inlined into.
func (f *Func) Entry() uintptr { return f.entry }

func (f *Func) FileLine(pc uintptr) (file string, line int) {
	found := Func{file: "?"}
	describeCode(pc, &found)
	return found.file, found.line
}

type Frame struct {
	PC       uintptr
	Func     *Func
	Function string
	File     string
	Line     int
	Entry    uintptr
}

type Frames struct{ callers []uintptr }

func CallersFrames(callers []uintptr) *Frames { return &Frames{callers} }

func (ci *Frames) Next() (frame Frame, more bool) {
	for frame.Func == nil && len(ci.callers) > 0 {
		if f := FuncForPC(ci.callers[0]); f != nil {
			frame = Frame{ci.callers[0], f, f.name, f.file, f.line, f.entry}
		}
		ci.callers = ci.callers[1:]
	}
	return frame, len(ci.callers) > 0
}
