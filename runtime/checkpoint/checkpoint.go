// Package checkpoint saves the state of a par program in one file, and restores
// it on any number of ranks and any layout.
//
//	state := []checkpoint.Item{checkpoint.Value("step", &step), checkpoint.Array2("u", u)}
//	if err := checkpoint.Restore(w, "run.ckpt", state...); err != nil && !errors.Is(err, fs.ErrNotExist) {
//		return err
//	}
//	for step < steps {
//		advance(u)
//		step++
//		if err := checkpoint.Save(w, "run.ckpt", state...); err != nil {
//			return err
//		}
//	}
//
// [Save] and [Restore] are collective, and give every rank the same error.
// docs/checkpoints.md describes the file.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/commopt/commopt/runtime/par"
)

// Test for these with errors.Is. A file that is not there gives fs.ErrNotExist.
var (
	// ErrDamaged is for a file that is not a checkpoint, or is not as it was saved.
	ErrDamaged = errors.New("the file is damaged")
	// ErrMismatch is for a file that lacks an item, or has it with another type or shape.
	ErrMismatch = errors.New("the file does not fit the program")
	// ErrVersion is for a file in a later format than this release reads.
	ErrVersion = errors.New("the file is from a newer commopt")
)

// Save writes the items to a file, which takes the place of any at path only
// when all of it is on disk. Its bytes do not depend on the ranks or the layouts.
func Save(w *par.World, path string, items ...Item) error {
	t := newTeam(w, "Save", path)
	err := t.checkArguments(path, items)
	if err == nil {
		err = t.save(path, items)
	}
	return t.finish(path, err)
}

// Restore reads the items from a file, which may hold others too. It checks all
// of them before it changes any, so after an error they are as they were, unless
// the error says otherwise.
func Restore(w *par.World, path string, items ...Item) error {
	t := newTeam(w, "Restore", path)
	err := t.checkArguments(path, items)
	if err == nil {
		err = t.restore(path, items)
	}
	return t.finish(path, err)
}

func (t *team) save(path string, items []Item) error {
	d, err := t.newDraft(path)
	if err != nil {
		return err
	}
	defer d.discard()
	table, end := make([]entry, len(items)), int64(preambleSize)
	for k, item := range items {
		s := &section{file: d.file, entry: item.entry}
		s.Offset = end
		if err := item.content.save(t, s); err != nil {
			return err
		}
		if s.CRC, err = t.checksum(s); err != nil {
			return err
		}
		table[k], end = s.entry, end+s.Bytes
	}
	return t.commit(d, table, end)
}

func (t *team) restore(path string, items []Item) error {
	file, table, err := t.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sections := make([]*section, len(items))
	for k, item := range items {
		e, err := table.find(item.entry)
		if err != nil {
			return err
		}
		sections[k] = &section{file: file, entry: e}
	}
	loads := make([]func() error, len(items))
	for k, item := range items {
		if loads[k], err = item.content.check(t, sections[k]); err != nil {
			return err
		}
	}
	for _, load := range loads {
		if err := load(); err != nil {
			return fmt.Errorf("%w; that was on a second reading, so some items have been overwritten", err)
		}
	}
	return nil
}

// open gives every rank the same checkpoint.
func (t *team) open(path string) (*os.File, table, error) {
	var (
		items table
		sum   uint32
	)
	file, size, err := openRegular(path)
	if err == nil {
		items, sum, err = readTable(file, size)
	}
	if err = t.agree(err); err == nil {
		err = t.same(uint64(sum), errors.New("the ranks see different files: it is being replaced, or the path leads each elsewhere"))
	}
	if err != nil {
		file.Close()
	}
	return file, items, err
}

// openRegular looks first, since opening a pipe would wait for its writer.
func openRegular(path string) (*os.File, int64, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, 0, cmp.Or(err, errIrregular)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return file, 0, err
	}
	return file, info.Size(), nil
}

var errIrregular = errors.New("it is not a regular file")
