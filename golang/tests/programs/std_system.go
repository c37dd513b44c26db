// Files, pipes, the environment, and what a program can learn from the runtime.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
)

func files() {
	dir, _ := os.MkdirTemp("", "gort")
	defer os.RemoveAll(dir)
	show := func(values ...any) { fmt.Print(strings.ReplaceAll(fmt.Sprintln(values...), dir, "DIR")) }
	show(os.MkdirAll(dir+"/a/b", 0700), os.WriteFile(dir+"/a/é.txt", []byte("hello"), 0600))
	f, _ := os.OpenFile(dir+"/a/é.txt", os.O_RDWR, 0)
	show(f.WriteAt([]byte("p!"), 3))
	show(f.Seek(-2, io.SeekEnd))
	show(io.ReadAll(f))
	info, _ := f.Stat()
	show(info.Name(), info.Size(), info.Mode(), f.Close(), f.Close())
	show(os.ReadDir(dir + "/a"))
	show(os.ReadFile(dir + "/a/é.txt"))
	show(os.ReadFile(dir))
	_, err := os.Open(dir + "/none")
	show(err, errors.Is(err, fs.ErrNotExist), os.IsNotExist(err), os.Remove(dir))
}

func blockedRead() {
	r, w, _ := os.Pipe()
	got := make(chan []byte)
	go func() {
		all, _ := io.ReadAll(r)
		got <- all
	}()
	time.Sleep(time.Millisecond)
	runtime.GC()
	fmt.Fprint(w, "through a pipe")
	w.Close()
	fmt.Printf("%s\n", <-got)
}

// takesTurns reports whether a spinning goroutine is seldom seen to move while this one runs.
func takesTurns() bool {
	var count atomic.Int64
	var stop atomic.Bool
	defer stop.Store(true)
	go func() {
		for !stop.Load() {
			count.Add(1)
		}
	}()
	time.Sleep(time.Millisecond)
	moves, last := 0, count.Load()
	for range 1_000_000 {
		if now := count.Load(); now != last {
			moves, last = moves+1, now
		}
	}
	return moves < 1000
}

func where(skip int) string {
	pc, _, line, _ := runtime.Caller(skip)
	return fmt.Sprint(runtime.FuncForPC(pc).Name(), ":", line)
}

func small() string { return where(2) }

var kept []byte

func main() {
	files()
	fmt.Println(runtime.GOMAXPROCS(1) > 0, runtime.GOMAXPROCS(0))
	fmt.Println(takesTurns())
	blockedRead()
	fmt.Println(runtime.GOMAXPROCS(3), runtime.GOMAXPROCS(0))
	os.Setenv("GORT_WORD", "a=b")
	fmt.Println(os.ExpandEnv("<${GORT_WORD}$GORT_NONE>"), len(os.Args))

	fmt.Println(where(0), where(1), small(), strings.Contains(string(debug.Stack()), "main.main("))
	log.New(os.Stdout, "> ", log.Lshortfile).Printf("line %d", 1)

	debug.SetGCPercent(50)
	debug.SetMemoryLimit(1 << 40)
	fmt.Println(debug.SetGCPercent(-1), debug.SetGCPercent(100), debug.SetMemoryLimit(-1))
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	kept = make([]byte, 4<<20)
	debug.FreeOSMemory()
	runtime.ReadMemStats(&after)
	fmt.Println(after.HeapAlloc > before.HeapAlloc+3<<20, after.NumGC > before.NumGC, after.Mallocs > before.Mallocs)
	runtime.KeepAlive(kept)
}
