// Values, types and calls that are made at run time.
package main

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
)

type Wide struct {
	Names [3]string
	Next  *Wide
}

type Counter struct{ N int }

func (c Counter) Get() int                 { return c.N }
func (c *Counter) Add(steps ...int8) error { c.N += len(steps); return errors.New("added") }
func (c Counter) String() string           { return fmt.Sprint("counter ", c.N) }
func (c Counter) hidden()                  {}

type Handler func(string) int

type Outer struct {
	*Counter
	Wide
	N string `json:"n"`
}

func mixed(a int8, f float32, w Wide, s string, z complex128, b []byte, e error, p *int) (Wide, float32, string, *int, []byte, any, bool) {
	runtime.GC()
	w.Names[0] += s
	return w, f + float32(a), fmt.Sprint(z, e), p, b, *p, true
}

func try(f func()) {
	defer func() { fmt.Println("recovered:", recover()) }()
	f()
}

func values(all ...any) (in []reflect.Value) {
	for _, x := range all {
		in = append(in, reflect.ValueOf(x))
	}
	return in
}

func calls() {
	n := 7
	out := reflect.ValueOf(mixed).Call(values(int8(-2), float32(0.5), Wide{Names: [3]string{"a", "b"}}, "!", 1+2i, []byte("x"), io.EOF, &n))
	fmt.Println(out[0], out[1], out[2], out[3].Elem(), out[4], out[5], out[6])

	forward := reflect.MakeFunc(reflect.TypeOf(mixed), func(in []reflect.Value) []reflect.Value {
		runtime.GC()
		return reflect.ValueOf(mixed).Call(in)
	}).Interface().(func(int8, float32, Wide, string, complex128, []byte, error, *int) (Wide, float32, string, *int, []byte, any, bool))
	w, f, s, p, _, _, _ := forward(1, 1, Wide{Names: [3]string{2: "c"}}, "?", 3i, nil, nil, &n)
	fmt.Println(w, f, s, p == &n)

	var handler Handler
	made := reflect.FuncOf([]reflect.Type{reflect.TypeFor[string]()}, []reflect.Type{reflect.TypeFor[int]()}, false)
	reflect.ValueOf(&handler).Elem().Set(reflect.MakeFunc(made, func(in []reflect.Value) []reflect.Value { return values(in[0].Len()) }))
	fmt.Println(handler("four"))

	novel := reflect.FuncOf([]reflect.Type{reflect.ArrayOf(9, made), reflect.SliceOf(reflect.TypeFor[uint16]())}, nil, true)
	reflect.MakeFunc(novel, func(in []reflect.Value) []reflect.Value {
		fmt.Println(novel, in[1])
		return nil
	}).Call([]reflect.Value{reflect.Zero(novel.In(0)), reflect.ValueOf(uint16(1)), reflect.ValueOf(uint16(2))})

	var deep func(int) int
	deep = func(n int) int {
		if n == 0 {
			return 0
		}
		return 1 + int(reflect.ValueOf(deep).Call(values(n - 1))[0].Int())
	}
	fmt.Println(deep(300))
	try(func() { reflect.ValueOf(deep).Call(values("one")) })
	try(func() { reflect.ValueOf(deep).Call(nil) })
}

func methods() {
	counter := &Counter{2}
	for method, value := range reflect.ValueOf(counter).Methods() {
		fmt.Println(method.Index, method.Name, method.Type, value.Type())
	}
	fmt.Println(reflect.ValueOf(counter).MethodByName("Add").Call(values(int8(1), int8(1)))[0], counter.N)
	fmt.Println(reflect.ValueOf(Outer{Counter: counter}).MethodByName("Get").Interface().(func() int)())
	get, _ := reflect.TypeFor[Counter]().MethodByName("Get")
	fmt.Println(get.Func.Call(values(Counter{9}))[0], get.Func.Interface().(func(Counter) int)(Counter{8}))
	var stringer fmt.Stringer = counter
	fmt.Println(reflect.ValueOf(&stringer).Elem().Method(0).Call(nil)[0], reflect.TypeFor[io.ReadWriter]().Method(1).Type)

	type builder = strings.Builder
	writer := reflect.New(reflect.TypeFor[struct{ B builder }]().Field(0).Type).Interface().(io.Writer)
	fmt.Fprint(writer, "written")
	fmt.Println(writer)
}

