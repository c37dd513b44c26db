package os

import (
	"errors"
	"internal/system"
	"internal/text"
	"io"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

const (
	O_RDONLY int = syscall.O_RDONLY
	O_WRONLY int = syscall.O_WRONLY
	O_RDWR   int = syscall.O_RDWR
	O_CREATE int = syscall.O_CREAT
	O_EXCL   int = syscall.O_EXCL
	O_TRUNC  int = syscall.O_TRUNC
	O_APPEND int = syscall.O_APPEND
	O_SYNC   int = syscall.O_SYNC

	SEEK_SET int = io.SeekStart
	SEEK_CUR int = io.SeekCurrent
	SEEK_END int = io.SeekEnd
)

var (
	Stdin  = &File{fd: 0, name: "/dev/stdin"}
	Stdout = &File{fd: 1, name: "/dev/stdout"}
	Stderr = &File{fd: 2, name: "/dev/stderr"}
)

type File struct {
	name             string
	fd               int32
	users            int32 // calls in progress, plus closedBit; the last to leave closes the descriptor
	appends          bool
	isOwn            bool // it was opened here, so no other process minds if it stops blocking
	inRoot           bool
	reading, writing direction
	listing          sync.Mutex
	unlisted         string // entries of a directory that the host has given, and the program has not had
}

const closedBit = 1 << 30

//go:gort op set_finalizer
func setFinalizer(file unsafe.Pointer, finalizer func(*File)) bool

func Open(name string) (*File, error)   { return OpenFile(name, O_RDONLY, 0) }
func Create(name string) (*File, error) { return OpenFile(name, O_RDWR|O_CREATE|O_TRUNC, 0666) }

func OpenFile(name string, flag int, perm FileMode) (*File, error) {
	fd := system.Open(here, name, int32(flag), unixMode(perm))
	if fd < 0 {
		return nil, pathError("open", name, fd)
	}
	return opened(fd, name, flag), nil
}

func opened(fd int, name string, flag int) *File {
	f := NewFile(uintptr(fd), name)
	f.appends, f.isOwn = flag&O_APPEND != 0, true
	return f
}

func NewFile(fd uintptr, name string) *File {
	if int32(fd) < 0 {
		return nil
	}
	f := &File{fd: int32(fd), name: name}
	setFinalizer(unsafe.Pointer(f), func(dead *File) { dead.Close() })
	return f
}

func Pipe() (r *File, w *File, err error) {
	reader, writer := system.Pipe()
	if reader < 0 {
		return nil, nil, NewSyscallError("pipe2", cause(reader))
	}
	system.SetBlocking(int32(reader), false)
	system.SetBlocking(int32(writer), false)
	return opened(reader, "|0", 0), opened(writer, "|1", 0), nil
}

func (f *File) Name() string { return f.name }

func (f *File) Fd() uintptr {
	if f == nil || !f.enter(0) {
		return ^uintptr(0)
	}
	if f.isOwn {
		system.SetBlocking(f.fd, true) // as whoever takes the number expects
	}
	f.leave()
	return uintptr(f.fd)
}

// enter keeps the descriptor open until leave, unless it is closed. It may mark the file as closed.
func (f *File) enter(mark int32) bool {
	for {
		users := atomic.LoadInt32(&f.users)
		if users&closedBit != 0 || atomic.CompareAndSwapInt32(&f.users, users, users+1+mark) {
			return users&closedBit == 0
		}
	}
}

//go:noinline
func (f *File) leave() int {
	if atomic.AddInt32(&f.users, -1) != closedBit {
		return 0
	}
	f.reading.dropBell()
	f.writing.dropBell()
	return system.Close(f.fd)
}

func (f *File) with(call func(fd int32) int) int {
	if !f.enter(0) {
		return isClosed
	}
	defer f.leave()
	return call(f.fd)
}

func (f *File) do(op string, call func(fd int32) int) error {
	if f == nil {
		return ErrInvalid
	}
	return pathError(op, f.name, f.with(call))
}

func (f *File) Close() error {
	if f == nil {
		return ErrInvalid
	} else if !f.enter(closedBit) {
		return pathError("close", f.name, isClosed)
	}
	setFinalizer(unsafe.Pointer(f), nil)
	f.reading.ring()
	f.writing.ring()
	return pathError("close", f.name, f.leave())
}

func (f *File) Read(b []byte) (n int, err error) {
	if f == nil {
		return 0, ErrInvalid
	}
	n = f.inTurn(&f.reading, func() int { return system.Read(f.fd, b, system.Current) })
	return f.afterRead(n, b)
}

func (f *File) afterRead(result int, b []byte) (int, error) {
	if result == 0 && len(b) > 0 {
		return 0, io.EOF
	}
	return max(result, 0), pathError("read", f.name, result)
}

func (f *File) checkOffset(op string, offset int64) error {
	if f == nil {
		return ErrInvalid
	}
	if offset < 0 {
		return &PathError{Op: op, Path: f.name, Err: errors.New("negative offset")}
	}
	return nil
}

func (f *File) ReadAt(b []byte, off int64) (n int, err error) {
	for err = f.checkOffset("readat", off); err == nil && n < len(b); {
		more := f.with(func(fd int32) int { return system.Read(fd, b[n:], off+int64(n)) })
		more, err = f.afterRead(more, b)
		n += more
	}
	return n, err
}

func (f *File) Write(b []byte) (n int, err error)       { return f.write(text.View(b), system.Current) }
func (f *File) WriteString(s string) (n int, err error) { return f.write(s, system.Current) }

func (f *File) WriteAt(b []byte, off int64) (n int, err error) {
	if err := f.checkOffset("writeat", off); err != nil {
		return 0, err
	}
	if f.appends {
		return 0, errors.New("os: invalid use of WriteAt on file opened with O_APPEND")
	}
	return f.write(text.View(b), off)
}

func (f *File) write(s string, offset int64) (n int, err error) {
	if f == nil {
		return 0, ErrInvalid
	}
	result := f.inTurn(&f.writing, func() int {
		for n < len(s) {
			more := system.Write(f.fd, s[n:], offset)
			if more <= 0 {
				return more
			}
			if n += more; offset != system.Current {
				offset += int64(more)
			}
		}
		return 0
	})
	if result == 0 && n < len(s) {
		return n, io.ErrShortWrite
	}
	return n, pathError("write", f.name, result)
}

func (f *File) ReadFrom(r io.Reader) (n int64, err error) {
	if f == nil {
		return 0, ErrInvalid
	}
	return io.Copy(struct{ io.Writer }{f}, r)
}

func (f *File) WriteTo(w io.Writer) (n int64, err error) { return io.Copy(w, struct{ io.Reader }{f}) }

func (f *File) Seek(offset int64, whence int) (ret int64, err error) {
	err = f.do("seek", func(fd int32) int {
		f.listing.Lock()
		position := system.Seek(fd, offset, whence)
		f.unlisted, ret = "", int64(max(position, 0))
		f.listing.Unlock()
		return position
	})
	return ret, err
}

func (f *File) Sync() error { return f.do("sync", func(fd int32) int { return system.Sync(fd) }) }
func (f *File) Chdir() error {
	return f.do("chdir", func(fd int32) int { return system.EnterFile(fd) })
}

func (f *File) Truncate(size int64) error {
	return f.do("truncate", func(fd int32) int { return system.Truncate(fd, size) })
}

func (f *File) Chmod(mode FileMode) error {
	return f.do("chmod", func(fd int32) int { return system.ChmodFile(fd, unixMode(mode)) })
}

func (f *File) Chown(uid, gid int) error {
	return f.do("chown", func(fd int32) int { return system.ChownFile(fd, uint32(uid), uint32(gid)) })
}

func ReadFile(name string) ([]byte, error) { return readAll(Open(name)) }

func readAll(f *File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// One byte more than the size shows that the file has not grown.
	var status fileStat
	system.StatFile(f.fd, status.words())
	data := make([]byte, max(status.Size(), 511)+1)
	n, err := io.ReadFull(f, data)
	if err == nil {
		rest, err := io.ReadAll(f)
		return append(data, rest...), err
	}
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		err = nil
	}
	return data[:n], err
}

func WriteFile(name string, data []byte, perm FileMode) error {
	f, err := OpenFile(name, O_WRONLY|O_CREATE|O_TRUNC, perm)
	if err != nil {
		return err
	}
	return f.finishWith(data)
}

func (f *File) finishWith(data []byte) error {
	if _, err := f.Write(data); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}
