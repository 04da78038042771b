package parfile

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A textFile is a source whose data is lines. All ranks have its sample, and come to the same view of that.
type textFile struct {
	*source
	sample text.Sample
	lines  int // that have been read
}

func openText(t *team, hints text.Hints) (*textFile, error) {
	f := new(textFile)
	s, before, err := open(t, func(s *source) (_ int, err error) {
		if s.startsWith(0, npy.Magic) {
			return 0, errors.New("this is a .npy file, not text")
		}
		first, _ := s.stream.Peek(1)
		undecoded := string(first)
		s.layer(transform.NewReader(s.stream, unicode.BOMOverride(transform.Nop)), text.Window)
		s.direct = s.direct && s.startsWith(0, undecoded)
		f.sample, err = text.ReadSample(s.stream, hints.Marked(text.Comment))
		return f.sample.Before, err
	})
	if err != nil {
		return nil, err
	}
	f.source, f.lines = s, before
	f.sample = text.Sample{Comments: sliceFrom(t, 0, f.sample.Comments), Numbers: sliceFrom(t, 0, f.sample.Numbers), Body: sliceFrom(t, 0, f.sample.Body), Before: before}
	return f, nil
}

// skipTo passes the titles and the header.
func (f *textFile) skipTo(rows text.Place) {
	if f.start, f.lines = f.start+int64(rows.Offset), rows.Before; f.rank == 0 {
		_, _ = f.stream.Discard(rows.Offset)
	}
}

// streamedLines returns the stream's next chunk of whole lines. An error is that of the line after them.
func (f *textFile) streamedLines(room []byte) ([]byte, error) {
	chunk := resized(room, chunkBytes)
	n, _ := io.ReadFull(f.stream, chunk) // the stream will repeat its error
	rest, err := text.PeekLine(f.stream)
	_, _ = f.stream.Discard(len(rest))
	if chunk = append(chunk[:n], rest...); err != nil && err != io.EOF {
		chunk = chunk[:bytes.LastIndexAny(chunk, "\r\n")+1]
	}
	return chunk, atomicfile.Cause(err)
}

// lineStart returns where the first line starts that is not before offset. In
// a line that is too long it stops, far enough for that to be noticed.
func (f *textFile) lineStart(offset int64) (int64, error) {
	if offset <= f.start || offset >= f.bytes {
		return min(offset, f.bytes), nil
	}
	for n := int64(512); ; n *= 8 {
		ahead := make([]byte, min(n, f.bytes-offset+1))
		if err := f.readAt(ahead, offset-1); err != nil {
			return 0, err
		}
		if _, rest := text.Cut(ahead); len(rest) > 0 || int64(len(ahead)) < n || n > int64(text.Window) {
			return offset - 1 + int64(len(ahead)-len(rest)), nil
		}
	}
}

// chunk returns this rank's lines in a round. They follow those of the rank before.
func (f *textFile) chunk(round int) (chunk []byte, more bool, err error) {
	if !f.direct {
		return f.deal(f.streamedLines)
	}
	cut := func(rank int) int64 { return f.start + int64(round*f.size+rank)*int64(chunkBytes) }
	f.meter.Show(f.stage, cut(0), f.bytes)
	lo, errLo := f.lineStart(cut(f.rank))
	hi, errHi := f.lineStart(cut(f.rank + 1))
	if err = errors.Join(errLo, errHi); err == nil {
		f.mine = resized(f.mine, int(max(hi-lo, 0)))
		chunk, err = f.mine, f.readAt(f.mine, lo)
	}
	if err != nil {
		chunk = nil
	}
	return chunk, cut(f.size) < f.bytes, err
}

// A batch is this rank's rows in a round. By round and then by rank they are in the file's order.
type batch struct {
	*text.Scanner
	first, rows int // how many come before in the file, and how many it has, up to any fault
	most        int // that any rank has
}

// eachBatch reads to the end, or to the first fault, and returns the number of rows. All ranks call parse in
// each round. Its error is that of the scanner's line.
func (f *textFile) eachBatch(d text.Dialect, parse func(batch) error) (rows int, err error) {
	scanner, seams := &text.Scanner{Dialect: d}, seams{team: f.team, dialect: d}
	for round, more := 0, true; more; round++ {
		var chunk []byte
		var unread error
		chunk, more, unread = f.chunk(round)
		chunk, frames := seams.wholeRows(chunk, unread != nil || !more && f.rank == f.size-1)

		b, before := batch{Scanner: scanner, rows: frames[f.rank].Rows}, 0
		for rank, frame := range frames {
			if rank == f.rank {
				b.first, before = rows, f.lines
			}
			b.most, rows, f.lines = max(b.most, frame.Rows), rows+frame.Rows, f.lines+frame.Lines
		}
		scanner.Reset(chunk, before)
		if err = parse(b); err == nil && frames[f.rank].Faulty {
			for scanner.Scan() { // parse need not have got as far
			}
			err = scanner.Err
		}
		if err != nil {
			err = &text.LineError{Line: scanner.Line, Err: err}
		} else if unread != nil {
			err = &text.LineError{Line: before + frames[f.rank].Lines + 1, Err: unread}
		}
		if err = f.agree(err); err != nil {
			return 0, err
		}
	}
	return rows, nil
}

// checkDecimals refuses a number such as 1,500, unless other lines have shown what its mark is.
func (f *textFile) checkDecimals(mine *text.Decimals) error {
	line, err := mine.Doubt(text.Shown{Point: f.anyone(mine.Point), Comma: f.anyone(mine.Comma)})
	return f.earliest(err, line)
}
