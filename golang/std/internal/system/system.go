// Package system declares the host's calls on files, for packages os, syscall and time. A negative
// result is the number of an error, negated. A name is relative to an open directory.
package system

import "internal/text"

const (
	// Here stands for the working directory.
	Here = -100
	// Current is the offset that stands for a file's own position.
	Current = -1
)

// A Status is the words of a syscall.Stat_t.
type Status = [15]int64

//go:gort host path_open
func Open(dir int32, name string, flags int32, mode uint32) int

//go:gort host path_remove
func Remove(dir int32, name string, isDirectory bool) int

//go:gort host path_rename
func Rename(dir int32, name string, newDir int32, newName string) int

//go:gort host path_link
func Link(dir int32, name string, newDir int32, newName string) int

//go:gort host path_symlink
func Symlink(dir int32, name, target string) int

//go:gort host path_readlink
func ReadLink(dir int32, name string, buffer []byte) int

//go:gort host path_chmod
func Chmod(dir int32, name string, mode uint32) int

//go:gort host path_chown
func Chown(dir int32, name string, follow bool, user, group uint32) int

// SetTimes takes the seconds and nanoseconds of the last access, and of the last change.
//
//go:gort host path_times
func SetTimes(dir int32, name string, follow bool, times []int64) int

//go:gort host make_directory
func MakeDirectory(dir int32, name string, mode uint32) int

//go:gort host change_directory
func ChangeDirectory(name string) int

//go:gort host working_directory
func WorkingDirectory(buffer []byte) int

//go:gort host path_stat
func Stat(dir int32, name string, follow bool, fields []int64) int

//go:gort host file_stat
func StatFile(fd int32, fields []int64) int

//go:gort host file_read
func Read(fd int32, buffer []byte, offset int64) int

//go:gort host file_write
func Write(fd int32, bytes string, offset int64) int

//go:gort host file_close
func Close(fd int32) int

//go:gort host file_seek
func Seek(fd int32, offset int64, whence int) int

//go:gort host file_sync
func Sync(fd int32) int

//go:gort host file_truncate
func Truncate(fd int32, length int64) int

//go:gort host file_chmod
func ChmodFile(fd int32, mode uint32) int

//go:gort host file_chown
func ChownFile(fd int32, user, group uint32) int

//go:gort host file_chdir
func EnterFile(fd int32) int

//go:gort host file_blocks
func SetBlocking(fd int32, blocks bool) int

//go:gort host make_pipe
func Pipe() (reader, writer int)

// Fetch is text.Fetch, for a call that may fail.
func Fetch(fill func(buffer []byte) int) (s string, result int) {
	s = text.Fetch(func(buffer []byte) int { result = fill(buffer); return result })
	return s, result
}

// ReadFile returns the contents of a file, or as much of its start as the limit allows.
func ReadFile(name string, limit int) (content []byte, result int) {
	fd := int32(Open(Here, name, 0, 0))
	if fd < 0 {
		return nil, int(fd)
	}
	for result = 1; result > 0 && len(content) < limit; {
		content = text.Grow(content, 4096)
		result = Read(fd, content[len(content):cap(content)], Current)
		content = content[:len(content)+max(result, 0)]
	}
	Close(fd)
	return content, result
}
