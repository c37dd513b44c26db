package os

import (
	"errors"
	"internal/text"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	O_RDONLY int = 0
	O_WRONLY int = 0x1
	O_RDWR   int = 0x2
	O_CREATE int = 0x40
	O_EXCL   int = 0x80
	O_TRUNC  int = 0x200
	O_APPEND int = 0x400
	O_SYNC   int = 0x101000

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
	name    string
	fd      int32
	users   int32 // calls in progress, plus closedBit; the last to leave closes the descriptor
	appends bool
	writing sync.Mutex // keeps the parts of one write together
}

const closedBit = 1 << 30

// The offset that stands for the file's own position.
const current = -1

//go:gort host file_open
func open(name string, flags int32, mode uint32) int

//go:gort host file_read
func read(fd int32, buffer []byte, offset int64) int

//go:gort host file_write
func write(fd int32, bytes string, offset int64) int

//go:gort host file_close
func closeFile(fd int32) int

//go:gort host file_seek
func seek(fd int32, offset int64, whence int32) int

//go:gort host file_sync
func syncFile(fd int32) int

//go:gort host file_truncate
func truncate(fd int32, length int64) int

//go:gort host make_pipe
func makePipe() (reader, writer int)

//go:gort op set_finalizer
func setFinalizer(file unsafe.Pointer, finalizer func(*File)) bool

func Open(name string) (*File, error)   { return OpenFile(name, O_RDONLY, 0) }
func Create(name string) (*File, error) { return OpenFile(name, O_RDWR|O_CREATE|O_TRUNC, 0666) }

func OpenFile(name string, flag int, perm FileMode) (*File, error) {
	fd := open(name, int32(flag), unixMode(perm))
	if fd < 0 {
		return nil, pathError("open", name, fd)
	}
	f := NewFile(uintptr(fd), name)
	f.appends = flag&O_APPEND != 0
	return f, nil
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
	reader, writer := makePipe()
	if reader < 0 {
		return nil, nil, NewSyscallError("pipe2", errno(-reader))
	}
	return NewFile(uintptr(reader), "|0"), NewFile(uintptr(writer), "|1"), nil
}

func (f *File) Name() string { return f.name }

func (f *File) Fd() uintptr {
	if f == nil || atomic.LoadInt32(&f.users)&closedBit != 0 {
		return ^uintptr(0)
	}
	return uintptr(f.fd)
}

// enter keeps the descriptor open until leave. It may mark the file as closed.
func (f *File) enter(op string, mark int32) error {
	if f == nil {
		return fs.ErrInvalid
	}
	for {
		users := atomic.LoadInt32(&f.users)
		if users&closedBit != 0 {
			return &PathError{Op: op, Path: f.name, Err: fs.ErrClosed}
		}
		if atomic.CompareAndSwapInt32(&f.users, users, users+1+mark) {
			return nil
		}
	}
}

//go:noinline
func (f *File) leave() int {
	if atomic.AddInt32(&f.users, -1) == closedBit {
		return closeFile(f.fd)
	}
	return 0
}

func (f *File) use(op string, call func() int) (int, error) {
	if err := f.enter(op, 0); err != nil {
		return 0, err
	}
	result := call()
	f.leave()
	return max(result, 0), pathError(op, f.name, result)
}

func (f *File) Close() error {
	if err := f.enter("close", closedBit); err != nil {
		return err
	}
	setFinalizer(unsafe.Pointer(f), nil)
	return pathError("close", f.name, f.leave())
}

func (f *File) Read(b []byte) (n int, err error) { return f.read(b, current) }

func (f *File) read(b []byte, offset int64) (int, error) {
	n, err := f.use("read", func() int { return read(f.fd, b, offset) })
	if n == 0 && err == nil && len(b) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (f *File) checkOffset(op string, offset int64) error {
	if f == nil {
		return fs.ErrInvalid
	}
	if offset < 0 {
		return &PathError{Op: op, Path: f.name, Err: errors.New("negative offset")}
	}
	return nil
}

func (f *File) ReadAt(b []byte, off int64) (n int, err error) {
	for err = f.checkOffset("readat", off); err == nil && n < len(b); {
		var more int
		more, err = f.read(b[n:], off+int64(n))
		n += more
	}
	return n, err
}

func (f *File) Write(b []byte) (n int, err error)       { return f.write(text.View(b), current) }
func (f *File) WriteString(s string) (n int, err error) { return f.write(s, current) }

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
	if err = f.enter("write", 0); err != nil {
		return 0, err
	}
	f.writing.Lock()
	for n < len(s) && err == nil {
		result := write(f.fd, s[n:], offset)
		if err = pathError("write", f.name, result); result == 0 {
			err = io.ErrShortWrite
		}
		if n += max(result, 0); offset != current {
			offset += int64(result)
		}
	}
	f.writing.Unlock()
	f.leave()
	return n, err
}

func (f *File) ReadFrom(r io.Reader) (n int64, err error) { return io.Copy(struct{ io.Writer }{f}, r) }
func (f *File) WriteTo(w io.Writer) (n int64, err error)  { return io.Copy(w, struct{ io.Reader }{f}) }

func (f *File) Seek(offset int64, whence int) (ret int64, err error) {
	position, err := f.use("seek", func() int { return seek(f.fd, offset, int32(whence)) })
	return int64(position), err
}

func (f *File) Sync() error {
	_, err := f.use("sync", func() int { return syncFile(f.fd) })
	return err
}

func (f *File) Truncate(size int64) error {
	_, err := f.use("truncate", func() int { return truncate(f.fd, size) })
	return err
}

func ReadFile(name string) ([]byte, error) {
	f, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// One byte more than the size shows that the file has not grown.
	size, _, _, _ := statFile(f.fd)
	data := make([]byte, max(size, 0)+1)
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
	if _, err := f.Write(data); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}
