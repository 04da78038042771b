// Package market owns the syntax of Matrix Market files.
package market

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/commopt/commopt/runtime/parfile/internal/text"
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

// A Header is the start of a Matrix Market file.
type Header struct {
	Dense                bool // the array format
	Field                Field
	Symmetry             Symmetry
	Rows, Cols, Entries  int
	BannerLine, SizeLine int
}

func isBanner(line []byte) bool {
	line = bytes.TrimPrefix(text.Trim(line), []byte(`"`))
	words := bytes.Fields(bytes.ToLower(bytes.TrimLeft(line, "% ")))
	if !bytes.HasPrefix(line, []byte("%")) || len(words) == 0 || !bytes.HasPrefix(words[0], []byte("matrixmarket")) {
		return false
	}
	// A comment in an edge list may mention the format.
	return bytes.HasPrefix(line, []byte("%%")) || len(words) == 5 && string(words[1]) == "matrix"
}

// Dialect is that of the entries.
var Dialect = text.Dialect{Separator: text.Own, Remarks: true}

// banner returns the line that says that a file is a matrix. Only comments and prose may be above it.
func banner(sample text.Sample) (text.Line, bool) {
	lines := sample.Above()
	for rest, number := sample.Body, sample.Before+1; len(rest) > 0; number++ {
		var line []byte
		line, rest = text.Cut(rest)
		if cells := text.Split(line, text.Own); len(cells) > 1 && text.KindOf([]byte(cells[0])).IsNumber() && text.KindOf([]byte(cells[1])).IsNumber() {
			break
		}
		lines = append(lines, text.Line{Number: number, Text: line})
	}
	k := slices.IndexFunc(lines, func(line text.Line) bool { return isBanner(line.Text) })
	if k < 0 {
		return text.Line{}, false
	}
	return lines[k], true
}

// Is reports whether a file has the banner.
func Is(sample text.Sample) bool {
	_, found := banner(sample)
	return found
}

// ReadHeader returns the header, and where the entries start.
func ReadHeader(sample text.Sample) (*Header, text.Place, error) {
	line, found := banner(sample)
	if !found {
		return nil, text.Place{}, text.Errorf(1, "want a banner such as %q", "%%MatrixMarket matrix coordinate real general")
	}
	m := &Header{BannerLine: line.Number}
	if err := m.parseBanner(line.Text); err != nil {
		return nil, text.Place{}, &text.LineError{Line: line.Number, Err: err}
	}
	rows, err := sample.Rows(Dialect)
	for _, row := range rows {
		if m.SizeLine = row.Number; row.Number > m.BannerLine {
			if err := m.parseSize(row); err != nil {
				return nil, text.Place{}, &text.LineError{Line: row.Number, Err: err}
			}
			return m, row.After, nil
		}
	}
	return nil, text.Place{}, cmp.Or(err, text.Errorf(sample.Before+Dialect.Frame(sample.Body, true).Lines+1, "the file ends before the line that gives the matrix's size"))
}

func (m *Header) parseBanner(line []byte) error {
	words := strings.FieldsFunc(strings.ToLower(string(text.Trim(line))), func(r rune) bool { return strings.ContainsRune(`%",;`, r) || unicode.IsSpace(r) })
	if len(words) != 5 {
		return errors.New(`the banner needs an object, a format, a field and a symmetry, as in "%%MatrixMarket matrix coordinate real general"`)
	}
	field, knownField := fieldNames[words[3]]
	symmetry, knownSymmetry := symmetryNames[words[4]]
	m.Dense, m.Field, m.Symmetry = words[2] == "array", field, symmetry
	switch {
	case words[1] != "matrix":
		return fmt.Errorf("the object is %s; want matrix", text.Show(words[1]))
	case !m.Dense && words[2] != "coordinate":
		return fmt.Errorf("the format is %s; want coordinate or array", text.Show(words[2]))
	case !knownField:
		return fmt.Errorf("the field is %s; want real, integer, complex or pattern", text.Show(words[3]))
	case !knownSymmetry:
		return fmt.Errorf("the symmetry is %s; want general, symmetric, skew-symmetric or Hermitian", text.Show(words[4]))
	case field == Pattern && (m.Dense || symmetry == Skew):
		return errors.New("a pattern has no values, so it can be neither an array nor skew-symmetric")
	}
	return nil
}

func (m *Header) parseSize(row text.Line) (err error) {
	line, fields := row.Text, text.Filled(row.Cells)
	if m.Dense && len(fields) != 2 {
		return fmt.Errorf("want the numbers of rows and columns, but found %s", text.Show(line))
	} else if !m.Dense && len(fields) != 3 {
		return fmt.Errorf("want the numbers of rows, columns and entries, but found %s", text.Show(line))
	}
	var sizes [3]uint64
	for k, field := range fields {
		if sizes[k], err = text.Natural([]byte(field), "a size"); err != nil {
			return err
		}
	}
	rows, cols, entries := sizes[0], sizes[1], sizes[2]
	if max(rows, cols, entries) > maxEntries || m.Dense && rows > maxEntries/max(cols, 1) {
		return fmt.Errorf("the size %s is too large: a matrix has at most 2^48 rows, columns and entries", text.Show(line))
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
func (m *Header) top(col int) int {
	switch m.Symmetry {
	case General:
		return 0
	case Skew:
		return col + 1
	}
	return col
}

// before returns how many entries the array format lists before a column.
func (m *Header) before(col int) int { return col*m.Rows - col*(m.top(0)+m.top(col-1))/2 }

// Width returns the number of fields in an entry's line.
func (m *Header) Width() int {
	n := [...]int{Real: 1, Integer: 1, Complex: 2, Pattern: 0}[m.Field]
	if !m.Dense {
		n += 2
	}
	return n
}
