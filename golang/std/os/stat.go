package os

import (
	"internal/system"
	"internal/text"
	"io/fs"
	"syscall"
	"time"
	"unsafe"
)

type (
	FileInfo = fs.FileInfo
	FileMode = fs.FileMode
	DirEntry = fs.DirEntry
)

const (
	ModeDir        = fs.ModeDir
	ModeAppend     = fs.ModeAppend
	ModeExclusive  = fs.ModeExclusive
	ModeTemporary  = fs.ModeTemporary
	ModeSymlink    = fs.ModeSymlink
	ModeDevice     = fs.ModeDevice
	ModeNamedPipe  = fs.ModeNamedPipe
	ModeSocket     = fs.ModeSocket
	ModeSetuid     = fs.ModeSetuid
	ModeSetgid     = fs.ModeSetgid
	ModeCharDevice = fs.ModeCharDevice
	ModeSticky     = fs.ModeSticky
	ModeIrregular  = fs.ModeIrregular
	ModeType       = fs.ModeType
	ModePerm       = fs.ModePerm
)

type fileStat struct {
	name string
	sys  syscall.Stat_t
}

func (s *fileStat) Size() int64        { return s.sys.Size }
func (s *fileStat) Mode() FileMode     { return modeOf(s.sys.Mode) }
func (s *fileStat) ModTime() time.Time { return time.Unix(s.sys.Mtim.Unix()) }
func (s *fileStat) IsDir() bool        { return s.sys.Mode&syscall.S_IFMT == syscall.S_IFDIR }
func (s *fileStat) Sys() any           { return &s.sys }
func (s *fileStat) words() []int64     { return (*system.Status)(unsafe.Pointer(&s.sys))[:] }

func (s *fileStat) Name() string {
	name := withoutLastSlashes(s.name)
	if name == "/" {
		return name
	}
	return name[text.LastIndexByte(name, '/')+1:]
}

func withoutLastSlashes(path string) string {
	for len(path) > 1 && path[len(path)-1] == '/' {
		path = path[:len(path)-1]
	}
	return path
}

// specialModes are Unix's bits 01000, 02000 and 04000.
func specialModes() [3]FileMode { return [3]FileMode{ModeSticky, ModeSetgid, ModeSetuid} }

func modeOf(bits uint32) FileMode {
	types := [16]FileMode{
		1: ModeNamedPipe, 2: ModeDevice | ModeCharDevice, 4: ModeDir, 6: ModeDevice, 10: ModeSymlink, 12: ModeSocket,
	}
	mode := FileMode(bits).Perm() | types[bits>>12&15]
	for i, special := range specialModes() {
		if bits&(01000<<i) != 0 {
			mode |= special
		}
	}
	return mode
}

func unixMode(mode FileMode) uint32 {
	bits := uint32(mode.Perm())
	for i, special := range specialModes() {
		if mode&special != 0 {
			bits |= 01000 << i
		}
	}
	return bits
}

func SameFile(fi1, fi2 FileInfo) bool {
	a, _ := fi1.(*fileStat)
	b, _ := fi2.(*fileStat)
	return a != nil && b != nil && a.sys.Dev == b.sys.Dev && a.sys.Ino == b.sys.Ino
}

// statOf gives a nil FileInfo if the call fails.
func statOf(op, name string, call func(words []int64) int) (FileInfo, error) {
	s := &fileStat{name: name}
	if result := call(s.words()); result < 0 {
		return nil, pathError(op, name, result)
	}
	return s, nil
}

func Stat(name string) (FileInfo, error) {
	return statOf("stat", name, func(words []int64) int { return system.Stat(here, name, true, words) })
}

func Lstat(name string) (FileInfo, error) {
	return statOf("lstat", name, func(words []int64) int { return system.Stat(here, name, false, words) })
}

func (f *File) Stat() (FileInfo, error) {
	if f == nil {
		return nil, ErrInvalid
	}
	return statOf("stat", f.name, func(words []int64) int {
		return f.with(func(fd int32) int { return system.StatFile(fd, words) })
	})
}
