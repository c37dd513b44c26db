package testing

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

type InternalExample struct {
	Name      string
	F         func()
	Output    string
	Unordered bool
}

func runExamples(examples []InternalExample) (ran, ok bool) {
	chosen := newSelection(runFlag)
	ok = true
	for _, example := range examples {
		if included, _ := chosen.includes(example.Name); included {
			ran, ok = true, example.passes() && ok
		}
	}
	return ran, ok
}

// captureOutput diverts os.Stdout until its result is called.
func captureOutput() (restore func() string) {
	reader, writer, err := os.Pipe()
	if err != nil {
		refuse("%v", err)
	}
	usual, captured := os.Stdout, make(chan []byte)
	os.Stdout = writer
	go func() {
		all, _ := io.ReadAll(reader)
		reader.Close()
		captured <- all
	}()
	return func() string {
		os.Stdout = usual
		writer.Close()
		return string(<-captured)
	}
}

func (e InternalExample) passes() (passed bool) {
	if verboseFlag.isOn() {
		fmt.Println("=== RUN  ", e.Name)
	}
	restore, started, returned := captureOutput(), time.Now(), false
	defer func() {
		took, failure := seconds(time.Since(started)), recover()
		complaint := e.compare(restore())
		if failure != nil {
			complaint = ""
		}
		if passed = complaint == "" && returned; !passed {
			fmt.Printf("--- FAIL: %s (%s)\n%s", e.Name, took, complaint)
		} else if verboseFlag.isOn() {
			fmt.Printf("--- PASS: %s (%s)\n", e.Name, took)
		}
		if failure != nil {
			letPanicGoOn(fmt.Sprint(failure) + " [recovered, repanicked]")
		} else if !returned {
			panic(errExited)
		}
	}()
	e.F()
	returned = true
	return
}

func (e InternalExample) compare(output string) (complaint string) {
	got, want := strings.TrimSpace(output), strings.TrimSpace(e.Output)
	sorted := func(s string) []string { return slices.Sorted(strings.SplitSeq(s, "\n")) }
	switch {
	case got == want || e.Unordered && slices.Equal(sorted(got), sorted(want)):
		return ""
	case e.Unordered:
		return "got:\n" + output + "\nwant (unordered):\n" + e.Output + "\n"
	}
	return "got:\n" + got + "\nwant:\n" + want + "\n"
}
