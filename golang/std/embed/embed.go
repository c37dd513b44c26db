// Package embed gives a program the files that its go:embed comments name.
package embed

import (
	"errors"
	"io"
	"io/fs"
	"sort"
	"strings"
	"time"
)

// The checker writes values of FS and entry, field by field.
type FS struct {
	// In order of folder, and then of name. The root is the folder ".", and has no entry.
	entries *[]entry
}

type entry struct {
	folder string
	name   string // a folder's ends in a slash
	data   string
}

func (e *entry) Name() string               { return strings.TrimSuffix(e.name, "/") }
func (e *entry) IsDir() bool                { return strings.HasSuffix(e.name, "/") }
func (e *entry) Size() int64                { return int64(len(e.data)) }
func (e *entry) ModTime() (never time.Time) { return }
func (e *entry) Sys() any                   { return nil }
func (e *entry) Type() fs.FileMode          { return e.Mode() & fs.ModeType }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) Stat() (fs.FileInfo, error) { return e, nil }
func (e *entry) Close() error               { return nil }
func (e *entry) String() string             { return fs.FormatFileInfo(e) }

func (e *entry) Mode() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

// from gives the entries of a folder that do not come before a name.
func (f FS) from(folder, name string) []entry {
	if f.entries == nil {
		return nil
	}
	all := *f.entries
	all = all[:sort.Search(len(all), func(i int) bool { return all[i].folder > folder })]
	return all[sort.Search(len(all), func(i int) bool { return all[i].folder == folder && all[i].Name() >= name }):]
}

func (f FS) Open(path string) (fs.File, error) {
	folder, name := ".", path
	if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
		folder, name = path[:slash], path[slash+1:]
	}
	found := f.from(folder, name)
	if path == "." {
		found = []entry{{name: "./"}}
	}
	switch {
	case !fs.ValidPath(path) || len(found) == 0 || found[0].Name() != name:
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	case found[0].IsDir():
		return &openFolder{&found[0], path, f.from(path, "")}, nil
	}
	return &openFile{&found[0], path, 0}, nil
}

func (f FS) ReadFile(path string) ([]byte, error) {
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	} else if file, ok := file.(*openFile); ok {
		return []byte(file.data), nil
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: errIsFolder}
}

func (f FS) ReadDir(path string) ([]fs.DirEntry, error) {
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	} else if folder, ok := file.(*openFolder); ok {
		return folder.ReadDir(0)
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a directory")}
}

var errIsFolder = errors.New("is a directory")

type openFile struct {
	*entry
	path     string
	position int64
}

func (f *openFile) check(op string, position int64) error {
	if position < 0 || position > f.Size() {
		return &fs.PathError{Op: op, Path: f.path, Err: fs.ErrInvalid}
	}
	return nil
}

func (f *openFile) Read(b []byte) (int, error) {
	if f.position == f.Size() {
		return 0, io.EOF
	}
	n := copy(b, f.data[f.position:])
	f.position += int64(n)
	return n, nil
}

func (f *openFile) ReadAt(b []byte, position int64) (n int, err error) {
	if err = f.check("read", position); err == nil {
		if n = copy(b, f.data[position:]); n < len(b) {
			err = io.EOF
		}
	}
	return n, err
}

func (f *openFile) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekCurrent {
		offset += f.position
	} else if whence == io.SeekEnd {
		offset += f.Size()
	}
	if err := f.check("seek", offset); err != nil {
		return 0, err
	}
	f.position = offset
	return offset, nil
}

type openFolder struct {
	*entry
	path   string
	unread []entry
}

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.path + "/", Err: errIsFolder}
}

func (f *openFolder) ReadDir(limit int) (list []fs.DirEntry, err error) {
	if limit > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	for len(f.unread) > 0 && (limit <= 0 || len(list) < limit) {
		list, f.unread = append(list, &f.unread[0]), f.unread[1:]
	}
	return list, nil
}
