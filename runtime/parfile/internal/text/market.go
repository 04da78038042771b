package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"
	"unicode"

	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
)

// A Field is the type of a matrix's entries.
type Field uint8

// The fields.
const (
	Real Field = iota
	Integer
	Complex
	Pattern
)

// A Symmetry says how the entry (j, i) follows from (i, j).
type Symmetry uint8

// The symmetries.
const (
	General Symmetry = iota
	Symmetric
	Skew
	Hermitian
)

var (
	fieldNames = map[string]Field{
		"real": Real, "double": Real, "integer": Integer, "unsigned-integer": Integer, "complex": Complex, "pattern": Pattern,
	}
	symmetryNames = map[string]Symmetry{"general": General, "symmetric": Symmetric, "skew-symmetric": Skew, "hermitian": Hermitian}
)

// An empty row takes memory but no room in the file, so a dimension is bounded
// by the number of entries, which the file has to back.
const (
	maxEntries   = 1 << 48
	freeRows     = 1 << 24
	rowsPerEntry = 64
)

// A Market is the header of a Matrix Market file.
type Market struct {
	Dense                bool // the array format
	Field                Field
	Symmetry             Symmetry
	Rows, Cols, Entries  int
	BannerLine, SizeLine int
}

func isBanner(line []byte) bool {
	line = bytes.TrimPrefix(trim(line), []byte(`"`))
	words := bytes.Fields(bytes.ToLower(bytes.TrimLeft(line, "% ")))
	if !bytes.HasPrefix(line, []byte("%")) || len(words) == 0 || !bytes.HasPrefix(words[0], []byte("matrixmarket")) {
		return false
	}
	// A comment in an edge list may mention the format.
	return bytes.HasPrefix(line, []byte("%%")) || len(words) == 5 && string(words[1]) == "matrix"
}

func readMarket(lines Lines) (m Market, err error) {
	line, at, _ := lines.Peek()
	m.BannerLine = at
	for err = m.parseBanner(line); err == nil && IsBlank(line); line, at, err = lines.Peek() {
		lines.Skip()
	}
	switch err {
	case io.EOF:
		err = errors.New("the file ends before the line that gives the matrix's size")
	case nil:
		m.SizeLine, err = at, m.parseSize(line)
		lines.Skip()
	}
	if err != nil {
		return m, &LineError{at, err}
	}
	return m, nil
}

func (m *Market) parseBanner(line []byte) error {
	words := strings.FieldsFunc(strings.ToLower(string(trim(line))), func(r rune) bool { return strings.ContainsRune(`%",;`, r) || unicode.IsSpace(r) })
	if len(words) != 5 {
		return errors.New(`the banner needs an object, a format, a field and a symmetry, as in "%%MatrixMarket matrix coordinate real general"`)
	}
	field, knownField := fieldNames[words[3]]
	symmetry, knownSymmetry := symmetryNames[words[4]]
	m.Dense, m.Field, m.Symmetry = words[2] == "array", field, symmetry
	switch {
	case words[1] != "matrix":
		return fmt.Errorf("the object is %s; want matrix", show([]byte(words[1])))
	case !m.Dense && words[2] != "coordinate":
		return fmt.Errorf("the format is %s; want coordinate or array", show([]byte(words[2])))
	case !knownField:
		return fmt.Errorf("the field is %s; want real, integer, complex or pattern", show([]byte(words[3])))
	case !knownSymmetry:
		return fmt.Errorf("the symmetry is %s; want general, symmetric, skew-symmetric or Hermitian", show([]byte(words[4])))
	case field == Pattern && (m.Dense || symmetry == Skew):
		return errors.New("a pattern has no values, so it can be neither an array nor skew-symmetric")
	}
	return nil
}

