package testing

// What a test changes outside itself, and gets put back when it ends.

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode"
)

type folders struct {
	sync.Mutex
	temporary, artifacts string
	count                int
}

// fileName returns as much of the test's name as is harmless in a path.
func (c *common) fileName() string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("!#$%&()+,-.=@^_{}~ ", r) {
			return r
		}
		return -1
	}, c.name[:min(len(c.name), 64)])
}

func (c *common) must(what string, err error) {
	if err != nil {
		c.Fatalf("%s: %v", what, err)
	}
}

func (c *common) TempDir() string {
	c.folders.Lock()
	defer c.folders.Unlock()
	return c.newFolder()
}

func (c *common) newFolder() string {
	f := &c.folders
	if _, err := os.Stat(f.temporary); err != nil {
		top, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), c.fileName())
		c.must("TempDir", err)
		f.temporary = top
		c.Cleanup(func() {
			if err := os.RemoveAll(top); err != nil {
				c.Errorf("TempDir RemoveAll cleanup: %v", err)
			}
		})
	}
	f.count++
	dir := fmt.Sprintf("%s/%03d", f.temporary, f.count)
	c.must("TempDir", os.Mkdir(dir, 0777))
	return dir
}

// Where artifacts are kept, if they are. It is absolute, since a test may change directory.
var artifactsFolder string

func (c *common) ArtifactDir() string {
	f := &c.folders
	f.Lock()
	defer f.Unlock()
	if f.artifacts == "" && artifactsFolder == "" {
		f.artifacts = c.newFolder()
	} else if f.artifacts == "" {
		own := artifactsFolder + "/" + c.fileName()
		c.must("ArtifactDir", os.MkdirAll(own, 0777))
		dir, err := os.MkdirTemp(own, "")
		c.must("ArtifactDir", err)
		f.artifacts = dir
		c.announce("ARTIFACTS", " "+dir)
	}
	return f.artifacts
}

func (c *common) Setenv(key, value string) {
	old, wasSet := os.LookupEnv(key)
	c.must("cannot set environment variable", os.Setenv(key, value))
	c.Cleanup(func() {
		if wasSet {
			os.Setenv(key, old)
		} else {
			os.Unsetenv(key)
		}
	})
}

func (c *common) Chdir(dir string) {
	old, err := os.Open(".")
	c.must("Chdir", err)
	c.Cleanup(func() {
		defer old.Close()
		if err := old.Chdir(); err != nil {
			// Later tests would run in the wrong place.
			panic("testing.Chdir: " + err.Error())
		}
	})
	c.must("Chdir", os.Chdir(dir))
	if dir[0] != '/' {
		dir, err = os.Getwd()
		c.must("Chdir", err)
	}
	c.Setenv("PWD", dir)
}
