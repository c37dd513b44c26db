package syscall

import (
	"internal/system"
	"internal/text"
	"unsafe"
)

var Stdin, Stdout, Stderr = 0, 1, 2

const (
	O_RDONLY, O_WRONLY, O_RDWR, O_ACCMODE = 0, 1, 2, 3

	O_CREAT, O_EXCL, O_NOCTTY, O_TRUNC, O_APPEND = 0x40, 0x80, 0x100, 0x200, 0x400

	O_NONBLOCK, O_NDELAY, O_DSYNC, O_SYNC, O_DIRECT = 0x800, 0x800, 0x1000, 0x101000, 0x4000

	O_LARGEFILE, O_DIRECTORY, O_NOFOLLOW, O_NOATIME, O_CLOEXEC = 0, 0x10000, 0x20000, 0x40000, 0x80000

	S_IFMT, S_IFIFO, S_IFCHR, S_IFDIR = 0xf000, 0x1000, 0x2000, 0x4000

	S_IFBLK, S_IFREG, S_IFLNK, S_IFSOCK = 0x6000, 0x8000, 0xa000, 0xc000

	S_ISUID, S_ISGID, S_ISVTX = 04000, 02000, 01000

	S_IRWXU, S_IRUSR, S_IWUSR, S_IXUSR = 0700, 0400, 0200, 0100
	S_IRWXG, S_IRGRP, S_IWGRP, S_IXGRP = 0070, 0040, 0020, 0010
	S_IRWXO, S_IROTH, S_IWOTH, S_IXOTH = 0007, 0004, 0002, 0001

	F_OK, PathMax, ImplementsGetwd = 0, 4096, true
)

type Conn interface {
	SyscallConn() (RawConn, error)
}

type RawConn interface {
	Control(f func(fd uintptr)) error
	Read(f func(fd uintptr) (done bool)) error
	Write(f func(fd uintptr) (done bool)) error
}

type Timespec struct{ Sec, Nsec int64 }

func (ts *Timespec) Unix() (sec int64, nsec int64) { return ts.Sec, ts.Nsec }
func (ts *Timespec) Nano() int64                   { return ts.Sec*1e9 + ts.Nsec }
func TimespecToNsec(ts Timespec) int64             { return ts.Nano() }

func NsecToTimespec(nsec int64) Timespec {
	if nsec%1e9 < 0 {
		return Timespec{nsec/1e9 - 1, nsec%1e9 + 1e9}
	}
	return Timespec{nsec / 1e9, nsec % 1e9}
}

type Stat_t struct {
	Dev, Ino, Nlink       uint64
	Mode, Uid, Gid        uint32
	X__pad0               int32
	Rdev                  uint64
	Size, Blksize, Blocks int64
	Atim, Mtim, Ctim      Timespec
	X__unused             [3]int64
}

// words is the struct as the host fills it.
func (s *Stat_t) words() []int64 { return (*system.Status)(unsafe.Pointer(s))[:] }

func failure(result int) error {
	if result < 0 {
		return Errno(-result)
	}
	return nil
}

func counted(result int) (int, error) { return max(result, -1), failure(result) }

const here = system.Here

func Stat(path string, stat *Stat_t) error {
	return failure(system.Stat(here, path, true, stat.words()))
}
func Lstat(path string, stat *Stat_t) error {
	return failure(system.Stat(here, path, false, stat.words()))
}
func Fstat(fd int, stat *Stat_t) error { return failure(system.StatFile(int32(fd), stat.words())) }

func Open(path string, mode int, perm uint32) (fd int, err error) {
	return Openat(here, path, mode, perm)
}

func Openat(dirfd int, path string, flags int, mode uint32) (fd int, err error) {
	return counted(system.Open(int32(dirfd), path, int32(flags), mode))
}

func Read(fd int, p []byte) (n int, err error) {
	return counted(system.Read(int32(fd), p, system.Current))
}

func Write(fd int, p []byte) (n int, err error) {
	return counted(system.Write(int32(fd), text.View(p), system.Current))
}

func Pread(fd int, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return -1, EINVAL
	}
	return counted(system.Read(int32(fd), p, offset))
}

func Pwrite(fd int, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return -1, EINVAL
	}
	return counted(system.Write(int32(fd), text.View(p), offset))
}

func Seek(fd int, offset int64, whence int) (off int64, err error) {
	position, err := counted(system.Seek(int32(fd), offset, whence))
	return int64(position), err
}

func Pipe(p []int) error {
	if len(p) != 2 {
		return EINVAL
	}
	p[0], p[1] = system.Pipe()
	return failure(p[0])
}

func Getwd() (wd string, err error) {
	wd, result := system.Fetch(func(buffer []byte) int { return system.WorkingDirectory(buffer) })
	return wd, failure(result)
}

func Readlink(path string, buf []byte) (n int, err error) {
	target, result := system.Fetch(func(buffer []byte) int { return system.ReadLink(here, path, buffer) })
	return counted(min(result, copy(buf, target)))
}

func Close(fd int) error                   { return failure(system.Close(int32(fd))) }
func Fsync(fd int) error                   { return failure(system.Sync(int32(fd))) }
func Fchdir(fd int) error                  { return failure(system.EnterFile(int32(fd))) }
func Fchmod(fd int, mode uint32) error     { return failure(system.ChmodFile(int32(fd), mode)) }
func Ftruncate(fd int, length int64) error { return failure(system.Truncate(int32(fd), length)) }

func SetNonblock(fd int, nonblocking bool) error {
	return failure(system.SetBlocking(int32(fd), !nonblocking))
}

func Access(path string, mode uint32) error { return failure(access(path, mode)) }
func Chdir(path string) error               { return failure(system.ChangeDirectory(path)) }
func Chmod(path string, mode uint32) error  { return failure(system.Chmod(here, path, mode)) }
func Mkdir(path string, mode uint32) error  { return failure(system.MakeDirectory(here, path, mode)) }
func Mkfifo(path string, mode uint32) error { return failure(makeFifo(path, mode)) }
func Rmdir(path string) error               { return failure(system.Remove(here, path, true)) }
func Unlink(path string) error              { return failure(system.Remove(here, path, false)) }
func Link(oldpath, newpath string) error    { return failure(system.Link(here, oldpath, here, newpath)) }
func Rename(oldpath, newpath string) error {
	return failure(system.Rename(here, oldpath, here, newpath))
}
func Symlink(oldpath, newpath string) error { return failure(system.Symlink(here, newpath, oldpath)) }
func Umask(mask int) (oldmask int)          { return int(setUmask(uint32(mask))) }

//go:gort host path_access
func access(name string, mode uint32) int

//go:gort host make_fifo
func makeFifo(name string, mode uint32) int

//go:gort host set_umask
func setUmask(mask uint32) uint32
