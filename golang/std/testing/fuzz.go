package testing

// A fuzz target runs as a test, with a subtest for each input of its seed corpus. None are generated.

import (
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
)

type InternalFuzzTarget struct {
	Name string
	Fn   func(f *F)
}

type F struct {
	*common
	test   *T
	seeds  []seed
	fuzzed bool
}

type seed struct {
	name   string
	values []any
}

func (target InternalFuzzTarget) runSeeds(t *T) {
	f := &F{common: &t.common, test: t}
	if target.Fn(f); !f.fuzzed && !f.Failed() {
		f.Error("returned without calling F.Fuzz, F.Fail, or F.Skip")
	}
}

func canFuzz(t reflect.Type) bool {
	if t == nil || t.PkgPath() != "" {
		return false
	}
	kind := t.Kind()
	return reflect.Bool <= kind && kind <= reflect.Float64 && kind != reflect.Uintptr ||
		kind == reflect.String || t == reflect.TypeFor[[]byte]()
}

func (f *F) Add(args ...any) {
	for _, arg := range args {
		if !canFuzz(reflect.TypeOf(arg)) {
			panic(fmt.Sprintf("testing: unsupported type to Add %T", arg))
		}
	}
	f.seeds = append(f.seeds, seed{"seed#" + strconv.Itoa(len(f.seeds)), append([]any(nil), args...)})
}

func inputTypes(signature reflect.Type) (types []reflect.Type) {
	switch {
	case signature == nil || signature.Kind() != reflect.Func:
		panic("testing: F.Fuzz must receive a function")
	case signature.NumIn() < 2 || signature.In(0) != reflect.TypeFor[*T]():
		panic("testing: fuzz target must receive at least two arguments, where the first argument is a *T")
	case signature.NumOut() > 0:
		panic("testing: fuzz target must not return a value")
	}
	for i := 1; i < signature.NumIn(); i++ {
		if types = append(types, signature.In(i)); !canFuzz(signature.In(i)) {
			panic("testing: unsupported type for fuzzing " + signature.In(i).String())
		}
	}
	return types
}

func (f *F) Fuzz(ff any) {
	if f.fuzzed {
		panic("testing: F.Fuzz called more than once")
	}
	if f.fuzzed = true; f.Failed() {
		return
	}
	types := inputTypes(reflect.TypeOf(ff))
	f.addSaved("testdata/fuzz/" + f.name)
	for _, seed := range f.seeds {
		f.check(seed, types)
	}
	for _, seed := range f.seeds {
		f.test.Run(seed.name, func(t *T) {
			arguments := []reflect.Value{reflect.ValueOf(t)}
			for _, value := range seed.values {
				arguments = append(arguments, reflect.ValueOf(value))
			}
			reflect.ValueOf(ff).Call(arguments)
		})
	}
	set(&f.ranAny, true)
}

func (f *F) check(seed seed, want []reflect.Type) {
	var got []reflect.Type
	for _, value := range seed.values {
		got = append(got, reflect.TypeOf(value))
	}
	if len(got) != len(want) {
		f.Fatalf("wrong number of values in corpus entry: %d, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			f.Fatalf("mismatched types in corpus entry: %v, want %v", got, want)
		}
	}
}

// addSaved reads the inputs that Go's fuzzer has left in a folder, if there is one.
func (f *F) addSaved(folder string) {
	entries, err := os.ReadDir(folder)
	if !os.IsNotExist(err) {
		f.must("reading the seed corpus", err)
	}
	for _, entry := range entries {
		if path := folder + "/" + entry.Name(); !entry.IsDir() {
			content, err := os.ReadFile(path)
			f.must("reading the seed corpus", err)
			values, err := parseSeed(string(content))
			f.must(strconv.Quote(path), err)
			f.seeds = append(f.seeds, seed{entry.Name(), values})
		}
	}
}

// parseSeed reads a header, and then on each line a conversion of a literal.
func parseSeed(content string) (values []any, err error) {
	header, content, _ := strings.Cut(content, "\n")
	if strings.TrimSpace(header) != "go test fuzz v1" {
		return nil, errors.New(`the first line is not "go test fuzz v1"`)
	}
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" {
			typeName, literal, _ := strings.Cut(strings.TrimSuffix(line, ")"), "(")
			value, err := parseValue(typeName, strings.TrimSpace(literal))
			if values = append(values, value); err != nil {
				return nil, fmt.Errorf("malformed line %q: %w", line, err)
			}
		}
	}
	return values, nil
}

func parseValue(typeName, literal string) (any, error) {
	if strings.HasPrefix(literal, "'") {
		r, _, _, err := strconv.UnquoteChar(literal[1:], '\'')
		if literal = strconv.Itoa(int(r)); err != nil {
			return nil, err
		}
	}
	switch typeName {
	case "string":
		return strconv.Unquote(literal)
	case "[]byte":
		s, err := strconv.Unquote(literal)
		return []byte(s), err
	case "byte":
		typeName = "uint8"
	case "rune":
		typeName = "int32"
	case "math.Float32frombits":
		bits, err := strconv.ParseUint(literal, 0, 32)
		return math.Float32frombits(uint32(bits)), err
	case "math.Float64frombits":
		bits, err := strconv.ParseUint(literal, 0, 64)
		return math.Float64frombits(bits), err
	case "bool":
		return strconv.ParseBool(literal)
	case "float32":
		x, err := strconv.ParseFloat(literal, 32)
		return float32(x), err
	case "float64":
		return strconv.ParseFloat(literal, 64)
	}
	for _, place := range []any{
		new(int), new(int8), new(int16), new(int32), new(int64), new(uint), new(uint8), new(uint16), new(uint32), new(uint64),
	} {
		if value := reflect.ValueOf(place).Elem(); value.Kind().String() != typeName {
		} else if value.CanInt() {
			n, err := strconv.ParseInt(literal, 0, value.Type().Bits())
			value.SetInt(n)
			return value.Interface(), err
		} else {
			n, err := strconv.ParseUint(literal, 0, value.Type().Bits())
			value.SetUint(n)
			return value.Interface(), err
		}
	}
	return nil, errors.New("unknown type " + typeName)
}
