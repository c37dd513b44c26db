package fs

import (
	"internal/text"
	"unicode/utf8"
)

func ValidPath(name string) bool {
	enclosed := "/" + name + "/"
	return name == "." || utf8.ValidString(name) &&
		text.Index(enclosed, "//") < 0 && text.Index(enclosed, "/./") < 0 && text.Index(enclosed, "/../") < 0
}

func join(dir, name string) string {
	switch {
	case dir == ".":
		return name
	case name == ".":
		return dir
	}
	return dir + "/" + name
}

type subFS struct {
	outer FS
	dir   string
}

func Sub(fsys FS, dir string) (FS, error) {
	if !ValidPath(dir) {
		return nil, &PathError{"sub", dir, ErrInvalid}
	}
	if dir == "." {
		return fsys, nil
	}
	if direct, ok := fsys.(SubFS); ok {
		return direct.Sub(dir)
	}
	return &subFS{fsys, dir}, nil
}

// forward calls the outer file system, and makes the path in its error relative again.
func forward[T any](f *subFS, op, name string, call func(FS, string) (T, error)) (result T, err error) {
	if !ValidPath(name) {
		return result, &PathError{op, name, ErrInvalid}
	}
	result, err = call(f.outer, join(f.dir, name))
	if failure, ok := err.(*PathError); ok && failure.Path == join(f.dir, name) {
		failure.Path = name
	}
	return result, err
}

func (f *subFS) Open(name string) (File, error)          { return forward(f, "open", name, FS.Open) }
func (f *subFS) ReadDir(name string) ([]DirEntry, error) { return forward(f, "read", name, ReadDir) }
func (f *subFS) ReadFile(name string) ([]byte, error)    { return forward(f, "read", name, ReadFile) }
func (f *subFS) ReadLink(name string) (string, error)    { return forward(f, "readlink", name, ReadLink) }
func (f *subFS) Lstat(name string) (FileInfo, error)     { return forward(f, "lstat", name, Lstat) }
func (f *subFS) Sub(dir string) (FS, error)              { return forward(f, "sub", dir, Sub) }
