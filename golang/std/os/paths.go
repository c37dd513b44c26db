package os

import (
	"internal/system"
	"internal/text"
	"syscall"
	"time"
)

const (
	PathSeparator     = '/'
	PathListSeparator = ':'
	DevNull           = "/dev/null"

	here = system.Here
)

func IsPathSeparator(c uint8) bool { return c == PathSeparator }

func Chdir(dir string) error   { return pathError("chdir", dir, system.ChangeDirectory(dir)) }
func Remove(name string) error { return pathError("remove", name, remove(here, name)) }

func remove(dir int32, name string) int {
	asFile := system.Remove(dir, name, false)
	if asFile == 0 {
		return 0
	} else if asDirectory := system.Remove(dir, name, true); asDirectory != failed(syscall.ENOTDIR) {
		return asDirectory
	}
	return asFile
}

func Chmod(name string, mode FileMode) error {
	return pathError("chmod", name, system.Chmod(here, name, unixMode(mode)))
}

func Chown(name string, uid, gid int) error {
	return pathError("chown", name, system.Chown(here, name, true, uint32(uid), uint32(gid)))
}

func Lchown(name string, uid, gid int) error {
	return pathError("lchown", name, system.Chown(here, name, false, uint32(uid), uint32(gid)))
}

func Chtimes(name string, atime time.Time, mtime time.Time) error {
	return pathError("chtimes", name, system.SetTimes(here, name, true, timeWords(atime, mtime)))
}

func timeWords(times ...time.Time) (words []int64) {
	const unchanged = 1<<30 - 2 // Linux's UTIME_OMIT
	for _, t := range times {
		if t.IsZero() {
			words = append(words, 0, unchanged)
		} else {
			words = append(words, t.Unix(), int64(t.Nanosecond()))
		}
	}
	return words
}

func Truncate(name string, size int64) error {
	result := system.Open(here, name, syscall.O_WRONLY|syscall.O_NONBLOCK, 0)
	if fd := int32(result); fd >= 0 {
		result = system.Truncate(fd, size)
		system.Close(fd)
	}
	return pathError("truncate", name, result)
}

func Mkdir(name string, perm FileMode) error {
	return pathError("mkdir", name, system.MakeDirectory(here, name, unixMode(perm)))
}

func Link(oldname, newname string) error {
	return linkError("link", oldname, newname, system.Link(here, oldname, here, newname))
}

func Symlink(oldname, newname string) error {
	return linkError("symlink", oldname, newname, system.Symlink(here, newname, oldname))
}

func readLink(dir int32, name string) (target string, result int) {
	return system.Fetch(func(buffer []byte) int { return system.ReadLink(dir, name, buffer) })
}

func Readlink(name string) (string, error) {
	target, result := readLink(here, name)
	return target, pathError("readlink", name, result)
}

func Rename(oldpath, newpath string) error {
	return linkError("rename", oldpath, newpath, rename(here, oldpath, here, newpath))
}

// rename does not replace even an empty directory, unless that is the same one under another name.
func rename(dir int32, name string, newDir int32, newName string) int {
	var from, to fileStat
	if system.Stat(newDir, newName, false, to.words()) >= 0 && to.IsDir() {
		if result := system.Stat(dir, name, false, from.words()); result < 0 {
			return result
		} else if name == newName || !SameFile(&from, &to) {
			return failed(syscall.EEXIST)
		}
	}
	return system.Rename(dir, name, newDir, newName)
}

// Getwd prefers $PWD, which keeps the links that the user came by.
func Getwd() (dir string, err error) {
	if dir = Getenv("PWD"); dir != "" && dir[0] == '/' {
		named, _ := Stat(dir)
		if actual, _ := Stat("."); SameFile(named, actual) {
			return dir, nil
		}
	}
	dir, err = syscall.Getwd()
	return dir, NewSyscallError("getwd", err)
}

func MkdirAll(path string, perm FileMode) error { return makeAll(path, perm, Stat, Mkdir) }

func makeAll(path string, perm FileMode, stat func(string) (FileInfo, error), mkdir func(string, FileMode) error) error {
	if info, err := stat(path); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		return &PathError{Op: "mkdir", Path: path, Err: syscall.ENOTDIR}
	}
	if slash := text.LastIndexByte(withoutLastSlashes(path), '/'); slash > 0 {
		if err := makeAll(path[:slash], perm, stat, mkdir); err != nil {
			return err
		}
	}
	err := mkdir(path, perm)
	if info, failure := stat(path); failure == nil && info.IsDir() {
		return nil // it ends in a dot, or someone else has just made it
	}
	return err
}

// treeName has no slash at its end, with which a link would be taken for the directory that it leads to.
func treeName(path string, inRoot bool) (string, error) {
	path = withoutLastSlashes(path)
	if last := path[text.LastIndexByte(path, '/')+1:]; last == "." || last == ".." && !inRoot {
		return "", &PathError{Op: "RemoveAll", Path: path, Err: syscall.EINVAL}
	}
	return path, nil
}

func RemoveAll(path string) error {
	path, err := treeName(path, false)
	if err != nil {
		return err
	}
	return removeTree(here, path, path)
}

// removeTree goes down by descriptors, so that no depth is too great, and a directory that is swapped
// for a link meanwhile is not followed. It removes what it can, and returns the first error.
func removeTree(dir int32, name, path string) (first error) {
	keep := func(err error) {
		if first == nil && !IsNotExist(err) {
			first = err
		}
	}
	asFile := system.Remove(dir, name, false)
	if asFile == 0 || asFile == failed(syscall.ENOENT) {
		return nil
	}
	fd := system.Open(dir, name, syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if fd == failed(syscall.ENOTDIR) || fd == failed(syscall.ELOOP) {
		return pathError("unlinkat", path, asFile)
	} else if keep(pathError("openfdat", path, fd)); fd >= 0 {
		inside := opened(fd, path, 0)
		names, err := inside.Readdirnames(-1)
		keep(err)
		for _, name := range names {
			keep(removeTree(inside.fd, name, path+"/"+name))
		}
		inside.Close()
	}
	result := system.Remove(dir, name, true)
	if result == 0 {
		return nil
	}
	keep(pathError("unlinkat", path, result))
	return first
}
