package os

import (
	"internal/sorting"
	"internal/system"
	"internal/text"
	"io"
	"io/fs"
	"syscall"
)

//go:gort host file_entries
func readEntries(fd int32, buffer []byte) int

type dirEntry struct {
	dir, name string
	kind      FileMode
	info      FileInfo // if that has been needed already
}

func (e *dirEntry) Name() string   { return e.name }
func (e *dirEntry) IsDir() bool    { return e.kind.IsDir() }
func (e *dirEntry) Type() FileMode { return e.kind }
func (e *dirEntry) String() string { return fs.FormatDirEntry(e) }

func (e *dirEntry) Info() (FileInfo, error) {
	if e.info != nil {
		return e.info, nil
	}
	return Lstat(e.dir + "/" + e.name)
}

// The type of an entry on a file system that does not keep it there.
const unknownType = 15

// next gives a nil entry at the end, and skips those that vanish before they are described.
func (f *File) next(describe bool) (*dirEntry, int) {
	for {
		if f.unlisted == "" {
			buffer := make([]byte, 8192)
			length := readEntries(f.fd, buffer)
			if length <= 0 {
				return nil, length
			}
			f.unlisted = text.View(buffer[:length])
		}
		end, kind := text.IndexByte(f.unlisted, 0), uint32(f.unlisted[0]-1)
		entry := &dirEntry{dir: f.name, name: string(text.Bytes(f.unlisted[1:end])), kind: modeOf(kind << 12)}
		if f.unlisted = f.unlisted[end+1:]; entry.name == "." || entry.name == ".." {
			continue
		}
		// A path might lead out of a root by the time that Info is called.
		if !describe && !f.inRoot && kind != unknownType {
			return entry, 0
		}
		status := &fileStat{name: entry.name}
		if result := system.Stat(f.fd, entry.name, false, status.words()); result >= 0 {
			entry.info, entry.kind = status, status.Mode().Type()
			return entry, 0
		} else if result != failed(syscall.ENOENT) {
			return nil, result
		}
	}
}

func list[T any](f *File, n int, describe bool, part func(*dirEntry) T) ([]T, error) {
	if f == nil {
		return nil, ErrInvalid
	}
	all := []T{}
	err := f.do("readdirent", func(int32) int {
		f.listing.Lock()
		defer f.listing.Unlock()
		for n <= 0 || len(all) < n {
			entry, result := f.next(describe)
			if entry == nil {
				return result
			}
			all = append(all, part(entry))
		}
		return 0
	})
	if err == nil && n > 0 && len(all) == 0 {
		err = io.EOF
	}
	return all, err
}

func (f *File) ReadDir(n int) ([]DirEntry, error) {
	return list(f, n, false, func(e *dirEntry) DirEntry { return e })
}

func (f *File) Readdir(n int) ([]FileInfo, error) {
	return list(f, n, true, func(e *dirEntry) FileInfo { return e.info })
}

func (f *File) Readdirnames(n int) (names []string, err error) {
	return list(f, n, false, (*dirEntry).Name)
}

type byName []DirEntry

func (e byName) Less(i, j int) bool { return e[i].Name() < e[j].Name() }
func (e byName) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }

func ReadDir(name string) ([]DirEntry, error) { return listAll(OpenFile(name, syscall.O_DIRECTORY, 0)) }

func listAll(f *File, err error) ([]DirEntry, error) {
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	sorting.Sort(byName(entries), len(entries))
	return entries, err
}
