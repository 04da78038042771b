package parfile

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/table"
)

// ReadTable reads a CSV or TSV file, plain or gzipped, into an array with an element for
// each row, which it spreads by a layout such as par.Block.
//
// Each field of T takes the column of the same name, in any case and with any punctuation. The
// tag `parfile:"name"` or [WithColumns] gives another. Other columns are passed over. A float
// is NaN where a cell is empty or NA, and an array of bytes takes text, with zeros after it.
func ReadTable[T any](w *par.World, path string, layout func(w *par.World, n int) par.Domain, options ...Option) (*par.Array[T], error) {
	c := choicesOf(options)
	return together(w, c.describe("ReadTable"), path, func(t *team) (a *par.Array[T], err error) {
		err = readTable(t, reflect.TypeFor[T](), c, func(n int) share[byte] {
			a = par.NewArray[T](layout(w, n))
			return memoryOf(arrayShare[T](a))
		})
		return a, err
	})
}

// NumericColumns returns the names of a table's columns that hold numbers in its first rows, for
// [WithColumns]. It leaves out row labels and ids. If there is no header, the names are numbers from "1".
func NumericColumns(w *par.World, path string, options ...Option) (columns []string, err error) {
	c := choicesOf(options)
	err = asTeam(w, c.describe("NumericColumns"), path, func(t *team) error {
		f, err := openText(t, c.Hints)
		if err != nil {
			return err
		}
		defer f.close()
		if f.bytes == 0 {
			return errors.New("a pipe can be read only once, so its columns have to be named")
		}
		columns, err = table.Measures(f.sample, c.Hints)
		return err
	})
	return columns, err
}

// A tableFile is a table that is open at its first row.
type tableFile struct {
	*textFile
	*table.Reader
	width int // of an element
}

// readTable can make the array only when the rows are counted, and they would take as much memory
// again if they waited there. So it reads a direct file twice, and spools the rows of a stream.
func readTable(t *team, of reflect.Type, c choices, create func(n int) share[byte]) error {
	e, err := table.ElementOf(of)
	if err != nil {
		return err
	}
	f := &tableFile{width: e.Size}
	if f.textFile, err = openText(t, c.Hints); err != nil {
		return err
	}
	defer f.close()
	if f.Reader, err = table.NewReader(f.sample, c.Hints, e, c.columns); err != nil {
		return err
	}
	f.skipTo(f.Start)
	if f.direct {
		return f.readTwice(create)
	}
	return f.readOnce(create)
}

func (f *tableFile) readTwice(create func(n int) share[byte]) error {
	f.stage = "counting rows"
	n, err := f.eachBatch(f.Dialect, f.checkStart)
	if err != nil {
		return err
	}
	return f.fill(create(n), n, func(store func(int, []byte)) error { return f.parseAgain(n, store) })
}

func (f *tableFile) readOnce(create func(n int) share[byte]) error {
	rows := newSpool()
	defer rows.close()
	n, err := f.parse(rows.keep)
	if err == nil {
		err = f.agree(rows.failure())
	}
	if err != nil {
		return err
	}
	return f.fill(create(n), n, func(store func(int, []byte)) error {
		rows.replay(store)
		return f.agree(rows.failure())
	})
}

// fill sends the n rows that deliver stores to their owners.
func (f *tableFile) fill(into share[byte], n int, deliver func(store func(first int, elements []byte)) error) (err error) {
	if err := checkShape(into.Layout, n); err != nil {
		return err
	}
	into.fill(func(data []byte) {
		err = deliver((&mover{team: f.team, layout: into.Layout, width: f.width, share: data}).scatter)
	})
	return err
}

// checkStart parses the first rows while all are counted, so that a wrong choice of columns is refused at once.
func (f *tableFile) checkStart(b batch) error {
	const rows = 100
	element := make([]byte, f.width)
	for row := b.first; row < rows && b.Scan(); row++ {
		if err := f.Row(b.Scanner, element); err != nil {
			return err
		}
	}
	return nil
}

// parse passes all rows to store, about a chunk's worth at a time. All ranks call that together.
func (f *tableFile) parse(store func(first int, elements []byte)) (n int, err error) {
	var piece []byte
	each := max(chunkBytes/f.width, 1)
	n, err = f.eachBatch(f.Dialect, func(b batch) (err error) {
		for done := 0; done < b.most; done += each {
			piece = resized(piece, max(min(each, b.rows-done), 0)*f.width)
			clear(piece)
			for at := 0; at < len(piece) && err == nil && b.Scan(); at += f.width {
				err = f.Row(b.Scanner, piece[at:][:f.width])
			}
			store(b.first+done, piece)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return n, cmp.Or(f.checkDecimals(&f.Decimals), table.CheckTotals(gather(f.team, f.Totals)))
}

func (f *tableFile) parseAgain(n int, store func(first int, elements []byte)) error {
	f.stage, f.lines, f.Totals = "reading", f.Start.Before, table.Totals{}
	got, err := f.parse(func(first int, elements []byte) {
		store(first, elements[:min(len(elements), max(n-first, 0)*f.width)])
	})
	if err == nil && got != n {
		return errors.New("the file changed while it was read")
	}
	return err
}
