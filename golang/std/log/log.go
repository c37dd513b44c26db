// Package log writes lines, each with a header, to a stream.
package log

import (
	"fmt"
	"internal/text"
	"io"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	Ldate = 1 << iota
	Ltime
	Lmicroseconds
	Llongfile
	Lshortfile
	LUTC
	Lmsgprefix

	LstdFlags = Ldate | Ltime
)

type Logger struct {
	flags    atomic.Int64
	prefix   atomic.Pointer[string]
	discards atomic.Bool
	lock     sync.Mutex
	out      io.Writer
}

var std = New(os.Stderr, "", LstdFlags)

func Default() *Logger { return std }

func New(out io.Writer, prefix string, flag int) *Logger {
	l := new(Logger)
	l.SetOutput(out)
	l.SetPrefix(prefix)
	l.SetFlags(flag)
	return l
}

func (l *Logger) Flags() int              { return int(l.flags.Load()) }
func (l *Logger) SetFlags(flag int)       { l.flags.Store(int64(flag)) }
func (l *Logger) SetPrefix(prefix string) { l.prefix.Store(&prefix) }

func (l *Logger) Prefix() string {
	if prefix := l.prefix.Load(); prefix != nil {
		return *prefix
	}
	return ""
}

func (l *Logger) Writer() io.Writer {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.out
}

func (l *Logger) SetOutput(w io.Writer) {
	l.lock.Lock()
	l.out = w
	l.discards.Store(w == io.Discard)
	l.lock.Unlock()
}

func appendTime(line []byte, flags int) []byte {
	now := time.Now()
	if flags&LUTC != 0 {
		now = now.UTC()
	}
	if flags&Ldate != 0 {
		line = now.AppendFormat(line, "2006/01/02 ")
	}
	if flags&Lmicroseconds != 0 {
		return now.AppendFormat(line, "15:04:05.000000 ")
	} else if flags&Ltime != 0 {
		return now.AppendFormat(line, "15:04:05 ")
	}
	return line
}

var lines = sync.Pool{New: func() any { return new([]byte) }}

// output logs what add appends. The line is from depth calls above its caller, or if that is negative,
// from pc. It is called straight from the exported functions, and itself writes, since log/slog
// counts those frames.
func (l *Logger) output(pc uintptr, depth int, add func(line []byte) []byte) error {
	if l.discards.Load() {
		return nil
	}
	flags, prefix, buffer := l.Flags(), l.Prefix(), lines.Get().(*[]byte)
	line := (*buffer)[:0]
	if flags&Lmsgprefix == 0 {
		line, prefix = append(line, prefix...), ""
	}
	if flags&(Ldate|Ltime|Lmicroseconds) != 0 {
		line = appendTime(line, flags)
	}
	if flags&(Lshortfile|Llongfile) != 0 {
		if depth >= 0 {
			pc, _, _, _ = runtime.Caller(depth + 1)
		}
		line = appendPlace(line, pc, flags)
	}
	if line = add(append(line, prefix...)); len(line) == 0 || line[len(line)-1] != '\n' {
		line = append(line, '\n')
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	_, err := l.out.Write(line)
	if cap(line) <= 64<<10 {
		*buffer = line
		lines.Put(buffer)
	}
	return err
}

func appendPlace(line []byte, pc uintptr, flags int) []byte {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	file := frame.File
	if file == "" {
		file = "???"
	} else if flags&Lshortfile != 0 {
		file = file[text.LastIndexByte(file, '/')+1:]
	}
	return append(strconv.AppendInt(append(append(line, file...), ':'), int64(frame.Line), 10), ": "...)
}

func plain(s string) func([]byte) []byte {
	return func(line []byte) []byte { return append(line, s...) }
}
func joined(v []any) func([]byte) []byte {
	return func(line []byte) []byte { return fmt.Append(line, v...) }
}
func spaced(v []any) func([]byte) []byte {
	return func(line []byte) []byte { return fmt.Appendln(line, v...) }
}

func formatted(format string, v []any) func([]byte) []byte {
	return func(line []byte) []byte { return fmt.Appendf(line, format, v...) }
}

// defaultOutput is called by the default handler of package log/slog.
func defaultOutput(pc uintptr, data []byte) error { return std.output(pc, -1, plain(text.View(data))) }

func (l *Logger) Output(calldepth int, s string) error { return l.output(0, calldepth, plain(s)) }

func Flags() int                           { return std.Flags() }
func SetFlags(flag int)                    { std.SetFlags(flag) }
func Prefix() string                       { return std.Prefix() }
func SetPrefix(prefix string)              { std.SetPrefix(prefix) }
func Writer() io.Writer                    { return std.Writer() }
func SetOutput(w io.Writer)                { std.SetOutput(w) }
func Output(calldepth int, s string) error { return std.output(0, calldepth, plain(s)) }

func (l *Logger) Print(v ...any)                 { l.output(0, 1, joined(v)) }
func (l *Logger) Printf(format string, v ...any) { l.output(0, 1, formatted(format, v)) }
func (l *Logger) Println(v ...any)               { l.output(0, 1, spaced(v)) }
func (l *Logger) Fatal(v ...any)                 { l.output(0, 1, joined(v)); os.Exit(1) }
func (l *Logger) Fatalf(format string, v ...any) { l.output(0, 1, formatted(format, v)); os.Exit(1) }
func (l *Logger) Fatalln(v ...any)               { l.output(0, 1, spaced(v)); os.Exit(1) }

func (l *Logger) Panic(v ...any) {
	s := fmt.Sprint(v...)
	l.output(0, 1, plain(s))
	panic(s)
}

func (l *Logger) Panicf(format string, v ...any) {
	s := fmt.Sprintf(format, v...)
	l.output(0, 1, plain(s))
	panic(s)
}

func (l *Logger) Panicln(v ...any) {
	s := fmt.Sprintln(v...)
	l.output(0, 1, plain(s))
	panic(s)
}

func Print(v ...any)                 { std.output(0, 1, joined(v)) }
func Printf(format string, v ...any) { std.output(0, 1, formatted(format, v)) }
func Println(v ...any)               { std.output(0, 1, spaced(v)) }
func Fatal(v ...any)                 { std.output(0, 1, joined(v)); os.Exit(1) }
func Fatalf(format string, v ...any) { std.output(0, 1, formatted(format, v)); os.Exit(1) }
func Fatalln(v ...any)               { std.output(0, 1, spaced(v)); os.Exit(1) }

func Panic(v ...any) {
	s := fmt.Sprint(v...)
	std.output(0, 1, plain(s))
	panic(s)
}

func Panicf(format string, v ...any) {
	s := fmt.Sprintf(format, v...)
	std.output(0, 1, plain(s))
	panic(s)
}

func Panicln(v ...any) {
	s := fmt.Sprintln(v...)
	std.output(0, 1, plain(s))
	panic(s)
}
