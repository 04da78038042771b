package parfile

import (
	"bytes"
	"compress/gzip"
	"reflect"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// WriteNPY saves an array as a .npy file, which is gzipped if path ends in .gz.
// The file appears whole or not at all, and is there when the call returns on any rank.
//
// If T is an array, such as [3]float64, its axes are the file's last ones. If T is a struct, the file
// holds records with its fields, without padding. A nested struct's fields have names such as "Pos.X".
// The tag `parfile:"name"` gives another name, and `parfile:"-"` leaves a field out.
func WriteNPY[T any](w *par.World, path string, a *par.Array[T]) error {
	return writeNPY(w, "WriteNPY", path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)))
}

// WriteNPY2 is [WriteNPY] in two dimensions.
func WriteNPY2[T any](w *par.World, path string, a *par.Array2[T]) error {
	return writeNPY(w, "WriteNPY2", path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)))
}

// WriteNPY3 is [WriteNPY] in three dimensions.
func WriteNPY3[T any](w *par.World, path string, a *par.Array3[T]) error {
	return writeNPY(w, "WriteNPY3", path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)))
}

func writeNPY(w *par.World, call, path string, element reflect.Type, from share[byte]) error {
	return asTeam(w, call, path, func(t *team) error {
		item, trailing, err := npy.ElementOf(element)
		if err != nil {
			return err
		}
		return sharedfile.Write(t.comm, t.agree, path, func(file *sharedfile.File) error { return writeElements(t, file, item, trailing, from) })
	})
}

// writeElements compresses each piece by itself, since gzip members that lie end to end are one stream.
func writeElements(t *team, file *sharedfile.File, item npy.Item, trailing []int, from share[byte]) error {
	packed, pack := item.Packed()
	h := npy.Header{Item: packed, Shape: slices.Concat(from.Layout.Size[3-from.Layout.Dims:], trailing)}
	width, packedWidth := npy.Len(trailing)*item.Size, npy.Len(trailing)*packed.Size
	zipped := strings.HasSuffix(strings.ToLower(t.path), ".gz")
	plan, header := newSchedule(t, from.Layout.Len(), width, zipped), h.Bytes()
	var z compressor
	if zipped {
		header = z.compress(header)
	}
	if t.rank == 0 {
		_, _ = file.WriteAt(header, 0) // the file keeps an error for all ranks to hear
	}
	owners := &mover{team: t, layout: from.Layout, width: width, share: from.elements()}
	buffer, end := make([]byte, width*min(plan.piece, plan.n)), len(header)
	var unpadded []byte
	for round := range plan.rounds() {
		t.meter.Show("writing", int64(round), int64(plan.rounds()))
		place, n := plan.mine(round)
		piece, offset := buffer[:n*width], len(header)+place*packedWidth
		owners.collect(place, piece)
		if packedWidth < width {
			unpadded = resized(unpadded, n*packedWidth)
			pack.Apply(unpadded, piece)
			piece = unpadded
		}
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
