package fs

import (
	"strconv"
	"time"
)

type FileMode uint32

const (
	ModeDir FileMode = 1 << (31 - iota)
	ModeAppend
	ModeExclusive
	ModeTemporary
	ModeSymlink
	ModeDevice
	ModeNamedPipe
	ModeSocket
	ModeSetuid
	ModeSetgid
	ModeCharDevice
	ModeSticky
	ModeIrregular

	ModeType = ModeDir | ModeSymlink | ModeDevice | ModeNamedPipe | ModeSocket | ModeCharDevice | ModeIrregular

	ModePerm FileMode = 0777
)

func (m FileMode) IsDir() bool     { return m&ModeDir != 0 }
func (m FileMode) IsRegular() bool { return m.Type() == 0 }
func (m FileMode) Perm() FileMode  { return m & ModePerm }
func (m FileMode) Type() FileMode  { return m & ModeType }

func (m FileMode) String() string {
	var letters []byte
	for i, letter := range []byte("dalTLDpSugct?") {
		if m&(ModeDir>>i) != 0 {
			letters = append(letters, letter)
		}
	}
	if letters == nil {
		letters = []byte{'-'}
	}
	for i, letter := range []byte("rwxrwxrwx") {
		if m&(0400>>i) == 0 {
			letter = '-'
		}
		letters = append(letters, letter)
	}
	return string(letters)
}

func marked(name string, isDir bool) string {
	if isDir {
		return name + "/"
	}
	return name
}

func FormatDirEntry(dir DirEntry) string {
	mode := dir.Type().String()
	return mode[:len(mode)-9] + " " + marked(dir.Name(), dir.IsDir())
}

func FormatFileInfo(info FileInfo) string {
	return info.Mode().String() + " " + strconv.FormatInt(info.Size(), 10) + " " +
		info.ModTime().Format(time.DateTime) + " " + marked(info.Name(), info.IsDir())
}

type infoEntry struct{ info FileInfo }

func (e infoEntry) Name() string            { return e.info.Name() }
func (e infoEntry) IsDir() bool             { return e.info.IsDir() }
func (e infoEntry) Type() FileMode          { return e.info.Mode().Type() }
func (e infoEntry) Info() (FileInfo, error) { return e.info, nil }
func (e infoEntry) String() string          { return FormatDirEntry(e) }

func FileInfoToDirEntry(info FileInfo) DirEntry {
	if info == nil {
		return nil
	}
	return infoEntry{info}
}
