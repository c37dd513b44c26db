package reflect

import (
	"cmp"
	"internal/abi"
	"strconv"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// The limits of a layout, which are the compiler's too.
const maxSize, maxSizeWithPointers = 1 << 40, 1 << 30

// unnamed holds every type that has no name, so that each has one descriptor. It also keeps alive
// those that are made here, which the runtime relies on.
var unnamed struct {
	sync.Mutex
	types map[outline][]*abi.Type
}

// An outline is enough of a type to leave few others to compare it with.
type outline struct {
	kind          abi.Kind
	first, second *abi.Type
	number        int
	name          string
}

func outlineOf(t *abi.Type) outline {
	o := outline{t.Kind, t.Elem, t.Key, t.Len + len(t.Fields) + len(t.In), ""}
	if n := len(t.Fields); n > 0 {
		o.first, o.second, o.name = t.Fields[0].Type, t.Fields[n-1].Type, t.Fields[n-1].Name
	}
	if len(t.In) > 0 {
		o.first = t.In[0]
	}
	if len(t.Out) > 0 {
		o.second = t.Out[0]
	}
	return o
}

// intern returns the one descriptor that has the structure of t. If there is none yet, complete
// makes it from a copy of t.
func intern(t abi.Type, complete func(*abi.Type) *abi.Type) *abi.Type {
	unnamed.Lock()
	defer unnamed.Unlock()
	if unnamed.types == nil {
		unnamed.types = map[outline][]*abi.Type{}
		for known := abi.Unnamed(); *known != nil; known = (**abi.Type)(unsafe.Add(unsafe.Pointer(known), 8)) {
			remember(*known)
		}
	}
	for _, known := range unnamed.types[outlineOf(&t)] {
		if sameUnderlying(known, &t, true) {
			return known
		}
	}
	fresh := t
	return remember(complete(&fresh))
}

func remember(t *abi.Type) *abi.Type {
	o := outlineOf(t)
	unnamed.types[o] = append(unnamed.types[o], t)
	return t
}

// heldAs completes a type whose values are stored and compared like those of T.
func heldAs[T any](t *abi.Type, spelling string) *abi.Type {
	model := abi.TypeFor[T]()
	t.Comparer, t.Layout, t.Size, t.Align = model.Comparer, model.Layout, model.Size, model.Align
	t.Direct, t.Comparable, t.String = model.Direct, model.Comparable, spelling
	return t
}

// aggregate completes an array or a struct that has its size.
func aggregate(t *abi.Type, parts []abi.KeyPart, function string) *abi.Type {
	if t.Size > maxSize || t.Size > maxSizeWithPointers && t.HasPointers() {
		panic("reflect." + function + ": " + Kind(t.Kind).String() + " size would exceed virtual address space")
	}
	if t.LayOut(); t.Comparable {
		t.Comparer = abi.NewComparer(t.Direct, parts)
	}
	return t
}

func PtrTo(t Type) Type     { return PointerTo(t) }
func PointerTo(t Type) Type { return public(pointerTo(t.descriptor())) }
func SliceOf(t Type) Type   { return public(sliceOf(t.descriptor())) }

func pointerTo(elem *abi.Type) *abi.Type {
	if abi.NeedPointers(); elem.Pointer != nil {
		return elem.Pointer
	}
	return internPointer(elem)
}

//go:noinline
func internPointer(elem *abi.Type) *abi.Type {
	return intern(abi.Type{Kind: abi.Pointer, Elem: elem}, func(t *abi.Type) *abi.Type {
		return heldAs[*byte](t, "*"+elem.String)
	})
}

func sliceOf(elem *abi.Type) *abi.Type {
	return intern(abi.Type{Kind: abi.Slice, Elem: elem}, func(t *abi.Type) *abi.Type {
		return heldAs[[]byte](t, "[]"+elem.String)
	})
}

func ChanOf(dir ChanDir, t Type) Type {
	elem := t.descriptor()
	if dir < RecvDir || dir > BothDir {
		panic("reflect.ChanOf: invalid dir")
	} else if elem.Size >= 1<<16 {
		panic("reflect.ChanOf: element size too large")
	}
	return public(intern(abi.Type{Kind: abi.Chan, Elem: elem, Dir: uint8(dir)}, func(t *abi.Type) *abi.Type {
		if dir == BothDir && elem.String[0] == '<' {
			return heldAs[chan byte](t, "chan ("+elem.String+")")
		}
		return heldAs[chan byte](t, dir.String()+" "+elem.String)
	}))
}

func MapOf(key, elem Type) Type {
	keys := key.descriptor()
	if !keys.Comparable {
		panic("reflect.MapOf: invalid key type " + keys.String)
	}
	return public(intern(abi.Type{Kind: abi.Map, Key: keys, Elem: elem.descriptor()}, func(t *abi.Type) *abi.Type {
		t.MapType = abi.NewMapType(t.Key, t.Elem)
		return heldAs[map[byte]byte](t, "map["+t.Key.String+"]"+t.Elem.String)
	}))
}

func ArrayOf(length int, elem Type) Type {
	if length < 0 {
		panic("reflect: negative length passed to ArrayOf")
	}
	return public(intern(abi.Type{Kind: abi.Array, Elem: elem.descriptor(), Len: length}, func(t *abi.Type) *abi.Type {
		t.String = "[" + strconv.Itoa(length) + "]" + t.Elem.String
		t.Size, t.Align, t.Comparable = min(uintptr(length), maxSize/max(t.Elem.Size, 1)+1)*t.Elem.Size, t.Elem.Align, t.Elem.Comparable
		return aggregate(t, []abi.KeyPart{t.Elem.Run(0, length)}, "ArrayOf")
	}))
}

func FuncOf(in, out []Type, variadic bool) Type {
	all := make([]*abi.Type, 0, len(in)+len(out))
	for _, types := range [...][]Type{in, out} {
		for _, t := range types {
			all = append(all, t.descriptor())
		}
	}
	if variadic && (len(in) == 0 || all[len(in)-1].Kind != abi.Slice) {
		panic("reflect.FuncOf: last arg of variadic func must be slice")
	} else if len(all) > 128 {
		panic("reflect.FuncOf: too many arguments")
	}
	return public(funcOf(all[:len(in)], all[len(in):], variadic))
}

func funcOf(in, out []*abi.Type, variadic bool) *abi.Type {
	return intern(abi.Type{Kind: abi.Func, In: in, Out: out, Variadic: variadic}, func(t *abi.Type) *abi.Type {
		spelling := "func" + spellTuple(in, variadic)
		if len(out) == 1 {
			spelling += " " + out[0].String
		} else if len(out) > 1 {
			spelling += " " + spellTuple(out, false)
		}
		return heldAs[func()](t, spelling)
	})
}

func spellTuple(types []*abi.Type, variadic bool) string {
	spelling := "("
	for i, t := range types {
		if i > 0 {
			spelling += ", "
		}
		if variadic && i == len(types)-1 {
			spelling, t = spelling+"...", t.Elem
		}
		spelling += t.String
	}
	return spelling + ")"
}

func StructOf(fields []StructField) Type {
	own, names, home := make([]abi.Field, len(fields)), map[string]bool{}, ""
	for i, f := range fields {
		if home = cmp.Or(home, f.PkgPath); f.PkgPath != "" && f.PkgPath != home {
			panic("reflect.StructOf: fields with different PkgPath " + home + " and " + f.PkgPath)
		}
		if checkField(i, f); names[f.Name] && f.Name != "_" {
			panic("reflect.StructOf: duplicate field " + f.Name)
		}
		names[f.Name] = true
		own[i] = abi.Field{Name: f.Name, PkgPath: f.PkgPath, Tag: string(f.Tag), Type: f.Type.descriptor(), Embedded: f.Anonymous}
	}
	return public(intern(abi.Type{Kind: abi.Struct, Fields: own}, completeStruct))
}

func checkField(i int, f StructField) {
	number, quoted := "reflect.StructOf: field "+strconv.Itoa(i), `reflect.StructOf: field "`+f.Name+`"`
	for at, r := range f.Name {
		if r != '_' && !unicode.IsLetter(r) && (at == 0 || !unicode.IsDigit(r)) {
			panic(number + " has invalid name")
		}
	}
	switch first, _ := utf8.DecodeRuneInString(f.Name); {
	case f.Name == "":
		panic(number + " has no name")
	case f.Type == nil:
		panic(number + " has no type")
	case f.Anonymous && f.PkgPath != "":
		panic(quoted + " is anonymous but has PkgPath set")
	case f.PkgPath == "" && (first == '_' || 'a' <= first && first <= 'z'):
		panic(quoted + " is unexported but missing PkgPath")
	}
	if t := f.Type.descriptor(); f.Anonymous && t.Kind == abi.Pointer && (t.Elem.Kind == abi.Pointer || t.Elem.Kind == abi.InterfaceKind) {
		panic("reflect.StructOf: illegal embedded field type " + t.String)
	}
}

func completeStruct(t *abi.Type) *abi.Type {
	var parts []abi.KeyPart
	t.Align, t.Comparable = 1, true
	for i := range t.Fields {
		f := &t.Fields[i]
		f.Offset = roundUp(t.Size, f.Type.Align)
		t.Size, t.Align = f.Offset+f.Type.Size, max(t.Align, f.Type.Align)
		if t.Comparable = t.Comparable && f.Type.Comparable; f.Name != "_" {
			parts = append(parts, f.Type.Run(f.Offset, 1))
		}
		// The address of an empty last field must not be that of the next object.
		if i == len(t.Fields)-1 && f.Type.Size == 0 && t.Size > 0 {
			t.Size++
		}
	}
	t.Size, t.Direct, t.String = roundUp(t.Size, t.Align), len(t.Fields) == 1 && t.Fields[0].Type.Direct, spellStruct(t.Fields)
	return promoteMethods(aggregate(t, parts, "StructOf"))
}

func roundUp(size uintptr, align uint8) uintptr {
	return (size + uintptr(align) - 1) &^ (uintptr(align) - 1)
}

func spellStruct(fields []abi.Field) string {
	spelling := "struct {"
	for i, f := range fields {
		if i > 0 {
			spelling += ";"
		}
		if !f.Embedded {
			spelling += " " + f.Name
		}
		if spelling += " " + f.Type.String; f.Tag != "" {
			spelling += " " + strconv.Quote(f.Tag)
		}
		if i == len(fields)-1 {
			spelling += " "
		}
	}
	return spelling + "}"
}

// promoteMethods gives a struct the methods of an embedded field. No code can be made for that, so
// as in Go, an interface must hold the two with the same data word.
func promoteMethods(t *abi.Type) *abi.Type {
	for i, f := range t.Fields {
		switch {
		case !f.Embedded || f.Type.NumMethod == 0:
		case i > 0:
			panic("reflect: embedded type with methods not implemented if type is not first field")
		case f.Type.Direct != t.Direct:
			panic("reflect: embedded type with methods not implemented if there is more than one field")
		default:
			t = t.WithMethodsOf(f.Type)
		}
	}
	return t
}
