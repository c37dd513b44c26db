package os

import (
	"errors"
	"internal/text"
	"io/fs"
	"strconv"
)

const (
	PathSeparator     = '/'
	PathListSeparator = ':'
	DevNull           = "/dev/null"
)

func IsPathSeparator(c uint8) bool { return c == PathSeparator }

//go:gort host path_remove
func remove(name string) int

//go:gort host path_rename
func rename(from, to string) int

//go:gort host path_chmod
func chmod(name string, mode uint32) int

//go:gort host make_directory
func makeDirectory(name string, mode uint32) int

//go:gort host read_directory
func readDirectory(buffer []byte, name string) int

//go:gort host working_directory
func workingDirectory(buffer []byte) int

//go:gort host random_word
func random() uint64

func Remove(name string) error { return pathError("remove", name, remove(name)) }

func Chmod(name string, mode FileMode) error {
	return pathError("chmod", name, chmod(name, unixMode(mode)))
}

func Mkdir(name string, perm FileMode) error {
	return pathError("mkdir", name, makeDirectory(name, unixMode(perm)))
}

func Rename(oldpath, newpath string) error {
	if result := rename(oldpath, newpath); result < 0 {
		return &LinkError{"rename", oldpath, newpath, errno(-result)}
	}
	return nil
}

func Getwd() (dir string, err error) {
	result := 0
	dir = text.Fetch(func(buffer []byte) int { result = workingDirectory(buffer); return result })
	if result < 0 {
		return "", NewSyscallError("getwd", errno(-result))
	}
	return dir, nil
}

func MkdirAll(path string, perm FileMode) error {
	if info, err := Stat(path); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		return &PathError{Op: "mkdir", Path: path, Err: notADirectory}
	}
	if slash := text.LastIndexByte(withoutLastSlashes(path), '/'); slash > 0 {
		if err := MkdirAll(path[:slash], perm); err != nil {
			return err
		}
	}
	err := Mkdir(path, perm)
	if info, failure := Stat(path); failure == nil && info.IsDir() {
		return nil // it ends in a dot, or someone else has just made it
	}
	return err
}

func ReadDir(name string) ([]DirEntry, error) {
	result := 0
	names := text.Fetch(func(buffer []byte) int { result = readDirectory(buffer, name); return result })
	if result < 0 {
		return nil, pathError("open", name, result)
	}
	entries := []DirEntry{}
	for _, entry := range text.Terminated(names) {
		if info, err := Lstat(name + "/" + entry); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		} else if !IsNotExist(err) {
			return entries, err
		}
	}
	return entries, nil
}

func RemoveAll(path string) error {
	// With a slash at its end, a link would be taken for the directory that it leads to.
	path = withoutLastSlashes(path)
	if last := path[text.LastIndexByte(path, '/')+1:]; last == "." || last == ".." {
		return &PathError{Op: "RemoveAll", Path: path, Err: invalidArgument}
	}
	var first error
	keep := func(err error) {
		if first == nil && !IsNotExist(err) {
			first = err
		}
	}
	if info, err := Lstat(path); err == nil && info.IsDir() {
		entries, err := ReadDir(path)
		keep(err)
		for _, entry := range entries {
			keep(RemoveAll(path + "/" + entry.Name()))
		}
	}
	keep(Remove(path))
	return first
}

func TempDir() string {
	if dir := Getenv("TMPDIR"); dir != "" {
		return dir
	}
	return "/tmp"
}

func UserHomeDir() (string, error) {
	if dir := Getenv("HOME"); dir != "" {
		return dir, nil
	}
	return "", errors.New("$HOME is not defined")
}

// temporary tries random names until create finds one that is free.
func temporary(op, dir, pattern string, create func(name string) error) (name string, err error) {
	if text.Has(pattern, '/') {
		return "", &PathError{Op: op, Path: pattern, Err: errors.New("pattern contains path separator")}
	}
	if dir == "" {
		dir = TempDir()
	}
	if dir[len(dir)-1] != '/' {
		dir += "/"
	}
	prefix, suffix := pattern, ""
	if star := text.LastIndexByte(pattern, '*'); star >= 0 {
		prefix, suffix = pattern[:star], pattern[star+1:]
	}
	for range 10_000 {
		name = dir + prefix + strconv.FormatUint(random()>>32, 10) + suffix
		if err = create(name); err == nil {
			return name, nil
		} else if !IsExist(err) {
			break
		}
	}
	return "", err
}

func MkdirTemp(dir, pattern string) (string, error) {
	return temporary("mkdirtemp", dir, pattern, func(name string) error { return Mkdir(name, 0700) })
}

func CreateTemp(dir, pattern string) (f *File, err error) {
	_, err = temporary("createtemp", dir, pattern, func(name string) (err error) {
		f, err = OpenFile(name, O_RDWR|O_CREATE|O_EXCL, 0600)
		return err
	})
	return f, err
}
