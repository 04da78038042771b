package parfile

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/table"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// WriteTable saves an array as a CSV file with a header, or as TSV if path ends in .tsv or .tab.
// It is gzipped if path ends in .gz. The file appears whole or not at all.
//
// [ReadTable] gives the same numbers back. Text that a spreadsheet would take
// for a formula is written after an apostrophe, which ReadTable removes.
func WriteTable[T any](w *par.World, path string, a *par.Array[T], options ...Option) error {
	return writeTable(w, path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)), choicesOf(options))
}

func writeTable(w *par.World, path string, of reflect.Type, from share[byte], c choices) error {
	return asTeam(w, c.describe("WriteTable"), path, func(t *team) error {
		e, err := table.ElementOf(of)
		if err == nil {
			e, err = e.Renamed(c.columns)
		}
		if err != nil {
			return err
		}
		separator := cmp.Or(c.Separator, map[string]byte{".tsv": '\t', ".tab": '\t'}[extension(path)], ',')
		if separator == text.Blanks {
			return errors.New("spaces cannot separate the cells that are written, since some may be empty")
		}
		var header []byte
		if c.Header != text.No {
			header = e.AppendHeader(nil, separator)
		}
		return writeElements(t, header, from, encoding{width: e.Size, encode: func(room, elements []byte) []byte {
			return e.AppendRows(room[:0], elements, separator)
		}})
	})
}
