package parfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/market"
	"github.com/commopt/commopt/runtime/parfile/internal/scalar"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// An Entry is an element of a sparse matrix's row.
type Entry[T par.Number] struct {
	Col   int // from 0
	Value T
}

// A Matrix is a sparse matrix, by rows.
type Matrix[T par.Number] struct {
	// Rows are in order of column. An entry that the file repeats is there each
	// time, in the file's order, and stands for the sum.
	Rows *par.Lists[Entry[T]]
	Cols int
}

// ReadMatrix reads a Matrix Market file, and spreads its rows by a layout such
// as par.Block. It fills in the triangle that a symmetry leaves out. A pattern's
// entries are 1, and an array's zeros are dropped.
func ReadMatrix[T par.Number](w *par.World, path string, layout func(w *par.World, n int) par.Domain) (*Matrix[T], error) {
	return together(w, "ReadMatrix", path, func(t *team) (*Matrix[T], error) {
		f, err := openText(t, text.Hints{})
		if err != nil {
			return nil, err
		}
		defer f.close()
		m, err := f.marketHeader()
		if err != nil {
			return nil, err
		}
		rows, err := readMarket(f, m, func(n int) par.Domain { return layout(w, n) },
			func(r record[T]) Entry[T] { return Entry[T]{int(r.col), r.value} },
			func(a, b Entry[T]) int { return cmp.Compare(a.Col, b.Col) })
		return &Matrix[T]{rows, m.Cols}, err
	})
}

func (f *textFile) marketHeader() (*market.Header, error) {
	m, entries, err := market.ReadHeader(f.sample)
	f.skipTo(entries)
	return m, err
}

// readMarket makes the rows only when the file has shown that it has the entries that it claims.
func readMarket[T par.Number, E any](f *textFile, m *market.Header, domain func(n int) par.Domain, element func(record[T]) E, compare func(a, b E) int) (*par.Lists[E], error) {
	rounds, err := readEntries[T](f, m)
	if err != nil {
		return nil, err
	}
	rows := par.NewLists[E](domain(m.Rows))
	s := listsShare(rows)
	if err := checkShape(s.Layout, m.Rows); err != nil {
		return nil, err
	}
	if m.Symmetry != market.General && !m.Dense {
		if err := checkTriangles(f.team, s.Layout, rounds); err != nil {
			return nil, err
		}
	}
	toOwners(f.team, s.Layout, rounds, expander[T](m))
	fillRows(f.team, s, rounds, element, compare)
	return rows, nil
}

func readEntries[T par.Number](f *textFile, m *market.Header) ([][]record[T], error) {
	if m.Field == market.Complex && scalar.Class[T]() != 'c' {
		return nil, &text.LineError{Line: m.BannerLine, Err: fmt.Errorf("%w, and do not fit in %T", ErrComplex, T(0))}
	}
	// A field takes a digit and a separator. Within twice that, the true count is quickly had.
	if f.most > 0 && int64(m.Entries*m.Width()) > f.most {
		return nil, &text.LineError{Line: m.SizeLine, Err: fmt.Errorf("%d entries cannot fit in a file of %d bytes", m.Entries, f.bytes)}
	}
	convert, parser := scalar.Converter[T](), &market.Parser{Header: m}
	rounds, total, err := readRecords(f, market.Dialect, func(s *text.Scanner, ordinal int) (record[T], error) {
		e, err := parser.Entry(s, ordinal)
		v := e.Value
		value, fits := convert(v)
		if fits && m.Symmetry == market.Skew {
			v = v.Negated()
			_, fits = convert(v)
		}
		if err == nil && !fits {
			err = fmt.Errorf("%v does not fit in %T", v, value)
		}
		return record[T]{e.Row, e.Col, s.Line, value}, err
	})
	if err == nil {
		err = f.checkDecimals(&parser.Decimals)
	}
	if err == nil && total < m.Entries {
		err = &text.LineError{Line: f.lines, Err: fmt.Errorf("the file ends after %d of the %d entries that line %d promises", total, m.Entries, m.SizeLine)}
	}
	return rounds, err
}

// expander drops an array's zeros, and puts after a record the one across the diagonal.
func expander[T par.Number](m *market.Header) func([]record[T], record[T]) []record[T] {
	conjugate := scalar.Conjugator[T]()
	return func(records []record[T], r record[T]) []record[T] {
		if m.Dense && r.value == 0 {
			return records
		}
		if records = append(records, r); m.Symmetry == market.General || r.row == r.col {
			return records
		}
		switch r.row, r.col = r.col, r.row; m.Symmetry {
		case market.Skew:
			r.value = 0 - r.value
		case market.Hermitian:
			r.value = conjugate(r.value)
		}
		return append(records, r)
	}
}

// checkTriangles refuses a file that has a symmetry and yet lists both (i, j)
// and (j, i): some programs would add them, and others keep one.
func checkTriangles[T any](t *team, l *layout.Layout, rounds [][]record[T]) error {
	var lower, upper bool
	for _, records := range rounds {
		for _, r := range records {
			lower, upper = lower || r.row > r.col, upper || r.row < r.col
		}
	}
	if lower, upper = t.anyone(lower), t.anyone(upper); !lower || !upper {
		return nil
	}
	folded := make([][]record[bool], len(rounds))
	for k, records := range rounds {
		for _, r := range records {
			folded[k] = append(folded[k], record[bool]{max(r.row, r.col), min(r.row, r.col), r.line, r.row < r.col})
		}
	}
	toOwners(t, l, folded, nil)
	all := slices.Concat(folded...)
	slices.SortFunc(all, func(a, b record[bool]) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.col, b.col), cmp.Compare(a.line, b.line))
	})
	var err error
	line := 0
	for k := 1; k < len(all); k++ {
		if a, b := all[k-1], all[k]; a.row == b.row && a.col == b.col && a.value != b.value && (err == nil || b.line < line) {
			line, err = b.line, &text.LineError{Line: b.line, Err: fmt.Errorf(
				"this entry mirrors that of line %d, which the symmetry does already; list one triangle, or call the matrix general", a.line)}
		}
	}
	return t.earliest(err, line)
}
