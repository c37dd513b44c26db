// Package list is a doubly linked list.
package list

type Element struct {
	next, prev *Element
	list       *List
	Value      any
}

func (e *Element) Next() *Element { return e.next }
func (e *Element) Prev() *Element { return e.prev }

type List struct {
	front, back *Element
	length      int
}

func New() *List                { return new(List) }
func (l *List) Len() int        { return l.length }
func (l *List) Front() *Element { return l.front }
func (l *List) Back() *Element  { return l.back }

func (l *List) Init() *List {
	*l = List{}
	return l
}

// join makes neighbours of two elements. Nil stands for an end of the list.
func (l *List) join(prev, next *Element) {
	if prev == nil {
		l.front = next
	} else {
		prev.next = next
	}
	if next == nil {
		l.back = prev
	} else {
		next.prev = prev
	}
}

func (l *List) insert(v any, prev, next *Element) *Element {
	e := &Element{list: l, Value: v}
	l.join(prev, e)
	l.join(e, next)
	l.length++
	return e
}

func (l *List) move(e, prev, next *Element) {
	if e.list == l && e != prev && e != next {
		l.join(e.prev, e.next)
		l.join(prev, e)
		l.join(e, next)
	}
}

func (l *List) Remove(e *Element) any {
	if e.list == l {
		l.join(e.prev, e.next)
		e.next, e.prev, e.list = nil, nil, nil
		l.length--
	}
	return e.Value
}

func (l *List) PushFront(v any) *Element { return l.insert(v, nil, l.front) }
func (l *List) PushBack(v any) *Element  { return l.insert(v, l.back, nil) }
func (l *List) MoveToFront(e *Element)   { l.move(e, nil, l.front) }
func (l *List) MoveToBack(e *Element)    { l.move(e, l.back, nil) }

func (l *List) InsertBefore(v any, mark *Element) *Element {
	if mark.list != l {
		return nil
	}
	return l.insert(v, mark.prev, mark)
}

func (l *List) InsertAfter(v any, mark *Element) *Element {
	if mark.list != l {
		return nil
	}
	return l.insert(v, mark, mark.next)
}

func (l *List) MoveBefore(e, mark *Element) {
	if mark.list == l {
		l.move(e, mark.prev, mark)
	}
}

func (l *List) MoveAfter(e, mark *Element) {
	if mark.list == l {
		l.move(e, mark, mark.next)
	}
}

// These two count, because the other list may be this one.

func (l *List) PushBackList(other *List) {
	e := other.front
	for range other.length {
		l.PushBack(e.Value)
		e = e.next
	}
}

func (l *List) PushFrontList(other *List) {
	e := other.back
	for range other.length {
		l.PushFront(e.Value)
		e = e.prev
	}
}
