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

// Go's stacks end in runtime.goexit, with runtime.main above it in the first goroutine, and programs
// leave out the last frame for that reason. These stand for them, and are no address of any code.
const mainPC, goexitPC = 2, 4

func describe(pc uintptr, place *Func) bool {
	switch pc {
	case mainPC, mainPC - 1:
		*place = Func{"runtime.main", "runtime/frames.go", 1, mainPC}
	case goexitPC, goexitPC - 1:
		*place = Func{"runtime.goexit", "runtime/frames.go", 1, goexitPC}
	default:
		return describeCode(pc, place)
	}
	return true
}

//go:noinline
func Callers(skip int, pc []uintptr) int {
	skip = max(skip, 0)
	n := callers(skip, unsafe.SliceData(pc), len(pc))
	if n == len(pc) {
		return n
	}
	// The skip may have passed the last real frame, and one of the two below it.
	var last uintptr
	passed := 0
	if n > 0 {
		last = pc[n-1]
	}
	for last == 0 && passed < 2 && callers(skip-1-passed, &last, 1) == 0 {
		passed++
	}
	ends := []uintptr{mainPC, goexitPC}
	if !isFirstGoroutine(last) {
		passed++
	}
	return n + copy(pc[n:], ends[min(passed, 2):])
}

// isFirstGoroutine goes by its outermost function, which is main.main or initialises a package.
func isFirstGoroutine(outermost uintptr) bool {
	var found Func
	describeCode(outermost, &found)
	name := found.name
	for name != "" && (name[len(name)-1] == '.' || name[len(name)-1]-'0' < 10) {
		name = name[:len(name)-1]
	}
	return found.name == "main.main" || len(name) > 5 && name[len(name)-5:] == ".init"
}

//go:noinline
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	var found Func
	ok = Callers(skip+2, unsafe.Slice(&pc, 1)) == 1 && describe(pc, &found)
	return pc, found.file, found.line, ok
}

// Stack describes only the calling goroutine, whatever all is.
//
//go:noinline
func Stack(buf []byte, all bool) int {
	return min(len(buf), writeTraceback(unsafe.SliceData(buf), len(buf)))
}

func FuncForPC(pc uintptr) *Func {
	if found := new(Func); describe(pc, found) {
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
	describe(pc, &found)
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
