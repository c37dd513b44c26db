// It prints everything that usually differs from run to run.
package main

import (
	"fmt"
	"io"
	"math/rand"
	"os"
	"runtime"
	"sync"
	"time"
)

type node struct{ id int }

func main() {
	var (
		group sync.WaitGroup
		lock  sync.Mutex
		log   []int
		made  int
		pool  = sync.Pool{New: func() any { made++; return &node{made} }}
	)
	note := func(n int) {
		lock.Lock()
		defer lock.Unlock()
		log = append(log, n)
	}
	left, right := make(chan int, 4), make(chan int, 4)
	for worker := range 4 {
		group.Go(func() {
			for round := range 20 {
				item := pool.Get().(*node)
				runtime.SetFinalizer(&node{round}, func(dead *node) { note(-dead.id) })
				note(len(make([]byte, rand.Intn(1<<20))))
				select {
				case left <- worker:
				case right <- worker:
				case n := <-left:
					note(n)
				case <-time.After(time.Millisecond):
				}
				note(item.id)
				pool.Put(item)
			}
		})
	}
	group.Wait()
	note(0)
	fmt.Println(log)

	keys := map[any]int{}
	for i := range 30 {
		keys[&node{i}], keys[i], keys[fmt.Sprint(i)] = i, 100+i, 200+i
	}
	for _, value := range keys {
		fmt.Print(value, " ")
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Printf("\n%p %v %v\n", &node{}, time.Now().UTC(), stats)

	reader, writer, _ := os.Pipe()
	go func() {
		time.Sleep(time.Hour)
		fmt.Fprintln(writer, time.Now().UnixNano())
		writer.Close()
	}()
	io.Copy(os.Stdout, reader)

	// Its last line depends on when the program ends.
	go func() {
		for i := 0; ; i++ {
			fmt.Println(i)
		}
	}()
	time.Sleep(20 * time.Microsecond)
}
