package os

import (
	"internal/text"
	"io/fs"
	"time"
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

//go:gort host file_stat
func statFile(fd int32) (size int, mode uint32, seconds, nanoseconds int64)

//go:gort host path_stat
func statPath(name string, follow bool) (size int, mode uint32, seconds, nanoseconds int64)

type fileStat struct {
	name                 string
	size                 int
	mode                 uint32
	seconds, nanoseconds int64
}

func (s *fileStat) Size() int64        { return int64(s.size) }
func (s *fileStat) ModTime() time.Time { return time.Unix(s.seconds, s.nanoseconds) }
func (s *fileStat) IsDir() bool        { return s.Mode().IsDir() }
func (s *fileStat) Sys() any           { return nil }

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

func (s *fileStat) Mode() FileMode {
	types := [16]FileMode{
		1: ModeNamedPipe, 2: ModeDevice | ModeCharDevice, 4: ModeDir, 6: ModeDevice, 10: ModeSymlink, 12: ModeSocket,
	}
	mode := FileMode(s.mode).Perm() | types[s.mode>>12&15]
	for i, special := range specialModes() {
		if s.mode&(01000<<i) != 0 {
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

func Stat(name string) (FileInfo, error)  { return stat("stat", name, true) }
func Lstat(name string) (FileInfo, error) { return stat("lstat", name, false) }

func stat(op, name string, follow bool) (FileInfo, error) {
	s := &fileStat{name: name}
	if s.size, s.mode, s.seconds, s.nanoseconds = statPath(name, follow); s.size < 0 {
		return nil, pathError(op, name, s.size)
	}
	return s, nil
}

func (f *File) Stat() (FileInfo, error) {
	s := new(fileStat)
	_, err := f.use("stat", func() int {
		s.size, s.mode, s.seconds, s.nanoseconds = statFile(f.fd)
		return s.size
	})
	if err != nil {
		return nil, err
	}
	s.name = f.name
	return s, nil
}
