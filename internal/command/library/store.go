package library

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/save"
)

// contents are the files of a module, by relative name.
type contents map[string][]byte

func read(m *packages.Module) (contents, error) {
	c := contents{}
	err := filepath.WalkDir(m.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c[save.Relative(m.Dir, name)], err = os.ReadFile(name)
		}
		return err
	})
	if err == nil {
		c["go.mod"], err = os.ReadFile(m.GoMod) // a folder needs one, though a module may have none
	}
	return c, err
}

func (c contents) digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(c[name]))
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// A store is a folder of unchanged copies of modules. They stay between builds,
// since Go's build cache knows a package by its folder.
type store string

// lifetime is how long a copy outlasts its last use, as an entry of the build cache does.
const lifetime = 5 * 24 * time.Hour

// keep returns the folder of a whole copy. A name stands for one content, so
// keep writes only what is missing or damaged, and never what a build is reading.
func (s store) keep(name string, c contents, now time.Time) (string, error) {
	if err := os.MkdirAll(string(s), 0o777); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(string(s), "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	root := filepath.Join(string(s), name)
	for file, want := range c {
		file = filepath.Join(root, file)
		if have, err := os.ReadFile(file); err == nil && bytes.Equal(have, want) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(file, want, 0o666); err != nil {
			return "", err
		}
	}
	if err := os.Chtimes(root, now, now); err != nil {
		return "", err
	}
	s.trim(now.Add(-lifetime))
	return root, nil
}

// trim removes the copies that were last used before a time. What it cannot remove harms no build.
func (s store) trim(before time.Time) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() && info.ModTime().Before(before) {
			os.RemoveAll(filepath.Join(string(s), entry.Name()))
		}
	}
}
