// Shortest paths over a grid of roads, with container/heap, and a cache of them with container/list.
package main

import (
	"container/heap"
	"container/list"
	"fmt"
	"math"
)

const side = 120

type road struct {
	to     int
	length float64
}

type stop struct {
	place    int
	distance float64
}

type queue []stop

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].distance < q[j].distance }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(stop)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func distance(roads [][]road, from, to int) float64 {
	best := make([]float64, len(roads))
	for i := range best {
		best[i] = math.Inf(1)
	}
	for open := (&queue{{from, 0}}); open.Len() > 0; {
		here := heap.Pop(open).(stop)
		if here.place == to {
			return here.distance
		}
		for _, r := range roads[here.place] {
			if further := here.distance + r.length; further < best[r.to] {
				best[r.to] = further
				heap.Push(open, stop{r.to, further})
			}
		}
	}
	return -1
}

type trip struct{ from, to int }

type cached struct {
	trip
	distance float64
}

type cache struct {
	recent list.List
	byTrip map[trip]*list.Element
}

func (c *cache) get(t trip, compute func() float64) float64 {
	if element, ok := c.byTrip[t]; ok {
		c.recent.MoveToFront(element)
		return element.Value.(cached).distance
	}
	if c.recent.Len() == 500 {
		delete(c.byTrip, c.recent.Remove(c.recent.Back()).(cached).trip)
	}
	entry := cached{t, compute()}
	c.byTrip[t] = c.recent.PushFront(entry)
	return entry.distance
}

func main() {
	seed := uint32(11)
	random := func(n int) int {
		seed = seed*1664525 + 1013904223
		return int(seed>>8) % n
	}
	roads := make([][]road, side*side)
	for place := range roads {
		for _, to := range []int{place + 1, place + side} {
			if length := float64(1 + random(20)); to < len(roads) {
				roads[place], roads[to] = append(roads[place], road{to, length}), append(roads[to], road{place, length})
			}
		}
	}
	c, total := cache{byTrip: map[trip]*list.Element{}}, 0.0
	for range 4_000_000 {
		t := trip{random(22) * 601, random(22) * 577}
		total += c.get(t, func() float64 { return distance(roads, t.from, t.to) })
	}
	fmt.Println(total, c.recent.Len())
}
