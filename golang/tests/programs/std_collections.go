// Sorting, down to the order of equal elements; containers, iterators, reflection and numbers.
package main

import (
	"cmp"
	"container/heap"
	"container/list"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/bits"
	"math/rand"
	"reflect"
	"slices"
	"sort"
)

type item struct {
	Key  int `tag:"k,omit" other:"x"`
	name *string
	id   int
}

type queue struct{ sort.IntSlice }

func (q *queue) Push(x any) { q.IntSlice = append(q.IntSlice, x.(int)) }

func (q *queue) Pop() (last any) {
	last, q.IntSlice = q.IntSlice[q.Len()-1], q.IntSlice[:q.Len()-1]
	return last
}

func digest(items []item) (sum uint32) {
	for _, it := range items {
		sum = sum*31 + uint32(it.id)
	}
	return sum
}

func main() {
	random := rand.New(rand.NewSource(7))
	for _, n := range []int{0, 1, 12, 13, 49, 50, 300} {
		items := make([]item, n)
		for i := range items {
			items[i] = item{random.Intn(n/4 + 1), new(string), i}
		}
		a, b := slices.Clone(items), slices.Clone(items)
		sort.Slice(a, func(i, j int) bool { return a[i].Key < a[j].Key })
		slices.SortStableFunc(b, func(x, y item) int { return cmp.Compare(y.Key, x.Key) })
		fmt.Println(n, digest(a), digest(b), reflect.DeepEqual(items, slices.Clone(items)), reflect.DeepEqual(a, b))
	}
	numbers := random.Perm(10)
	fmt.Println(numbers, slices.Max(numbers), slices.Insert(slices.Clone(numbers), 2, -1, -2), slices.Collect(slices.Chunk(numbers, 4)))
	fmt.Println(random.Float64(), random.NormFloat64(), random.ExpFloat64(), random.Int63n(1000))

	q := &queue{numbers}
	heap.Init(q)
	heap.Push(q, 4)
	l := list.New()
	for q.Len() > 0 {
		l.PushFront(heap.Pop(q))
	}
	l.MoveToBack(l.Front())
	for e := l.Front(); e != nil; e = e.Next() {
		fmt.Print(e.Value, ";")
	}

	ages := map[string]int{"c": 3, "a": 1, "b": 2}
	copied := maps.Clone(ages)
	reflect.ValueOf(copied).SetMapIndex(reflect.ValueOf("d"), reflect.ValueOf(4))
	next, stop := iter.Pull(slices.Values(slices.Sorted(maps.Keys(copied))))
	fmt.Println(next())
	stop()
	fmt.Println(next())
	fmt.Println(ages, copied, reflect.DeepEqual(ages, copied))

	var it item
	v := reflect.ValueOf(&it).Elem()
	v.FieldByName("Key").SetInt(9)
	fmt.Println(it.Key, v.Type(), v.Kind(), v.Field(2).CanSet(), v.IsZero(), v.Type().Field(0).Tag.Get("tag"))
	fmt.Println(reflect.Append(reflect.ValueOf([]any{1}), reflect.ValueOf("x")), reflect.TypeFor[error]().NumMethod())

	fmt.Println(math.Pow(1.05, 30), math.Log(10), math.Log2(8), math.Round(-2.5), math.Mod(7, -3), math.Hypot(3, 4), math.Pow10(-5))
	fmt.Printf("%.12f %.12f %.12f\n", math.Sin(1), math.Exp(2), math.Erfinv(0.9))
	fmt.Println(bits.Len16(300), bits.TrailingZeros8(0), bits.RotateLeft8(0x81, -1), bits.Reverse16(1), bits.Rem64(7, 9, 1<<40+1))
}