func (m *Market) parseSize(line []byte) (err error) {
	fields := filled(split(nil, line, separatorOf(line)))
	if m.Dense && len(fields) != 2 {
		return fmt.Errorf("want the numbers of rows and columns, but found %s", show(line))
	} else if !m.Dense && len(fields) != 3 {
		return fmt.Errorf("want the numbers of rows, columns and entries, but found %s", show(line))
	}
	var sizes [3]uint64
	for k, field := range fields {
		if sizes[k], err = natural(field, "a size"); err != nil {
			return err
		}
	}
	rows, cols, entries := sizes[0], sizes[1], sizes[2]
	if max(rows, cols, entries) > maxEntries || m.Dense && rows > maxEntries/max(cols, 1) {
		return fmt.Errorf("the size %s is too large: a matrix has at most 2^48 rows, columns and entries", show(line))
	}
	if m.Symmetry != General && rows != cols {
		return fmt.Errorf("a matrix with a symmetry has to be square, but this is %d by %d", rows, cols)
	}
	if m.Rows, m.Cols, m.Entries = int(rows), int(cols), int(entries); m.Dense {
		m.Entries = m.before(m.Cols)
	}
	if most := freeRows + rowsPerEntry*m.Entries; max(m.Rows, m.Cols) > most {
		return fmt.Errorf("%d by %d is too large: with %d entries, a matrix may have %d rows or columns", rows, cols, m.Entries, most)
	}
	return nil
}

// top returns the first row that the array format lists of a column.
func (m *Market) top(col int) int {
	switch m.Symmetry {
	case General:
		return 0
	case Skew:
		return col + 1
	}
	return col
}

// before returns how many entries the array format lists before a column.
func (m *Market) before(col int) int { return col*m.Rows - col*(m.top(0)+m.top(col-1))/2 }

// Width returns the number of fields in an entry's line.
func (m *Market) Width() int {
	n := [...]int{Real: 1, Integer: 1, Complex: 2, Pattern: 0}[m.Field]
	if !m.Dense {
		n += 2
	}
	return n
}

// A Cell is an entry of a matrix, with indices from 0, or an edge between two ids.
type Cell struct {
	Row, Col uint64
	Value    scalar.Value
}

// A Parser reads the lines that are not blank, given how many came before.
type Parser func(line []byte, ordinal int) (Cell, error)

// Parser returns a parser of the matrix's entries.
func (m *Market) Parser() Parser {
	var fields [][]byte
	width, col := m.Width(), 0
	return func(line []byte, ordinal int) (c Cell, err error) {
		if ordinal >= m.Entries {
			return c, fmt.Errorf("there are more entries than the %d that line %d promises", m.Entries, m.SizeLine)
		}
		separator := separatorOf(line)
		if m.Dense && m.Field == Complex && bytes.Count(line, []byte(",")) > 1 {
			separator = blanks // between two decimal commas
		}
		if fields = filled(split(fields[:0], line, separator)); len(fields) != width {
			return c, fmt.Errorf("want %s, but found %s", m.describeEntry(), show(line))
		}
		values := fields
		if m.Dense {
			if ordinal < m.before(col) || ordinal >= m.before(col+1) {
				col = sort.Search(m.Cols, func(j int) bool { return m.before(j+1) > ordinal })
			}
			c.Row, c.Col = uint64(m.top(col)+ordinal-m.before(col)), uint64(col)
		} else {
			if c.Row, err = index(fields[0], "row", m.Rows); err != nil {
				return c, err
			}
			if c.Col, err = index(fields[1], "column", m.Cols); err != nil {
				return c, err
			}
			values = fields[2:]
		}
		c.Value, err = m.value(values, c.Row == c.Col)
		return c, err
	}
}

func (m *Market) describeEntry() string {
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
	i, err := natural(field, "an index")
	if err == nil && (i < 1 || i > uint64(n)) {
		err = fmt.Errorf("%s %d is out of range: they run from 1 to %d", axis, i, n)
	}
	return i - 1, err
}

func (m *Market) value(fields [][]byte, diagonal bool) (v scalar.Value, err error) {
	if m.Field == Pattern {
		return scalar.Unsigned(1), nil
	}
	if v, err = number(fields[0]); err != nil {
		return v, err
	}
	if m.Field == Complex {
		imaginary, err := number(fields[1])
		if err != nil {
			return v, err
		}
		v.Im = imaginary.Re
	}
	switch _, whole := v.Whole(); {
	case m.Field == Integer && !whole:
		err = fmt.Errorf("%s is not an integer of 64 bits, as the banner promises", show(fields[0]))
	case diagonal && m.Symmetry == Skew && (v.Re != 0 || v.Im != 0):
		err = fmt.Errorf("a skew-symmetric matrix has zeros on its diagonal, not %v", v)
	case diagonal && m.Symmetry == Hermitian && v.Im != 0:
		err = fmt.Errorf("a Hermitian matrix has real numbers on its diagonal, not %v", v)
	}
	return v, err
}
