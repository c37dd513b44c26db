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
	flags  atomic.Int64
	prefix atomic.Pointer[string]
	lock   sync.Mutex
	out    io.Writer
}

var std = New(os.Stderr, "", LstdFlags)

func Default() *Logger { return std }

func New(out io.Writer, prefix string, flag int) *Logger {
	l := &Logger{out: out}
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

func (l *Logger) Output(calldepth int, s string) error {
	var pc [1]uintptr
	if l.Flags()&(Lshortfile|Llongfile) != 0 {
		runtime.Callers(calldepth+1, pc[:])
	}
	return l.write(pc[0], s)
}

// defaultOutput is called by the default handler of package log/slog.
func defaultOutput(pc uintptr, data []byte) error { return std.write(pc, text.View(data)) }

func (l *Logger) write(pc uintptr, s string) error {
	flags, prefix := l.Flags(), l.Prefix()
	line := make([]byte, 0, len(prefix)+len(s)+32)
	if flags&Lmsgprefix == 0 {
		line, prefix = append(line, prefix...), ""
	}
	if line = appendTime(line, flags); flags&(Lshortfile|Llongfile) != 0 {
		frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		file := frame.File
		if file == "" {
			file = "???"
		} else if flags&Lshortfile != 0 {
			file = file[text.LastIndexByte(file, '/')+1:]
		}
		line = append(line, file+":"+strconv.Itoa(frame.Line)+": "...)
	}
	if line = append(append(line, prefix...), s...); len(line) == 0 || line[len(line)-1] != '\n' {
		line = append(line, '\n')
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	_, err := l.out.Write(line)
	return err
}

func (l *Logger) fatal(s string) {
	l.Output(3, s)
	os.Exit(1)
}

func (l *Logger) panic(s string) {
	l.Output(3, s)
	panic(s)
}

func Flags() int                           { return std.Flags() }
func SetFlags(flag int)                    { std.SetFlags(flag) }
func Prefix() string                       { return std.Prefix() }
func SetPrefix(prefix string)              { std.SetPrefix(prefix) }
func Writer() io.Writer                    { return std.Writer() }
func SetOutput(w io.Writer)                { std.SetOutput(w) }
func Output(calldepth int, s string) error { return std.Output(calldepth+1, s) }

func (l *Logger) Print(v ...any)                 { l.Output(2, fmt.Sprint(v...)) }
func (l *Logger) Printf(format string, v ...any) { l.Output(2, fmt.Sprintf(format, v...)) }
func (l *Logger) Println(v ...any)               { l.Output(2, fmt.Sprintln(v...)) }
func (l *Logger) Fatal(v ...any)                 { l.fatal(fmt.Sprint(v...)) }
func (l *Logger) Fatalf(format string, v ...any) { l.fatal(fmt.Sprintf(format, v...)) }
func (l *Logger) Fatalln(v ...any)               { l.fatal(fmt.Sprintln(v...)) }
func (l *Logger) Panic(v ...any)                 { l.panic(fmt.Sprint(v...)) }
func (l *Logger) Panicf(format string, v ...any) { l.panic(fmt.Sprintf(format, v...)) }
func (l *Logger) Panicln(v ...any)               { l.panic(fmt.Sprintln(v...)) }

func Print(v ...any)                 { std.Output(2, fmt.Sprint(v...)) }
func Printf(format string, v ...any) { std.Output(2, fmt.Sprintf(format, v...)) }
func Println(v ...any)               { std.Output(2, fmt.Sprintln(v...)) }
func Fatal(v ...any)                 { std.fatal(fmt.Sprint(v...)) }
func Fatalf(format string, v ...any) { std.fatal(fmt.Sprintf(format, v...)) }
func Fatalln(v ...any)               { std.fatal(fmt.Sprintln(v...)) }
func Panic(v ...any)                 { std.panic(fmt.Sprint(v...)) }
func Panicf(format string, v ...any) { std.panic(fmt.Sprintf(format, v...)) }
func Panicln(v ...any)               { std.panic(fmt.Sprintln(v...)) }
