package os

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

func joined(dir, name string) string {
	if dir != "" && dir[len(dir)-1] == '/' {
		return dir + name
	}
	return dir + "/" + name
}

// within calls a function of this package for a path of package fs, which its error then names.
func within[T any](op, prefix, name string, call func(string) (T, error)) (result T, err error) {
	if !fs.ValidPath(name) {
		return result, &PathError{Op: op, Path: name, Err: ErrInvalid}
	}
	result, err = call(prefix + name)
	if failure, ok := err.(*PathError); ok {
		failure.Path = name
	}
	return result, err
}

// asFile keeps a nil pointer out of the interface.
func asFile(f *File, err error) (fs.File, error) {
	if err != nil {
		return nil, err
	}
	return f, nil
}

type dirFS string

func DirFS(dir string) fs.FS { return dirFS(dir) }

func inDir[T any](dir dirFS, op, name string, call func(string) (T, error)) (result T, err error) {
	if dir == "" {
		return result, &PathError{Op: op, Path: name, Err: errors.New("os: DirFS with empty root")}
	}
	return within(op, joined(string(dir), ""), name, call)
}

func (d dirFS) Open(name string) (fs.File, error)       { return asFile(inDir(d, "open", name, Open)) }
func (d dirFS) ReadFile(name string) ([]byte, error)    { return inDir(d, "readfile", name, ReadFile) }
func (d dirFS) ReadDir(name string) ([]DirEntry, error) { return inDir(d, "readdir", name, ReadDir) }
func (d dirFS) ReadLink(name string) (string, error)    { return inDir(d, "readlink", name, Readlink) }
func (d dirFS) Stat(name string) (FileInfo, error)      { return inDir(d, "stat", name, Stat) }
func (d dirFS) Lstat(name string) (FileInfo, error)     { return inDir(d, "lstat", name, Lstat) }

type rootFS struct{ root *Root }

func (r rootFS) Open(name string) (fs.File, error) {
	return asFile(within("open", "", name, r.root.Open))
}
func (r rootFS) ReadFile(name string) ([]byte, error) {
	return within("readfile", "", name, r.root.ReadFile)
}
func (r rootFS) ReadLink(name string) (string, error) {
	return within("readlink", "", name, r.root.Readlink)
}
func (r rootFS) Stat(name string) (FileInfo, error)  { return within("stat", "", name, r.root.Stat) }
func (r rootFS) Lstat(name string) (FileInfo, error) { return within("lstat", "", name, r.root.Lstat) }

func (r rootFS) ReadDir(name string) ([]DirEntry, error) {
	return listAll(within("readdir", "", name, func(name string) (*File, error) {
		return r.root.OpenFile(name, syscall.O_DIRECTORY, 0)
	}))
}

func CopyFS(dir string, fsys fs.FS) error {
	return fs.WalkDir(fsys, ".", func(name string, entry DirEntry, err error) error {
		switch copied := joined(dir, name); {
		case err != nil:
			return err
		case !fs.ValidPath(name):
		case entry.IsDir():
			return MkdirAll(copied, 0777)
		case entry.Type().IsRegular():
			return copyFile(copied, fsys, name)
		case entry.Type() == ModeSymlink:
			target, err := fs.ReadLink(fsys, name)
			if err != nil {
				return err
			}
			return Symlink(target, copied)
		}
		return &PathError{Op: "CopyFS", Path: name, Err: ErrInvalid}
	})
}

func copyFile(copied string, fsys fs.FS, name string) error {
	from, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := OpenFile(copied, O_WRONLY|O_CREATE|O_EXCL, 0666|info.Mode().Perm())
	if err != nil {
		return err
	}
	if _, err := io.Copy(to, from); err != nil {
		to.Close()
		return &PathError{Op: "Copy", Path: copied, Err: err}
	}
	return to.Close()
}
