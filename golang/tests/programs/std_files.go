// Links, roots, listings, and waiting for pipes.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"
)

func links() {
	fmt.Println(os.MkdirAll("top/in", 0700), os.WriteFile("top/in/a", []byte("text"), 0600), os.WriteFile("beside", nil, 0600))
	fmt.Println(os.Symlink("in/a", "top/near"), os.Symlink("../beside", "top/far"), os.Link("top/in/a", "top/b"), os.Link("none", "c"))
	fmt.Println(os.Readlink("top/near"))
	fmt.Println(os.Truncate("top/b", 2), os.Chtimes("top/b", time.Time{}, time.Unix(1e9, 5)), os.Rename("beside", "top/in"))
	near, _ := os.Stat("top/near")
	hard, _ := os.Lstat("top/b")
	sys := hard.Sys().(*syscall.Stat_t)
	fmt.Println(os.SameFile(near, hard), near.Size(), near.ModTime().UTC(), sys.Nlink, int(sys.Uid) == os.Geteuid())
}

func roots() {
	root, _ := os.OpenRoot("top")
	defer root.Close()
	for _, name := range []string{"near", "in/../b", "far", "in/../../beside", "in/a/", "/b", "none"} {
		content, err := root.ReadFile(name)
		fmt.Printf("%q %v\n", content, err)
	}
	fmt.Println(os.CopyFS("copy", root.FS()), root.RemoveAll("in"), root.Remove("in"))
	fs.WalkDir(os.DirFS("copy"), ".", func(path string, entry fs.DirEntry, err error) error {
		fmt.Println(path, entry.Type(), err)
		return nil
	})
}

func listings() {
	dir, _ := os.Open("copy")
	first, _ := dir.Readdirnames(3)
	rest, _ := dir.Readdirnames(3)
	_, end := dir.ReadDir(1)
	fmt.Println(len(first), slices.Sorted(slices.Values(append(first, rest...))), end, dir.SetDeadline(time.Now()))
	_, err := os.ReadDir("beside")
	fmt.Println(err, errors.Is(err, syscall.ENOTDIR), os.Interrupt, syscall.SIGSYS)
}

func pipes() {
	r, w, _ := os.Pipe()
	defer w.Close()
	r.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := r.Read(make([]byte, 1))
	fmt.Println(err, os.IsTimeout(err), r.SetReadDeadline(time.Time{}))
	time.AfterFunc(time.Millisecond, func() { r.Close() })
	fmt.Println(r.Read(make([]byte, 1)))
}

func main() {
	dir, _ := os.MkdirTemp("", "gort")
	defer os.RemoveAll(dir)
	os.Chdir(dir)
	links()
	roots()
	listings()
	pipes()
}
