package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A Reader parses the rows of one rank.
type Reader struct {
	*text.Head
	text.Decimals
	Totals Totals
	cells  []cell
}

// Totals is what a rank has seen of rows that start with a word such as "Total".
type Totals struct{ Count, Line, LastRow int }

var errTotals = errors.New("this looks like a row of totals; remove it, or put quotes around its first cell if it is data")

// CheckTotals refuses a table in which the last row, and no other, is so labelled. In a column of text, nothing less is evidence.
func CheckTotals(ranks []Totals) error {
	var all Totals
	for _, t := range ranks {
		all = Totals{all.Count + t.Count, max(all.Line, t.Line), max(all.LastRow, t.LastRow)}
	}
	if all.Count == 1 && all.Line == all.LastRow {
		return &text.LineError{Line: all.Line, Err: errTotals}
	}
	return nil
}

// A cell is a column of an element, and where the file has it.
type cell struct {
	Column
	from  int
	store func(unsafe.Pointer, scalar.Value) bool
}

// NewReader matches an element's columns, or the first under the chosen names, with those of a file.
func NewReader(sample text.Sample, hints text.Hints, e Element, chosen []string) (*Reader, error) {
	e, err := e.Renamed(chosen)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, c := range e.Columns {
		names = append(names, c.Name)
	}
	h, err := readHead(sample, hints, names)
	if err != nil {
		return nil, err
	}
	columns, err := choose(h, e, len(chosen) > 0)
	if err != nil {
		return nil, err
	}
	r, asText := &Reader{Head: h}, false
	for k, from := range columns {
		c := e.Columns[k]
		r.cells = append(r.cells, cell{c, from, scalar.Storer(c.class, c.size)})
		asText = asText || from == 0 && c.class == 'S'
	}
	return r, h.Mark(hints.Marked(marked(h, sample, asText)))
}

// Row parses the scanner's row into an element that is all zeros.
func (r *Reader) Row(s *text.Scanner, element []byte) error {
	if !s.Fits() {
		return r.ErrWidth(s)
	}
	if r.Totals.LastRow = s.Line; text.IsTotal(s.Cells[0]) && !s.Quoted {
		if r.Totals.Count, r.Totals.Line = r.Totals.Count+1, s.Line; r.Marked == text.Comment && r.Totals.Count == 1 && r.Kinds(0).Numeric() {
			return errTotals
		}
	}
	for k := range r.cells {
		c := &r.cells[k]
		if err := r.parse(c, s.Cells[c.from], element[c.offset:][:c.size], s.Line); err != nil {
			return r.InColumn(c.from, err)
		}
	}
	return nil
}

func (r *Reader) parse(c *cell, from, into []byte, line int) error {
	to := unsafe.Pointer(&into[0])
	switch c.class {
	case 'S':
		if isGuarded(from) {
			from = from[1:]
		}
		if copy(into, from) < len(from) {
			return fmt.Errorf("%s has %d bytes, and %s has room for %d", text.Show(from), len(from), c.Name, c.size)
		} else if bytes.IndexByte(from, 0) >= 0 {
			return fmt.Errorf("%s has a zero byte", text.Show(from))
		}
		return nil
	case 'f':
		x, err := math.NaN(), error(nil)
		if len(from) > 0 && (from[0]-'-' <= '9'-'-' || !text.IsMissing(from)) {
			x, err = r.Float(from, 8*c.size, line)
		}
		if c.size == 8 {
			*(*float64)(to) = x
		} else {
			*(*float32)(to) = float32(x)
		}
		return err
	case 'b':
		if truth, ok := truths[strings.ToLower(string(from))]; ok {
			*(*bool)(to) = truth
			return nil
		}
	}
	v, err := text.Integer(from)
	switch {
	case err == nil && c.store(to, v):
		return nil
	case text.IsMissing(from):
		return errors.New("the value is missing, which only a float can say")
	case err == nil || c.class == 'b':
		return fmt.Errorf("%s does not fit in %s", text.Show(from), c.typeName())
	}
	return err
}

var truths = map[string]bool{"true": true, "t": true, "yes": true, "false": false, "f": false, "no": false}
