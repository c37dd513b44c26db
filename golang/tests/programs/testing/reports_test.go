// Tests that pass, fail and log in every way, for what package testing then prints.
package reports

import (
	"fmt"
	"os"
	"testing"
)

func check(t testing.TB, what string) {
	t.Helper()
	t.Log(what)
}

func TestLogs(t *testing.T) {
	t.Log("one", 2)
	t.Logf("two\nlines\n")
	fmt.Fprint(t.Output(), "half ")
	fmt.Fprint(t.Output(), "a line\nand more")
	t.Attr("colour", "pale blue")
	check(t, "from a helper")
	t.Error("failed")
}

func helpThrough(t *testing.T) {
	t.Helper()
	t.Cleanup(func() { t.Helper(); t.Log("cleanup:", t.Context().Err()) })
	t.Run("inner", func(t *testing.T) { t.Helper(); t.Fatal("blames the caller") })
}

func TestHelpers(t *testing.T) { helpThrough(t) }

func TestNames(t *testing.T) {
	for _, name := range []string{"a b", "a b", "", "a_b#01", "x/y", "\x00é", "{1}"} {
		t.Run(name, func(t *testing.T) {
			t.Run("deep", func(t *testing.T) { t.Skip(t.Name()) })
		})
	}
}

func TestParallel(t *testing.T) {
	t.Cleanup(func() { t.Log("last") })
	t.Run("child", func(t *testing.T) {
		t.Parallel()
		t.Errorf("after the parent's body")
	})
	t.Log("body")
}

func TestCleanupsGoOnAfterOneFails(t *testing.T) {
	t.Cleanup(func() { t.Log("second") })
	t.Cleanup(func() { t.Fatal("first") })
}

func TestSurroundings(t *testing.T) {
	var dir string
	t.Run("changes", func(t *testing.T) {
		dir = t.TempDir()
		t.Setenv("REPORTS", "set")
		t.Chdir(dir)
		here, _ := os.Getwd()
		t.Log(here == dir, os.Getenv("REPORTS"), testing.Testing(), testing.Short())
	})
	_, err := os.Stat(dir)
	_, isSet := os.LookupEnv("REPORTS")
	t.Log(os.IsNotExist(err), isSet)
}

func FuzzSaved(f *testing.F) {
	f.Add([]byte("b"), 'x', int8(1), 0.5, false)
	f.Fuzz(func(t *testing.T, b []byte, r rune, n int8, x float64, ok bool) { t.Error(b, r, n, x, ok) })
}

func Example_passes() {
	fmt.Println("b\na")
	// Unordered output:
	// a
	// b
}

func Example_fails() {
	fmt.Println("this")
	// Output: that
}

func BenchmarkMetrics(b *testing.B) {
	for b.Loop() {
	}
	b.ReportMetric(1234.5, "ns/op")
	b.ReportMetric(0.0123, "things/op")
}

func BenchmarkTree(b *testing.B) {
	b.Run("logs", func(b *testing.B) { check(b, "round"); b.ReportMetric(2, "ns/op") })
	b.Run("skips", func(b *testing.B) { b.Skip("no") })
	b.Run("a name that is longer than the others", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
			}
		})
		b.ReportMetric(50, "ns/op")
	})
}

func TestCrash(t *testing.T) {
	t.Cleanup(func() { t.Log("cleaned up") })
	t.Run("inner", func(t *testing.T) {
		t.Log("about to")
		panic("lost")
	})
}
