package starter

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/commopt/commopt/internal/atomicfile"
)

// A snapshot is what a folder had before Init.
type snapshot struct {
	dir      string
	contents map[string][]byte // of the files that were there
	absent   []string          // the files and folders that were not, innermost first
}

func snapshotOf(dir string) (*snapshot, error) {
	s := &snapshot{dir: dir, contents: map[string][]byte{}}
	for _, name := range files {
		path := filepath.Join(dir, name)
		if isAbsent(path) {
			s.absent = append(s.absent, path)
			continue
		}
		var err error
		if s.contents[name], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	for ; isAbsent(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		s.absent = append(s.absent, dir)
	}
	return s, nil
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *snapshot) changed() (names []string) {
	for _, name := range files {
		if now, _ := os.ReadFile(filepath.Join(s.dir, name)); !bytes.Equal(now, s.contents[name]) {
			names = append(names, name)
		}
	}
	return names
}

func (s *snapshot) restore() (err error) {
	for _, name := range s.changed() {
		if content, ok := s.contents[name]; ok {
			err = errors.Join(err, atomicfile.WriteBytes(filepath.Join(s.dir, name), content))
		}
	}
	for _, path := range s.absent {
		if !isAbsent(path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
