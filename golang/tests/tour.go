// Package tour uses most of the language once. The tests also damage it at random.
package tour

import "unsafe"

const (
	Tiny  = 1e-400 * 1e400
	Huge  = 1 << 100 >> 98
	Turn  = complex(0, 1) * 1i
	Größe = len("é") + 'a'
	First = iota * 1.5
	Second
)

type (
	Number            interface{ ~int | ~float64 }
	Adder[A Adder[A]] interface{ Add(A) A }
	Set[K comparable] = map[K]struct{}
	Seq[V any]        func(yield func(V) bool)
	List[E any]       struct {
		next *List[E]
		item E
	}
	Meters  float64
	Pointer = *Inner
	Inner   struct{ count int }
	Outer   struct {
		Pointer
		List[string] `tag:"x"`
		cells        [Huge * 2]byte
	}
	Grid    [len([3]int{})][unsafe.Sizeof(Inner{})]bool
	Streams <-chan chan<- error
)

var (
	total, found                        = table["a"]
	table                               = map[string]int{"a": Sum(1, 2)}
	nested                              = [...][]*Inner{2: {{count: 1}, nil}}
	summer       func(...Meters) Meters = Sum
)

func (m Meters) Add(other Meters) Meters { return m + other }

func (in *Inner) Bump() { in.count++ }

func (l *List[T]) All() Seq[T] {
	return func(yield func(T) bool) {
		for ; l != nil && yield(l.item); l = l.next {
		}
	}
}

func Sum[N Number](values ...N) (sum N) {
	for _, value := range values {
		sum += value * 2 / N(2)
	}
	return
}

func Twice[A Adder[A]](a A) A { return a.Add(a) }

func Map[S ~[]E, E, R any](items S, change func(E) R) (out []R) {
	type pair struct{ from E }
	for i := range len(items) {
		out = append(out, change(pair{items[i]}.from))
	}
	return out
}

func Send[S []E, E any](S, E) {}

func Describe(value any, shift uint, in Streams) (text string, err error) {
	defer func() { err, _ = recover().(error) }()
	var outer Outer
	type Pipe chan int
	Send([]Pipe{}, make(chan int))
	(*Inner).Bump(outer.Pointer)
scan:
	for word := range outer.All() {
		switch v := value.(type) {
		case nil:
			continue scan
		case string, []byte:
			break scan
		case Meters:
			text += word[:min(1<<shift, int(Twice(v)))]
		}
	}
	select {
	case out, ok := <-in:
		if ok {
			out <- nil
		}
	default:
		goto done
	}
	switch lengths := Map([]Meters{1}, Twice); {
	case *new(len(lengths)) > copy(outer.cells[:], text):
		fallthrough
	default:
		clear(Set[int]{1.0 << shift: {}})
	}
done:
	return string(rune(Größe)), nil
}
