package market

import (
	"bytes"
	"fmt"
	"sort"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// An Entry has indices from 0.
type Entry struct {
	Row, Col uint64
	Value    scalar.Value
}

// A Parser reads the entries of one rank.
type Parser struct {
	*Header
	text.Decimals
	col int // of the latest entry of an array
}

// Entry parses the scanner's row, given how many came before.
func (m *Parser) Entry(s *text.Scanner, ordinal int) (e Entry, err error) {
	if ordinal >= m.Entries {
		return e, fmt.Errorf("there are more entries than the %d that line %d promises", m.Entries, m.SizeLine)
	}
	if m.Dense && m.Field == Complex && bytes.Count(s.Text, []byte(",")) > 1 {
		s.Resplit(text.Blanks) // between two decimal commas
	}
	values := text.Filled(s.Cells)
	if len(values) != m.Width() {
		return e, fmt.Errorf("want %s, but found %s", m.describeEntry(), text.Show(s.Text))
	}
	if m.Dense {
		if ordinal < m.before(m.col) || ordinal >= m.before(m.col+1) {
			m.col = sort.Search(m.Cols, func(j int) bool { return m.before(j+1) > ordinal })
		}
		e.Row, e.Col = uint64(m.top(m.col)+ordinal-m.before(m.col)), uint64(m.col)
	} else {
		if e.Row, err = index(values[0], "row", m.Rows); err != nil {
			return e, err
		}
		if e.Col, err = index(values[1], "column", m.Cols); err != nil {
			return e, err
		}
		values = values[2:]
	}
	e.Value, err = m.value(values, e.Row == e.Col, s.Line)
	return e, err
}

func (m *Header) describeEntry() string {
	if m.Field == Pattern {
		return "a row and a column"
	}
	value := "one value"
	if m.Field == Complex {
		value = "a real and an imaginary part"
	}
	if m.Dense {
		return value
	}
	return "a row, a column and " + value
}

func index(field []byte, axis string, n int) (uint64, error) {
	i, err := text.Natural(field, "an index")
	if err == nil && (i < 1 || i > uint64(n)) {
		err = fmt.Errorf("%s %d is out of range: they run from 1 to %d", axis, i, n)
	}
	return i - 1, err
}

func (m *Parser) value(fields [][]byte, diagonal bool, line int) (v scalar.Value, err error) {
	if m.Field == Pattern {
		return scalar.Unsigned(1), nil
	}
	if v, err = m.Number(fields[0], line); err != nil {
		return v, err
	}
	if m.Field == Complex {
		imaginary, err := m.Number(fields[1], line)
		if err != nil {
			return v, err
		}
		v.Im = imaginary.Re
	}
	switch _, whole := v.Whole(); {
	case m.Field == Integer && !whole:
		err = fmt.Errorf("%s is not an integer of 64 bits, as the banner promises", text.Show(fields[0]))
	case diagonal && m.Symmetry == Skew && (v.Re != 0 || v.Im != 0):
		err = fmt.Errorf("a skew-symmetric matrix has zeros on its diagonal, not %v", v)
	case diagonal && m.Symmetry == Hermitian && v.Im != 0:
		err = fmt.Errorf("a Hermitian matrix has real numbers on its diagonal, not %v", v)
	}
	return v, err
}
