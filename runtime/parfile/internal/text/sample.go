package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// Window is the buffer that a stream needs, to hold a whole line.
const Window = MaxLine + len("\r\n")

// A sample is large enough to show what is usual in a file.
const (
	sampleLines = 500
	sampleBytes = 256 << 10
	maxTitles   = 32 // lines of prose above the rows, and comments that are kept from each end
)

// A Sample is the start of a file.
type Sample struct {
	Comments []byte // the first and the last of those at the top, each ended by LF
	Numbers  []int  // their lines
	Body     []byte // whole lines, from the first that is neither empty nor a comment
	Before   int    // lines
}

// ReadSample leaves a stream, whose buffer is a Window, at the start of the sample's body.
func ReadSample(stream *bufio.Reader, marked Marked) (s Sample, err error) {
	var comments [][]byte
	for d := (Dialect{Marked: marked}); ; s.Before++ {
		whole, err := PeekLine(stream)
		line, _ := Cut(whole)
		if err != nil && err != io.EOF {
			return s, &LineError{s.Before + 1, err}
		}
		if err != nil || !d.skips(line) {
			break
		}
		if !isEmpty(line) {
			if len(comments) == 2*maxTitles {
				comments, s.Numbers = slices.Delete(comments, maxTitles, maxTitles+1), slices.Delete(s.Numbers, maxTitles, maxTitles+1)
			}
			comments, s.Numbers = append(comments, append(bytes.Clone(line[:min(len(line), sampleBytes/4)]), '\n')), append(s.Numbers, s.Before+1)
		}
		_, _ = stream.Discard(len(whole))
	}
	s.Comments = bytes.Join(comments, nil)
	ahead, err := stream.Peek(Window) // the stream will repeat an error, at its line
	for n, rest := 0, ahead; len(rest) > 0 && (n < 2 || n < sampleLines && len(s.Body) < sampleBytes); n++ {
		line, after := Cut(rest)
		if len(after) == 0 && (len(line) == len(rest) && err != io.EOF || n > 0 && err == nil) {
			break // it may go on
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return s, &LineError{s.Before + n + 1, errors.New("this is not text in UTF-8, nor in UTF-16 with a byte-order mark")}
		}
		s.Body, rest = ahead[:len(ahead)-len(after)], after
	}
	s.Body = bytes.Clone(s.Body)
	return s, nil
}

// PeekLine returns a stream up to the start of its next line.
func PeekLine(stream *bufio.Reader) ([]byte, error) {
	for n := 256; ; n = min(4*n, stream.Size()) {
		ahead, err := stream.Peek(n)
		line, rest := Cut(ahead)
		switch {
		case len(line) > MaxLine:
			return nil, ErrLongLine
		case len(rest) > 0, len(ahead) == stream.Size(), len(ahead) > 0 && err == io.EOF, len(line) < len(ahead) && err != nil:
			return ahead[:len(ahead)-len(rest)], nil
		case err != nil:
			return nil, err
		}
	}
}

// A Line is a line of a sample, or a row with line breaks in it.
type Line struct {
	Number int
	Text   []byte
	Cells  []string
	Quoted bool  // the first cell is
	After  Place // where the next line starts
}

// A Place is the start of a line in a sample's body.
type Place struct {
	Offset int
	Before int // the file's lines
}

// Above returns the comments at the top, without cells.
func (s Sample) Above() (comments []Line) {
	rest := s.Comments
	for _, number := range s.Numbers {
		var line []byte
		line, rest = Cut(rest)
		comments = append(comments, Line{Number: number, Text: line, After: Place{0, s.Before}})
	}
	return comments
}

// Rows returns the rows of the body, up to any fault.
func (s Sample) Rows(d Dialect) (rows []Line, err error) {
	scanner := Scanner{Dialect: d}
	for scanner.Reset(s.Body, s.Before); scanner.Scan(); {
		rows = append(rows, Line{scanner.Line, scanner.Text, stringsOf(scanner.Cells), scanner.Quoted, Place{len(s.Body) - len(scanner.rest), scanner.lines}})
	}
	if scanner.Err != nil {
		err = &LineError{scanner.Line, scanner.Err}
	}
	return rows, err
}

// Split returns the cells of one line, up to the last that is not empty.
func Split(line []byte, separator byte) []string {
	s := Scanner{Text: line}
	s.Resplit(separator)
	return stringsOf(Filled(s.Cells))
}

// Uncommented returns a line without the mark of a comment.
func Uncommented(line []byte) []byte {
	rest, marked := unmarked(line)
	if !marked {
		return line
	}
	if Trim(line)[0] == '"' {
		rest = bytes.Replace(rest, []byte(`"`), nil, 1)
	}
	return Trim(rest)
}

func stringsOf(cells [][]byte) []string {
	texts := make([]string, len(cells))
	for k, cell := range cells {
		texts[k] = string(cell)
	}
	return texts
}
