package parfile

import (
	"bytes"
	"compress/gzip"
	"strings"

	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// WriteNPY saves an array as a .npy file, which is gzipped if path ends in .gz.
// The file appears whole or not at all, and is there when the call returns on any rank.
func WriteNPY[T Element](w *par.World, path string, a *par.Array[T]) error {
	return writeNPY(w, "WriteNPY", path, npy.TypeOf[T](), bytesOf(arrayShare[T](a)))
}

// WriteNPY2 is [WriteNPY] in two dimensions.
func WriteNPY2[T Element](w *par.World, path string, a *par.Array2[T]) error {
	return writeNPY(w, "WriteNPY2", path, npy.TypeOf[T](), bytesOf(arrayShare[T](a)))
}

// WriteNPY3 is [WriteNPY] in three dimensions.
func WriteNPY3[T Element](w *par.World, path string, a *par.Array3[T]) error {
	return writeNPY(w, "WriteNPY3", path, npy.TypeOf[T](), bytesOf(arrayShare[T](a)))
}

func writeNPY(w *par.World, call, path string, of npy.Type, from share[byte]) error {
	return asTeam(w, call, path, func(t *team) error {
		return sharedfile.Write(t.comm, t.agree, path, func(file *sharedfile.File) error { return writeElements(t, file, of, from) })
	})
}

// writeElements compresses each piece by itself, since gzip members that lie end to end are one stream.
func writeElements(t *team, file *sharedfile.File, of npy.Type, from share[byte]) error {
	h := npy.Header{Type: of, Dims: from.Layout.Dims}
	copy(h.Shape[:], from.Layout.Size[3-h.Dims:])
	zipped := strings.HasSuffix(strings.ToLower(t.path), ".gz")
	plan, header := newSchedule(t, h.Len(), h.Type.Size, zipped), h.Bytes()
	var z compressor
	if zipped {
		header = z.compress(header)
	}
	if t.rank == 0 {
		_, _ = file.WriteAt(header, 0) // the file keeps an error for all ranks to hear
	}
	owners := &mover{team: t, layout: from.Layout, width: of.Size, share: from.elements()}
	buffer, end := make([]byte, of.Size*min(plan.piece, plan.n)), len(header)
	for round := range plan.rounds() {
		t.meter.Show("writing", int64(round), int64(plan.rounds()))
		place, n := plan.mine(round)
		piece, offset := buffer[:n*of.Size], len(header)+place*of.Size
		owners.collect(place, piece)
		if zipped {
			piece = z.compress(piece)
			before, total := t.sums(len(piece))
			offset, end = end+before, end+total
		}
		_, _ = file.WriteAt(piece, int64(offset))
		if err := file.Settle(); err != nil {
			return err
		}
	}
	return nil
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
