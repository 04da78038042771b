// Package checkpoint saves the state of a par program in one file, and restores
// it on any number of ranks and any layout.
//
//	state := []checkpoint.Item{checkpoint.Value("step", &step), checkpoint.Array2("u", &u)}
//	if err := checkpoint.Restore(w, "run.ckpt", state...); err != nil && !errors.Is(err, fs.ErrNotExist) {
//		return err
//	}
//	for step < steps {
//		advance(next, u)
//		u, next = next, u
//		step++
//		if err := checkpoint.Save(w, "run.ckpt", state...); err != nil {
//			return err
//		}
//	}
//
// [Save] and [Restore] are collective, and give every rank the same error, so all may
// return it or all go on. They need a little-endian processor, and a folder that the ranks
// share. docs/reference/formats.md#checkpoints describes the file.
//
// Reducers are not saved: Take the result, and save it as a [Value].
//
// # Who reads what
//
// Each rank reads or writes one stretch of each item, about 2 MiB at a time. Under Block,
// that stretch is the rank's own share. Under layouts whose shares are not in rank order,
// the owners send and receive its elements, and those messages count in -stats. Rows go
// whole, and lists take 24 bytes of memory for each row besides. A rank writes its own
// entries of a table, and reads an equal part of all. Rank 0 writes values, and every
// rank reads them.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/par"
)

// Test for these with errors.Is. A file that is not there gives fs.ErrNotExist, and so does
// a Save into a folder that is not there.
var (
	// ErrDamaged is for a file that is not a checkpoint, or is not as it was saved.
	ErrDamaged = errors.New("the file is damaged")
	// ErrMismatch is for a file that lacks an item, or has it with another kind, type or shape.
	// It is also for two items that differ in the file, and would go into one array.
	ErrMismatch = errors.New("the file does not fit the program")
	// ErrVersion is for a file in a later format than this release reads.
	ErrVersion = errors.New("the file is from a newer commopt")
)

// Save writes the items to a file, which takes the place of any at path only
// when all of it is on disk. So a kill or a full disk leaves the previous file whole.
// Its bytes do not depend on the ranks or the layouts.
func Save(w *par.World, path string, items ...Item) error {
	t := newTeam(w, "Save", path)
	targets, err := t.checkArguments(path, items)
	if err == nil {
		err = sharedfile.Write(t.Comm, t.agree, path, func(file *sharedfile.File) error { return t.save(file, targets) })
	}
	return t.finish(path, err)
}

// Restore reads the items from a file, by name. The file may hold others too, which are not
// read. So to learn a size from the file, restore a [Value] first, and make the arrays then.
// Restore fills the array, lists or table that a variable holds, and a nil one is an error.
//
// Types match by structure, with the names of fields but not of types: a "type Kelvin
// float64" reads a float64, and an int reads an int64. Nothing is converted.
//
// Restore reads the items twice, first to check them all and then to load them. So after
// an error they are as they were, unless the error says otherwise.
func Restore(w *par.World, path string, items ...Item) error {
	t := newTeam(w, "Restore", path)
	targets, err := t.checkArguments(path, items)
	if err == nil {
		err = t.restore(path, targets)
	}
	return t.finish(path, err)
}

func (t *team) save(file *sharedfile.File, items []target) (err error) {
	table, end := make([]entry, len(items)), int64(preambleSize)
	for k, item := range items {
		s := &section{to: file, entry: item.entry}
		s.Offset = end
		if err := item.content.save(t, s); err != nil {
			return err
		}
		if s.CRC, err = t.checksum(s); err != nil {
			return err
		}
		if err := file.Settle(); err != nil {
			return err
		}
		table[k], end = s.entry, end+s.Bytes
	}
	if t.Rank() > 0 {
		return nil
	}
	return writeTable(file, table, end)
}

func (t *team) restore(path string, items []target) error {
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
		sections[k] = &section{from: file, entry: e}
	}
	if err := checkAliases(items, sections); err != nil {
		return err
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

// checkAliases refuses to load two different sections into one array, which would keep only the second.
func checkAliases(items []target, sections []*section) error {
	first := make(map[digest.Digest]*section)
	for k, item := range items {
		if other, s := first[item.identity], sections[k]; other == nil {
			first[item.identity] = s
		} else if item.identity != 0 && other.CRC != s.CRC {
			return fmt.Errorf("%w: items %q and %q differ in the file, but their variables hold the same %s", ErrMismatch, other.Name, s.Name, s.Kind)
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
	atomicfile.Refresh(path)
	file, size, err := openRegular(path)
	if err == nil {
		items, sum, err = readTable(file, size)
	}
	// A program starts afresh when it hears that there is no file, so that has to be true for all ranks.
	missing := uint64(0)
	if errors.Is(err, fs.ErrNotExist) {
		missing = 1
	}
	if err = cmp.Or(t.same(missing, errors.New("only some ranks find the file: all have to share its folder")), t.agree(err)); err == nil {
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
		return nil, 0, cmp.Or(err, atomicfile.ErrIrregular)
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
