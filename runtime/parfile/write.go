package parfile

import (
	"bytes"
	"compress/gzip"
	"strings"

	"github.com/commopt/commopt/runtime/internal/sharedfile"
)

// An encoding turns elements into a file's bytes.
type encoding struct {
	width   int // of an element in memory
	encoded int // and in the file, or 0 if that varies
	encode  func(room, elements []byte) []byte
}

// writeElements writes a header and then an array's elements, gzipped if the path says so.
// It compresses each piece by itself, since gzip members that lie end to end are one stream.
func writeElements(t *team, header []byte, from share[byte], as encoding) error {
	zipped := strings.HasSuffix(strings.ToLower(t.path), ".gz")
	plan := newSchedule(t, from.Layout.Len(), as.width, zipped || as.encoded == 0)
	var z compressor
	if zipped {
		header = z.compress(header)
	}
	return sharedfile.Write(t.comm, t.agree, t.path, func(file *sharedfile.File) error {
		if t.rank == 0 {
			_, _ = file.WriteAt(header, 0) // the file keeps an error for all ranks to hear
		}
		owners := &mover{team: t, layout: from.Layout, width: as.width, share: from.elements()}
		elements, end := make([]byte, as.width*min(plan.piece, plan.n)), len(header)
		var room []byte
		for round := range plan.rounds() {
			t.meter.Show("writing", int64(round), int64(plan.rounds()))
			place, n := plan.mine(round)
			owners.collect(place, elements[:n*as.width])
			room = as.encode(room, elements[:n*as.width])
			piece, offset := room, len(header)+place*as.encoded
			if zipped {
				piece = z.compress(piece)
			}
			if plan.inTurn {
				before, total := t.sums(len(piece))
				offset, end = end+before, end+total
			}
			_, _ = file.WriteAt(piece, int64(offset))
			if err := file.Settle(); err != nil {
				return err
			}
		}
		return nil
	})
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
