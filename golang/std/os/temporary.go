package os

import (
	"errors"
	"internal/text"
	"strconv"
)

//go:gort host random_word
func random() uint64

// temporary tries random names until create finds one that is free.
func temporary(op, dir, pattern string, create func(name string) error) (name string, err error) {
	if text.Has(pattern, '/') {
		return "", &PathError{Op: op, Path: pattern, Err: errors.New("pattern contains path separator")}
	}
	if dir == "" {
		dir = TempDir()
	}
	if dir[len(dir)-1] != '/' {
		dir += "/"
	}
	prefix, suffix := pattern, ""
	if star := text.LastIndexByte(pattern, '*'); star >= 0 {
		prefix, suffix = pattern[:star], pattern[star+1:]
	}
	for range 10_000 {
		name = dir + prefix + strconv.FormatUint(random()>>32, 10) + suffix
		if err = create(name); err == nil {
			return name, nil
		} else if !IsExist(err) {
			break
		}
	}
	return "", err
}

func MkdirTemp(dir, pattern string) (string, error) {
	name, err := temporary("mkdirtemp", dir, pattern, func(name string) error { return Mkdir(name, 0700) })
	if IsNotExist(err) && dir != "" {
		if _, missing := Stat(dir); missing != nil {
			return "", missing
		}
	}
	return name, err
}

func CreateTemp(dir, pattern string) (f *File, err error) {
	_, err = temporary("createtemp", dir, pattern, func(name string) (err error) {
		f, err = OpenFile(name, O_RDWR|O_CREATE|O_EXCL, 0600)
		return err
	})
	return f, err
}
