package parfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A textFile is a source whose data is lines.
type textFile struct {
	*source
	text.Header
	lines int // that have been read
}

func openText(t *team, wantMarket bool) (*textFile, error) {
	type start struct {
		header text.Header
		lines  int
	}
	s, found, err := open(t, func(s *source) (start, error) {
		if s.startsWith(0, npy.Magic) {
			return start{}, errors.New("this is a .npy file, not text")
		}
		lines := &lineReader{stream: s.stream}
		header, err := text.ReadHeader(lines, wantMarket)
		return start{header, lines.skipped}, err
	})
	return &textFile{s, found.header, found.lines}, err
}

// A lineReader is the text.Lines of a stream.
type lineReader struct {
	stream          *bufio.Reader
	length, skipped int
}

func (r *lineReader) Peek() (line []byte, number int, err error) {
	whole, err := peekLine(r.stream)
	r.length = len(whole)
	line, _ = text.Cut(whole)
	return line, r.skipped + 1, err
}

func (r *lineReader) Skip() {
	_, _ = r.stream.Discard(r.length)
	r.skipped++
}

// peekLine returns the stream up to the start of the next line.
func peekLine(stream *bufio.Reader) ([]byte, error) {
	for n := 256; ; n = min(4*n, stream.Size()) {
		ahead, err := stream.Peek(n)
		line, rest := text.Cut(ahead)
		switch {
		case len(line) > text.MaxLine:
			return nil, text.ErrLongLine
		case len(rest) > 0, len(ahead) == stream.Size(), len(ahead) > 0 && err == io.EOF, len(line) < len(ahead) && err != nil:
			return ahead[:len(ahead)-len(rest)], nil
		case err != nil:
			return nil, atomicfile.Cause(err)
		}
	}
}

// streamedLines returns the stream's next chunk of whole lines. An error is that of the line after them.
func (f *textFile) streamedLines(room []byte) ([]byte, error) {
	chunk := resized(room, chunkBytes)
	n, _ := io.ReadFull(f.stream, chunk) // the stream will repeat its error
	rest, err := peekLine(f.stream)
	_, _ = f.stream.Discard(len(rest))
	if chunk = append(chunk[:n], rest...); err != nil && err != io.EOF {
		chunk = chunk[:bytes.LastIndexAny(chunk, "\r\n")+1]
	}
	return chunk, err
}

// lineStart returns where the first line starts that is not before offset. In
// a line that is too long it stops, far enough for that to be noticed.
func (f *textFile) lineStart(offset int64) (int64, error) {
	if offset <= f.start || offset >= f.bytes {
		return min(offset, f.bytes), nil
	}
	for n := int64(256); ; n *= 16 {
		ahead := make([]byte, min(n, f.bytes-offset+1))
		if err := f.readAt(ahead, offset-1); err != nil {
			return 0, err
		}
		if _, rest := text.Cut(ahead); len(rest) > 0 || int64(len(ahead)) < n || n > 2*text.MaxLine {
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
	f.meter.Show("reading", cut(0), f.bytes)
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

// A record is a line's entry or edge.
type record[V any] struct {
	row, col uint64
	line     int
	value    V
}

// readRecords parses the file, and returns this rank's records of each round.
// By round and then by rank they are in the file's order. It stops at the first fault.
func readRecords[V any](f *textFile, parse text.Parser, convert func(text.Cell) (V, error)) (rounds [][]record[V], total int, err error) {
	for more := true; more; {
		var chunk, line []byte
		var unread error
		chunk, more, unread = f.chunk(len(rounds))

		lines, entries := 0, 0
		for rest := chunk; len(rest) > 0; lines++ {
			if line, rest = text.Cut(rest); !text.IsBlank(line) {
				entries++
			}
		}
		linesBefore, allLines := f.sums(lines)
		entriesBefore, allEntries := f.sums(entries)

		// With some room to spare, those that this rank owns can often take their place.
		records, number := make([]record[V], 0, entries+entries/16), f.lines+linesBefore
		for len(chunk) > 0 && err == nil {
			line, chunk = text.Cut(chunk)
			if number++; len(line) > text.MaxLine {
				err = text.ErrLongLine
			} else if !text.IsBlank(line) {
				var cell text.Cell
				var value V
				if cell, err = parse(line, total+entriesBefore+len(records)); err == nil {
					value, err = convert(cell)
				}
				records = append(records, record[V]{cell.Row, cell.Col, number, value})
			}
		}
		if err == nil && unread != nil {
			err, number = unread, number+1
		}
		if err != nil {
			err = &text.LineError{Line: number, Err: err}
		}
		if err = f.agree(err); err != nil {
			return nil, 0, err
		}
		rounds, total, f.lines = append(rounds, records), total+allEntries, f.lines+allLines
	}
	return rounds, total, nil
}
