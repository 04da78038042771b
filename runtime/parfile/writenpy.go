package parfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/draft"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// WriteNPY saves an array as a .npy file, which is gzipped if path ends in .gz.
// The file appears whole or not at all, and is there when the call returns on any rank.
func WriteNPY[T Element](w *par.World, path string, a *par.Array[T]) error {
	return writeNPY(w, "WriteNPY", path, arrayShare[T](a))
}

// WriteNPY2 is [WriteNPY] in two dimensions.
func WriteNPY2[T Element](w *par.World, path string, a *par.Array2[T]) error {
	return writeNPY(w, "WriteNPY2", path, arrayShare[T](a))
}

// WriteNPY3 is [WriteNPY] in three dimensions.
func WriteNPY3[T Element](w *par.World, path string, a *par.Array3[T]) error {
	return writeNPY(w, "WriteNPY3", path, arrayShare[T](a))
}

func writeNPY[T Element](w *par.World, call, path string, from share[T]) error {
	_, err := together(w, call, path, func(t *team) (struct{}, error) {
		return struct{}{}, replace(t, func(file *os.File) error { return writeElements(t, file, from) })
	})
	return err
}

// replace has every rank write to one draft, which takes the team's path if they all succeed.
func replace(t *team, write func(*os.File) error) error {
	for _, nameless := range []bool{true, false} {
		var d *draft.Draft
		var err error
		// The mark tells the others that the draft's path leads them to the same file.
		path, mark := "", t.textFrom(0, rand.Text())
		if t.rank == 0 {
			if d, err = draft.New(t.path, nameless); err == nil {
				defer d.Discard()
				path = d.Path
				_, err = d.WriteString(mark)
			} else if errors.Is(err, fs.ErrNotExist) {
				err = sharedError{"its folder does not exist", fs.ErrNotExist}
			}
		}
		if err = t.agree(err); err != nil {
			return err
		}
		file := openMarked(t.textFrom(0, path), mark)
		defer file.Close()
		if t.anyone(file == nil) {
			continue
		}
		if err = t.agree(cmp.Or(write(file), file.Sync(), file.Close())); err != nil {
			return err
		}
		if t.rank == 0 {
			err = d.Commit()
		}
		return t.agree(err)
	}
	return errors.New("not every rank can write to its folder")
}

func openMarked(path, mark string) *os.File {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	found := make([]byte, len(mark))
	if _, err := file.ReadAt(found, 0); err != nil || string(found) != mark {
		file.Close()
		return nil
	}
	return file
}

// writeElements compresses each piece by itself, since gzip members that lie end to end are one stream.
func writeElements[T Element](t *team, file *os.File, from share[T]) (err error) {
	h := npy.Header{Type: npy.TypeOf[T](), Dims: from.Dims}
	copy(h.Shape[:], from.Size[3-from.Dims:])
	zipped := strings.HasSuffix(strings.ToLower(t.path), ".gz")
	plan, header := newSchedule(t, h.Len(), h.Type.Size, zipped), h.Bytes()
	var z compressor
	if zipped {
		header = z.compress(header)
	}
	if t.rank == 0 {
		_, err = file.WriteAt(header, 0)
	}
	owners := &mover[T]{team: t, layout: from.Layout, share: from.elements()}
	buffer, end := make([]T, min(plan.piece, plan.n)), len(header)
	for round := 0; round < plan.rounds() && !t.anyone(err != nil); round++ {
		t.meter.Show("writing", int64(round), int64(plan.rounds()))
		place, n := plan.mine(round)
		owners.collect(place, buffer[:n])
		piece, offset := npy.Bytes(buffer[:n]), len(header)+place*h.Type.Size
		if zipped {
			piece = z.compress(piece)
			before, total := t.sums(len(piece))
			offset, end = end+before, end+total
		}
		_, err = file.WriteAt(piece, int64(offset))
	}
	return err
}

type compressor struct {
	packed bytes.Buffer // which cannot fail
	writer *gzip.Writer
}

// compress returns a gzip member, which lasts until the next call.
func (c *compressor) compress(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	if c.writer == nil {
		c.writer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	c.packed.Reset()
	c.writer.Reset(&c.packed)
	_, _ = c.writer.Write(data)
	_ = c.writer.Close()
	return c.packed.Bytes()
}
