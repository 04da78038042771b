// Package atomicfile writes files that are never seen half written.
//
// The new contents go to a [Draft] in the file's folder, which is synced and
// then renamed. The file keeps its permissions. If its path is a symbolic link,
// the link stays and its target is written, whether or not that exists yet.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Write replaces the file at path, in one step, by what fill writes. Errors of
// the writer may be left for Write to find. A device, a pipe or an open
// descriptor such as /dev/stdout cannot be replaced, so it is appended to.
func Write(path string, fill func(*bufio.Writer) error) error {
	d, err := Create(path)
	if err == ErrIrregular {
		return explain(path, appendTo(path, fill))
	} else if err != nil {
		return explain(path, err)
	}
	defer d.Discard()
	if err := buffered(d.File, fill); err != nil {
		return explain(path, err)
	}
	return explain(path, d.Commit())
}

// WriteBytes is [Write] for contents that are at hand.
func WriteBytes(path string, contents []byte) error {
	return Write(path, func(out *bufio.Writer) error {
		_, err := out.Write(contents)
		return err
	})
}

// Check reports, before long work, why Write would fail after it.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory", path)
	}
	d, err := Create(path)
	if err == nil {
		d.Discard()
	} else if err != ErrIrregular {
		return explain(path, err)
	}
	return nil
}

func appendTo(path string, fill func(*bufio.Writer) error) error {
	// Opened again, these would have a second offset, and the two would overwrite each other.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && leadsTo(path, info) {
			return buffered(stream, fill)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(buffered(file, fill), file.Close())
}

func buffered(file *os.File, fill func(*bufio.Writer) error) error {
	out := bufio.NewWriterSize(file, 64<<10)
	if err := fill(out); err != nil {
		return err
	}
	return out.Flush()
}

// explain names the user's file rather than its draft.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, Cause(err))
}

// Cause drops the path from an error of package os, since that may be a draft's.
func Cause(err error) error {
	switch err.(type) {
	case *fs.PathError, *os.LinkError:
		return errors.Unwrap(err)
	}
	return err
}
