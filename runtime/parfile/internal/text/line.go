// Package text is the reader of delimited text that Matrix Market files, edge lists
// and tables share. It knows nothing of files or ranks.
//
// A file is read in two steps. A [Sample] of its start gives the separator and the
// header, as a [Head]. A [Scanner] then cuts the rest into rows and cells, by RFC 4180,
// a chunk at a time. [Dialect.Frame] finds where a chunk's last whole row ends.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// The limits of a row.
const (
	MaxLine    = 1 << 20 // bytes, with any line breaks inside quotes, and without its end
	MaxColumns = 1 << 16
)

// The faults of a row that passes a limit.
var (
	ErrLongLine  = errors.New("the line is longer than 1 MiB")
	ErrOpenQuote = errors.New("a quote opens in this line, and is not closed before the file ends or within 1 MiB")
	errWide      = errors.New("the line has more than 65,536 columns")
)

// A LineError is a fault in a line, counted from 1.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// Errorf returns a LineError.
func Errorf(line int, format string, args ...any) error {
	return &LineError{line, fmt.Errorf(format, args...)}
}

// Cut splits data after its first line, which ends in LF, CRLF or CR.
func Cut(data []byte) (line, rest []byte) {
	// The search goes by stretches, or each line of a file without LF would take it to the end.
	const stretch = 256
	for from := 0; from < len(data); from += stretch {
		part := data[from:min(from+stretch, len(data))]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if k := bytes.IndexByte(part, '\r'); k >= 0 {
			end = k
		}
		if end >= 0 {
			return data[:from+end], data[afterBreak(data, from+end):]
		}
	}
	return data, nil
}

// afterBreak returns where the next line starts, given where one ends.
func afterBreak(data []byte, end int) int {
	if end+1 < len(data) && data[end] == '\r' && data[end+1] == '\n' {
		return end + 2
	}
	return min(end+1, len(data))
}

var (
	byteOrderMark = []byte("\ufeff") // which files that were joined have in the middle
	noBreakSpace  = []byte("\u00a0")
)

// isSpace includes the Ctrl-Z with which DOS ends a file.
func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0x1a)
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func isDigit(c byte) bool { return c-'0' <= 9 }

// isPlain holds for digits, letters and most of ASCII's punctuation, but no space, quote, comma, # or %.
func isPlain(c byte) bool { return c-'-' <= 'z'-'-' }

// Trim drops the spaces around b.
func Trim(b []byte) []byte {
	for len(b) > 0 {
		switch first, last := b[0], b[len(b)-1]; {
		case isPlain(first) && isPlain(last):
			return b
		case isSpace(first):
			b = b[1:]
		case isSpace(last):
			b = b[:len(b)-1]
		case bytes.HasPrefix(b, byteOrderMark):
			b = b[len(byteOrderMark):]
		case bytes.HasPrefix(b, noBreakSpace):
			b = b[len(noBreakSpace):]
		case bytes.HasSuffix(b, noBreakSpace):
			b = b[:len(b)-len(noBreakSpace)]
		default:
			return b
		}
	}
	return b
}

// Show quotes the start of a user's text, so that a message stays short and inert.
func Show[S string | []byte](s S) string {
	const most = 40
	b := Trim([]byte(s))
	if len(b) > most {
		return fmt.Sprintf("%q...", b[:most])
	}
	return fmt.Sprintf("%q", b)
}

// List shows the first of some names.
func List(names []string) string {
	const most = 24
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, Show(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