func types() {
	text, wide := reflect.TypeFor[string](), reflect.TypeFor[Wide]()
	fmt.Println(reflect.MapOf(text, reflect.SliceOf(reflect.PointerTo(wide))) == reflect.TypeFor[map[string][]*Wide]())
	record := reflect.StructOf([]reflect.StructField{
		{Name: "Flag", Type: reflect.TypeFor[bool]()},
		{Name: "Texts", Type: reflect.ArrayOf(2, text), Tag: `k:"v"`},
		{Name: "Any", Type: reflect.TypeFor[any]()},
	})
	fmt.Println(record, record.Size(), reflect.ChanOf(reflect.SendDir, reflect.PointerTo(reflect.PointerTo(record))))
	counts := reflect.MakeMap(reflect.MapOf(record, record))
	for i := range 30 {
		key := reflect.New(record).Elem()
		key.Field(1).Index(1).SetString(strings.Repeat("k", i%3))
		key.Field(2).Set(reflect.ValueOf(i % 2))
		counts.SetMapIndex(key, key)
		runtime.GC()
	}
	fmt.Println(counts)

	embedding := reflect.StructOf([]reflect.StructField{{Name: "Counter", Anonymous: true, Type: reflect.TypeFor[Counter]()}, {Name: "X", Type: text}})
	fmt.Println(reflect.Zero(embedding).Interface().(fmt.Stringer).String())
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Outer]()) {
		fmt.Print(field.Name, field.Index, field.Tag.Get("json"), " ")
	}
	_, err := reflect.ValueOf(Outer{}).FieldByIndexErr([]int{0, 0})
	fmt.Println(err)
}

func conversions() {
	to := func(x, model any) any { return reflect.ValueOf(x).Convert(reflect.TypeOf(model)).Interface() }
	fmt.Printf("%#v\n", []any{to(300, uint8(0)), to(2.9, 0), to(int8(-1), ""), to("hé", []rune{}), to([]int{1, 2, 3}, [2]int{}), to(struct{ N int }{4}, Counter{})})
	fmt.Println(reflect.TypeOf("").ConvertibleTo(reflect.TypeOf(0)), reflect.ValueOf([]int{1}).CanConvert(reflect.TypeFor[*[2]int]()))
	array := reflect.New(reflect.ArrayOf(4, reflect.TypeFor[int16]())).Elem()
	grown := reflect.Append(array.Slice3(1, 2, 2), reflect.ValueOf(int16(5)))
	fmt.Println(array, grown, grown.Cap())
	for part := range reflect.ValueOf(strings.SplitSeq("a,b", ",")).Seq() {
		fmt.Println(part)
	}
}

func channels() {
	kind := reflect.ChanOf(reflect.BothDir, reflect.TypeFor[Wide]())
	idle, busy := reflect.MakeChan(kind, 1), reflect.MakeChan(kind, 0)
	go func() {
		runtime.GC()
		busy.Send(reflect.ValueOf(Wide{Next: &Wide{Names: [3]string{"far"}}}))
		busy.Close()
	}()
	cases := []reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: idle}, {Dir: reflect.SelectRecv}, {Dir: reflect.SelectRecv, Chan: busy}}
	for range 2 {
		chosen, value, ok := reflect.Select(cases)
		fmt.Println(chosen, value.Field(1).Elem(), ok)
	}
	fmt.Println(idle.TrySend(reflect.ValueOf(Wide{})), idle.TrySend(reflect.ValueOf(Wide{})), idle.Len())
	fmt.Println(reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectSend, Chan: idle, Send: reflect.ValueOf(Wide{})}, {Dir: reflect.SelectDefault}}))
}

func main() {
	calls()
	methods()
	types()
	conversions()
	channels()
}
