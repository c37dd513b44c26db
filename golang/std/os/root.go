package os

import (
	"errors"
	"internal/system"
	"internal/text"
	"io/fs"
	"syscall"
	"time"
)

// A Root never gives the system more than one element of a path, and follows links itself.
type Root struct{ dir *File }

const mostLinks = 8

func OpenRoot(name string) (*Root, error) { return rootAt(OpenFile(name, syscall.O_DIRECTORY, 0)) }

func (r *Root) OpenRoot(name string) (*Root, error) {
	return rootAt(r.OpenFile(name, syscall.O_DIRECTORY, 0))
}

func rootAt(dir *File, err error) (*Root, error) {
	if err != nil {
		return nil, err
	}
	return &Root{dir}, nil
}

func OpenInRoot(dir, name string) (*File, error) {
	root, err := OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Open(name)
}

func (r *Root) Name() string { return r.dir.name }
func (r *Root) FS() fs.FS    { return rootFS{r} }

func (r *Root) Close() error {
	r.dir.Close()
	return nil
}

// at finds the directory that holds a file, and acts there. The act must not follow a link.
func (r *Root) at(path string, follow bool, act func(dir int32, name string) int) int {
	return r.dir.with(func(top int32) int {
		trail := []int32{top}
		defer func() {
			for _, fd := range trail[1:] {
				system.Close(fd)
			}
		}()
		for links := 0; path == "" || path[0] != '/'; {
			dir, name, rest := trail[len(trail)-1], path, ""
			slash := text.IndexByte(path, '/')
			if slash >= 0 {
				for name, rest = path[:slash], path[slash:]; rest != "" && rest[0] == '/'; {
					rest = rest[1:]
				}
			}
			if name == ".." && len(trail) == 1 {
				break
			} else if name == ".." {
				system.Close(dir)
				trail, path = trail[:len(trail)-1], "./"+rest
				continue
			}
			if follow || slash >= 0 {
				if target, result := readLink(dir, name); result > 0 {
					if links++; links > mostLinks {
						return failed(syscall.ELOOP)
					}
					path = target + path[len(name):]
					continue
				}
			}
			if path = rest; rest == "" {
				var status fileStat
				if slash >= 0 && system.Stat(dir, name, false, status.words()) >= 0 && !status.IsDir() {
					return failed(syscall.ENOTDIR)
				}
				return act(dir, name)
			} else if name != "." {
				fd := system.Open(dir, name, syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
				if fd < 0 {
					return fd
				}
				trail = append(trail, int32(fd))
			}
		}
		return escapes
	})
}

func (r *Root) do(op, path string, follow bool, act func(dir int32, name string) int) error {
	return pathError(op, path, r.at(path, follow, act))
}

func (r *Root) Open(name string) (*File, error) { return r.OpenFile(name, O_RDONLY, 0) }

func (r *Root) Create(name string) (*File, error) {
	return r.OpenFile(name, O_RDWR|O_CREATE|O_TRUNC, 0666)
}

func checkPermissions(op, name string, perm FileMode) error {
	if perm != perm.Perm() {
		return &PathError{Op: op, Path: name, Err: errors.New("unsupported file mode")}
	}
	return nil
}

func (r *Root) OpenFile(name string, flag int, perm FileMode) (*File, error) {
	if err := checkPermissions("openat", name, perm); err != nil {
		return nil, err
	}
	follow := flag&(O_CREATE|O_EXCL) != O_CREATE|O_EXCL && flag&syscall.O_NOFOLLOW == 0
	fd := r.at(name, follow, func(dir int32, last string) int {
		if flag&O_CREATE != 0 && name != withoutLastSlashes(name) {
			return failed(syscall.EISDIR)
		}
		return system.Open(dir, last, int32(flag|syscall.O_NOFOLLOW), uint32(perm))
	})
	if fd < 0 {
		return nil, pathError("openat", name, fd)
	}
	f := opened(fd, joined(r.Name(), name), flag)
	f.inRoot = true
	return f, nil
}

func (r *Root) ReadFile(name string) ([]byte, error) { return readAll(r.Open(name)) }

func (r *Root) WriteFile(name string, data []byte, perm FileMode) error {
	f, err := r.OpenFile(name, O_WRONLY|O_CREATE|O_TRUNC, perm)
	if err != nil {
		return err
	}
	return f.finishWith(data)
}

func (r *Root) Stat(name string) (FileInfo, error)  { return r.stat(name, true) }
func (r *Root) Lstat(name string) (FileInfo, error) { return r.stat(name, false) }

func (r *Root) stat(name string, follow bool) (FileInfo, error) {
	return statOf("statat", name, func(words []int64) int {
		return r.at(name, follow, func(dir int32, name string) int { return system.Stat(dir, name, false, words) })
	})
}

func (r *Root) Mkdir(name string, perm FileMode) error {
	if err := checkPermissions("mkdirat", name, perm); err != nil {
		return err
	}
	return r.do("mkdirat", name, false, func(dir int32, name string) int {
		return system.MakeDirectory(dir, name, uint32(perm))
	})
}

func (r *Root) MkdirAll(name string, perm FileMode) error {
	return makeAll(name, perm, r.Stat, r.Mkdir)
}

func (r *Root) Chmod(name string, mode FileMode) error {
	return r.do("chmodat", name, true, func(dir int32, name string) int { return system.Chmod(dir, name, unixMode(mode)) })
}

func (r *Root) Chown(name string, uid, gid int) error {
	return r.chown("chownat", name, true, uid, gid)
}
func (r *Root) Lchown(name string, uid, gid int) error {
	return r.chown("lchownat", name, false, uid, gid)
}

func (r *Root) chown(op, name string, follow bool, uid, gid int) error {
	return r.do(op, name, follow, func(dir int32, name string) int {
		return system.Chown(dir, name, false, uint32(uid), uint32(gid))
	})
}

func (r *Root) Chtimes(name string, atime time.Time, mtime time.Time) error {
	return r.do("chtimesat", name, true, func(dir int32, name string) int {
		return system.SetTimes(dir, name, false, timeWords(atime, mtime))
	})
}

func (r *Root) Readlink(name string) (target string, err error) {
	err = r.do("readlinkat", name, false, func(dir int32, name string) (result int) {
		target, result = readLink(dir, name)
		return result
	})
	return target, err
}

func (r *Root) Remove(name string) error { return r.do("removeat", name, false, remove) }

func (r *Root) RemoveAll(name string) error {
	path, err := treeName(name, true)
	if err != nil {
		return err
	}
	result := r.at(path, false, func(dir int32, last string) int {
		err = removeTree(dir, last, path)
		return 0
	})
	if result < 0 && result != failed(syscall.ENOENT) {
		return pathError("RemoveAll", name, result)
	}
	return err
}

func (r *Root) between(op, oldPath, newPath string, act func(int32, string, int32, string) int) error {
	return linkError(op, oldPath, newPath, r.at(oldPath, false, func(dir int32, name string) int {
		return r.at(newPath, false, func(newDir int32, newName string) int { return act(dir, name, newDir, newName) })
	}))
}

func (r *Root) Rename(oldname, newname string) error {
	return r.between("renameat", oldname, newname, func(dir int32, name string, newDir int32, newName string) int {
		return system.Rename(dir, name, newDir, newName)
	})
}

func (r *Root) Link(oldname, newname string) error {
	return r.between("linkat", oldname, newname, func(dir int32, name string, newDir int32, newName string) int {
		return system.Link(dir, name, newDir, newName)
	})
}

func (r *Root) Symlink(oldname, newname string) error {
	return linkError("symlinkat", oldname, newname, r.at(newname, false, func(dir int32, name string) int {
		return system.Symlink(dir, name, oldname)
	}))
}
