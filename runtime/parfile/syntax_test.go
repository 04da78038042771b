package parfile

import (
	"bufio"
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/parfile/internal/edgelist"
	"github.com/commopt/commopt/runtime/parfile/internal/market"
	"github.com/commopt/commopt/runtime/parfile/internal/table"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

// A syntax reads a header, and returns how to show a row.
type syntax func(text.Sample) (text.Dialect, text.Place, func(s *text.Scanner, ordinal int) (any, error), error)

var syntaxes = []syntax{
	func(sample text.Sample) (d text.Dialect, start text.Place, _ func(*text.Scanner, int) (any, error), _ error) {
		l, err := edgelist.New(sample, edgelist.Choice{})
		if err != nil {
			return d, start, nil, err
		}
		return l.Dialect, l.Start, func(s *text.Scanner, _ int) (any, error) {
			if l.Named {
				names, weight, err := l.ByName(s)
				return fmt.Sprintf("%q %v", names, weight), err
			}
			ids, weight, err := l.Numbered(s)
			return fmt.Sprint(ids, weight), err
		}, nil
	},
	func(sample text.Sample) (d text.Dialect, start text.Place, _ func(*text.Scanner, int) (any, error), _ error) {
		e, _ := table.ElementOf(reflect.TypeFor[flower]())
		r, err := table.NewReader(sample, text.Hints{}, e, nil)
		if err != nil {
			return d, start, nil, err
		}
		return r.Dialect, r.Start, func(s *text.Scanner, _ int) (any, error) {
			element := make([]byte, e.Size)
			return element, r.Row(s, element)
		}, nil
	},
	func(sample text.Sample) (text.Dialect, text.Place, func(*text.Scanner, int) (any, error), error) {
		m, start, err := market.ReadHeader(sample)
		parser := &market.Parser{Header: m}
		return market.Dialect, start, func(s *text.Scanner, ordinal int) (any, error) {
			e, err := parser.Entry(s, ordinal)
			if err == nil && (e.Row >= uint64(m.Rows) || e.Col >= uint64(m.Cols)) {
				panic(fmt.Sprintf("%+v lies outside %+v", e, m))
			}
			return e, err
		}, err
	},
}

func (read syntax) all(stream *bufio.Reader, file string) (rows []any, err error) {
	stream.Reset(strings.NewReader(file))
	sample, err := text.ReadSample(stream, text.Comment)
	if err != nil {
		return nil, err
	}
	d, start, parse, err := read(sample)
	s := &text.Scanner{Dialect: d}
	for s.Reset(sample.Body[start.Offset:], start.Before); err == nil && s.Scan(); {
		var row any
		row, err = parse(s, len(rows))
		rows = append(rows, row)
	}
	return rows, cmp.Or(err, s.Err)
}

var (
	lineEnd = regexp.MustCompile(`\r\n|\r|\n`)
	control = regexp.MustCompile(`[\x00-\x1f\x7f]`)
)

// FuzzSyntax needs no file and no ranks, so it gets much further than FuzzReaders.
// Errors have to be short and inert, entries in range, and dress without effect.
func FuzzSyntax(f *testing.F) {
	for _, c := range edgeLists {
		f.Add(c[0])
	}
	for _, c := range tables {
		f.Add(c.file)
	}
	for _, c := range matrices {
		f.Add(matrixFile(c.text))
	}
	stream := bufio.NewReaderSize(nil, text.Window)
	f.Fuzz(func(t *testing.T, file string) {
		dresses := map[string]string{"CRLF": lineEnd.ReplaceAllString(file, "\r\n")}
		if !strings.Contains(file, `"`) && len(lineEnd.FindAllString(file, -1)) < 100 {
			dresses["blank lines"] = "\n" + lineEnd.ReplaceAllString(file, "\n \n")
		}
		for _, read := range syntaxes {
			want, err := read.all(stream, file)
			if err != nil && (len(err.Error()) > 5000 || control.MatchString(err.Error())) {
				t.Errorf("the error is %q", err)
			}
			for name, dressed := range dresses {
				if got, fault := read.all(stream, dressed); (fault == nil) != (err == nil) || fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("with %s: %v, %v; without: %v, %v", name, got, fault, want, err)
				}
			}
		}
	})
}
