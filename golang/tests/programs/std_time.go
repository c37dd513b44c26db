// Dates, durations, timers, contexts and locks.
package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func main() {
	t := time.Date(2024, 2, 30, 23, 4, 5, 120_000_000, time.FixedZone("EET", 7200))
	for _, layout := range []string{time.RFC3339Nano, time.RFC1123Z, time.Kitchen, time.StampMicro, "002 2006 Monday"} {
		fmt.Println(t.Format(layout))
		parsed, err := time.Parse(layout, t.Format(layout))
		fmt.Println(parsed.UTC(), err)
	}
	fmt.Println(t.ISOWeek())
	fmt.Println(t.AddDate(-30, 11, 0), t.Truncate(time.Hour).Unix(), t.Sub(time.Unix(0, 0)), time.Time{})
	fmt.Println(time.Parse(time.DateOnly, "2023-02-29"))
	for _, text := range []string{"1h2m3.5s", "-1.5µs", "3", "9999999h"} {
		fmt.Println(time.ParseDuration(text))
	}

	start := time.Now()
	timer := time.NewTimer(time.Hour)
	fmt.Println(runtime.NumGoroutine())
	fmt.Println(timer.Reset(time.Millisecond), (<-timer.C).After(start), timer.Stop())
	ticker := time.NewTicker(time.Millisecond)
	for range 3 {
		<-ticker.C
	}
	ticker.Stop()
	fmt.Println(time.Since(start) >= 4*time.Millisecond)

	parent, cancel := context.WithCancelCause(context.WithValue(context.Background(), "key", 1))
	child, stop := context.WithTimeout(parent, time.Millisecond)
	defer stop()
	<-child.Done()
	called := make(chan bool)
	context.AfterFunc(parent, func() { called <- true })
	cancel(errors.New("enough"))
	fmt.Println(child.Err(), child.Value("key"), parent.Err(), context.Cause(parent), <-called)

	var group sync.WaitGroup
	var lock sync.Mutex
	var seen sync.Map
	var calls atomic.Int32
	var latest atomic.Value
	total, once := 0, sync.OnceValue(func() int32 { return calls.Add(1) })
	for i := range 20 {
		group.Go(func() {
			seen.LoadOrStore(i%3, once())
			latest.Store("set")
			lock.Lock()
			defer lock.Unlock()
			total += i
		})
	}
	group.Wait()
	fmt.Println(seen.Load(2))
	fmt.Println(total, calls.Load(), latest.Load())
}
