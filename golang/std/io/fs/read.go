package fs

import (
	"errors"
	"internal/sorting"
	"io"
)

// opened calls use with a file, and closes that.
func opened[T any](fsys FS, name string, use func(File) (T, error)) (result T, err error) {
	file, err := fsys.Open(name)
	if err != nil {
		return result, err
	}
	defer file.Close()
	return use(file)
}

func Stat(fsys FS, name string) (FileInfo, error) {
	if direct, ok := fsys.(StatFS); ok {
		return direct.Stat(name)
	}
	return opened(fsys, name, File.Stat)
}

func Lstat(fsys FS, name string) (FileInfo, error) {
	if direct, ok := fsys.(ReadLinkFS); ok {
		return direct.Lstat(name)
	}
	return Stat(fsys, name)
}

func ReadLink(fsys FS, name string) (string, error) {
	if direct, ok := fsys.(ReadLinkFS); ok {
		return direct.ReadLink(name)
	}
	return "", &PathError{"readlink", name, ErrInvalid}
}

func ReadFile(fsys FS, name string) ([]byte, error) {
	if direct, ok := fsys.(ReadFileFS); ok {
		return direct.ReadFile(name)
	}
	return opened(fsys, name, func(file File) ([]byte, error) { return io.ReadAll(file) })
}

type byName []DirEntry

func (e byName) Less(i, j int) bool { return e[i].Name() < e[j].Name() }
func (e byName) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }

func ReadDir(fsys FS, name string) ([]DirEntry, error) {
	if direct, ok := fsys.(ReadDirFS); ok {
		return direct.ReadDir(name)
	}
	return opened(fsys, name, func(file File) ([]DirEntry, error) {
		dir, ok := file.(ReadDirFile)
		if !ok {
			return nil, &PathError{"readdir", name, errors.New("not implemented")}
		}
		entries, err := dir.ReadDir(-1)
		sorting.Sort(byName(entries), len(entries))
		return entries, err
	})
}

var (
	SkipDir = errors.New("skip this directory")
	SkipAll = errors.New("skip everything and stop the walk")
)

type WalkDirFunc func(path string, d DirEntry, err error) error

func WalkDir(fsys FS, root string, fn WalkDirFunc) error {
	info, err := Stat(fsys, root)
	if err == nil {
		err = walk(fsys, root, FileInfoToDirEntry(info), fn)
	} else {
		err = fn(root, nil, err)
	}
	if err == SkipDir || err == SkipAll {
		return nil
	}
	return err
}

func walk(fsys FS, path string, entry DirEntry, visit WalkDirFunc) error {
	err := visit(path, entry, nil)
	if !entry.IsDir() {
		return err
	}
	var children []DirEntry
	if err == nil {
		if children, err = ReadDir(fsys, path); err != nil {
			err = visit(path, entry, err)
		}
	}
	for i := 0; err == nil && i < len(children); i++ {
		err = walk(fsys, join(path, children[i].Name()), children[i], visit)
	}
	if err == SkipDir {
		return nil
	}
	return err
}
