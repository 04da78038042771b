// Package sharedfile lets the ranks of a job write one file together, safely on
// any shared file system.
//
// A host may write more than it was asked to. Linux's NFS client widens a write
// to the whole page, with zeros or old data for the rest, and so destroys what
// another host put there. Hence the file is written only in whole blocks, each
// once. Ranks that have parts of a block send them to one of their number.
//
// The blocks go to a draft, which replaces the file only when every rank has
// synced and closed it. Unless all ranks wrote through one kernel, each also
// reads its blocks back from the server first.
//
// On one Linux host, if the file system has O_TMPFILE, the draft has no name until it is
// whole. Elsewhere it is PATH.NUMBER.partial.
package sharedfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/comm"
)

// A File is one rank's end of a file that is being written.
type File struct {
	team
	handle handle
	err    error // the first, after which nothing is written

	held  []fragment
	spare [][]byte // empty buffers of a block each

	named   bool      // the draft is, so other hosts may be writing it
	written []receipt // if it is named
}

// A handle is the draft as one rank sees it. Tests put a host's cache in between.
type handle interface {
	io.WriterAt
	io.ReaderAt
	Sync() error
	Close() error
}

var open = func(path, key string) (handle, error) { return atomicfile.Open(path, key) }

// Write replaces the file at path by what the ranks write in fill, or leaves it
// as it was. It is collective, and gives all ranks the same error. c may be nil
// for one rank. agree has to return to all ranks the error of one that has one.
func Write(c *comm.Comm, agree func(error) error, path string, fill func(*File) error) error {
	f := &File{team: newTeam(c, agree)}
	if f.rank == 0 {
		atomicfile.RemoveDrafts(path)
	}
	draft, key, err := f.start(path, atomicfile.Create)
	if err == errOutOfReach {
		draft, key, err = f.start(path, atomicfile.CreateNamed)
	}
	if err != nil {
		return err
	}
	if f.rank == 0 {
		defer draft.Discard()
	}
	defer f.handle.Close()

	if err := agree(fill(f)); err != nil {
		return err
	}
	if err := f.exchange(true); err != nil {
		return err
	}
	if err := agree(cmp.Or(f.err, f.handle.Sync(), f.handle.Close())); err != nil {
		return err
	}
	if f.named {
		if err := agree(f.readBack(path, key)); err != nil {
			return err
		}
	}
	if f.rank == 0 {
		err = draft.Commit()
	}
	if err = agree(err); f.named {
		atomicfile.Refresh(path)
	}
	return err
}

var errOutOfReach = errors.New("some ranks cannot open a nameless draft")

// start has rank 0 create a draft, and all ranks open it.
func (f *File) start(path string, create func(string) (*atomicfile.Draft, error)) (draft *atomicfile.Draft, key string, err error) {
	if f.rank == 0 {
		if draft, err = create(path); err == nil {
			key = draft.Key
		}
	}
	if err = f.agree(err); err == nil {
		key, err = f.broadcast(key)
	}
	if err == nil {
		err = f.join(path, key)
	}
	if err != nil && draft != nil {
		draft.Discard()
	}
	return draft, key, err
}

func (f *File) join(path, key string) error {
	h, own := open(path, key)
	if errors.Is(own, fs.ErrNotExist) {
		own = fmt.Errorf("rank %d does not find the file that rank 0 has begun: all ranks have to share its folder, and no other job may write to this path", f.rank)
	}
	f.handle, f.named = h, !atomicfile.Nameless(key)
	err := f.agree(own)
	if err != nil && own == nil {
		h.Close()
	}
	if err != nil && !f.named {
		return errOutOfReach
	}
	return err
}
