package testing

import (
	"internal/text"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const indent = "    "

func callers() []uintptr {
	var calls [64]uintptr
	return slices.Clone(calls[:runtime.Callers(2, calls[:])])
}

func (c *common) Helper() {
	var call [1]uintptr
	runtime.Callers(2, call[:])
	lock.Lock()
	defer lock.Unlock()
	if c.helpers == nil {
		c.helpers, c.helperCalls = map[string]bool{}, map[uintptr]bool{}
	}
	if !c.helperCalls[call[0]] {
		frame, _ := runtime.CallersFrames(call[:]).Next()
		c.helperCalls[call[0]], c.helpers[frame.Function] = true, true
	}
}

// culprit finds the first call that is neither a helper's nor ours. From a cleanup or a subtest that
// is all helpers, it goes on where that was set up.
func (c *common) culprit(calls []uintptr) runtime.Frame {
	cleanupCreator := c.cleanupCreator
	found, _ := runtime.CallersFrames(calls).Next()
	for len(calls) > 0 {
		frame, _ := runtime.CallersFrames(calls).Next()
		owner, _, _ := strings.Cut(frame.Function, ".")
		switch calls = calls[1:]; {
		case frame.Function == "testing.(*common).runCleanup":
			calls, cleanupCreator = cleanupCreator, nil
		case frame.Function == "testing.tRunner" || frame.Function == "testing.(*B).round":
			calls, c = c.creator, c.parent
		case owner == "testing" || owner == "reflect" || owner == "runtime":
		case c.helpers[frame.Function]:
			found = frame
		default:
			return frame
		}
	}
	return found
}

// listener returns the nearest test that has not been reported.
func (c *common) listener() *common {
	for c != nil && c.done {
		c = c.parent
	}
	return c
}

// note logs a message, with where it comes from.
func (c *common) note(message string) {
	calls := callers()
	message = strings.ReplaceAll(strings.TrimSuffix(message, "\n"), "\n", "\n"+indent)
	lock.Lock()
	defer lock.Unlock()
	listener := c.listener()
	if listener == nil {
		panic("Log in goroutine after " + c.name + " has completed: " + message)
	}
	frame := c.culprit(calls)
	if !fullpathFlag.isOn() {
		frame.File = frame.File[strings.LastIndexByte(frame.File, '/')+1:]
	}
	listener.endLine()
	listener.write(frame.File + ":" + strconv.Itoa(frame.Line) + ": " + message + "\n")
}

// write indents each line, and holds back the last until it is whole.
func (c *common) write(s string) {
	for line := range strings.Lines(s) {
		if c.partialLine = append(c.partialLine, line...); !strings.HasSuffix(line, "\n") {
			break
		}
		switch line, c.partialLine = indent+string(c.partialLine), nil; {
		case !c.verbose:
			c.log = append(c.log, line...)
		case c.isBench || c.speaker == c.name || c.speaker == "":
			c.say(line)
		default:
			c.say("=== NAME  " + c.name + "\n" + line)
		}
	}
}

func (c *common) endLine() {
	if c.partialLine != nil {
		c.write("\n")
	}
}

func (c *common) say(lines string) {
	c.speaker = c.name
	io.WriteString(c.out, lines)
}

// announce tells a verbose run of an event.
func (c *common) announce(event, details string) {
	if c.verbose {
		lock.Lock()
		c.say("=== " + event + " " + c.name + details + "\n")
		lock.Unlock()
	}
}

// handOver passes a verdict and the log to the parent.
func (c *common) handOver(verdict string) {
	lock.Lock()
	defer lock.Unlock()
	report := "--- " + verdict + ": " + c.name + " (" + seconds(c.elapsed) + ")\n" + string(c.log)
	if c.log = nil; c.parent.parent == nil {
		c.say(report)
		return
	}
	for line := range strings.Lines(report) {
		c.parent.log = append(append(c.parent.log, indent...), line...)
	}
}

type logWriter struct{ test *common }

func (w logWriter) Write(p []byte) (int, error) {
	lock.Lock()
	defer lock.Unlock()
	listener := w.test.listener()
	if listener == nil {
		panic("Write called after " + w.test.name + " has completed")
	}
	listener.write(text.View(p))
	return len(p), nil
}

func (c *common) Output() io.Writer {
	lock.Lock()
	defer lock.Unlock()
	if c.listener() == nil {
		panic("Output called after " + c.name + " has completed")
	}
	return logWriter{c}
}

func (c *common) Attr(key, value string) {
	switch {
	case strings.ContainsFunc(key, unicode.IsSpace):
		c.Errorf("disallowed whitespace in attribute key %q", key)
	case strings.ContainsAny(value, "\r\n"):
		c.Errorf("disallowed newline in attribute value %q", value)
	default:
		c.announce("ATTR ", " "+key+" "+value)
	}
}
