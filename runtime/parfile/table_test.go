package parfile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

type name [12]byte

func (n name) String() string { return string(bytes.TrimRight(n[:], "\x00")) }

type flower struct {
	Length float64 `parfile:"sepal length"`
	Petals int8
	Kind   name
}

type point struct{ X, Y float64 }

func rowsOf[T any](options ...Option) reader {
	return func(w *par.World, path string, layout layout1) (string, error) {
		a, err := ReadTable[T](w, path, layout, options...)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(a.Gather()), nil
	}
}

func numericColumns(w *par.World, path string, _ layout1) (string, error) {
	columns, err := NumericColumns(w, path)
	return fmt.Sprint(columns), err
}

const (
	flowers = "[{5.1 3 setosa} {NaN -4 a, b}]"
	points  = "[{1 2.5} {-3 4}]"
)

var tables = []struct {
	file string
	read reader
	want string
}{
	{"Sepal.Length,petals,kind\n5.1,3,setosa\nNA,-4,\"a, b\"\n", rowsOf[flower](), flowers},
	{"\ufeffIris, 1936\r\n;;;\r\nkind;note;PETALS;sepal_length\r\nsetosa;\"x;\r\ny\";3.0;5,1\r\n;;;\r\na, b;;-4;\r\n", rowsOf[flower](), flowers},
	{utf16Of("sepal length\tpetals\tkind\n5.1\t3\tsetosa\n\t-4\ta, b\n", false), rowsOf[flower](), flowers},
	{"\"sepal length\" \"petals\" \"kind\"\n\"1\" 5.1 3 \"setosa\"\n\"2\" NA -4 \"a, b\"\n", rowsOf[flower](), flowers},
	{"kind,petals,sepal length\n#f00,1,2\n# a remark\n5 # 6,3,4\n'=1+1,0,0\n'tis,0,0\n", rowsOf[flower](), "[{2 1 #f00} {4 3 5 # 6} {0 0 =1+1} {0 0 'tis}]"},
	{"y|x\n2.5|1\n#9|9\n4|-3", rowsOf[point](), points},
	{"# y x\n2.5 1 # a remark\n4   -3\n", rowsOf[point](), points},
	{"1.0e+00 2.5\n-3 4\n", rowsOf[point](), points},
	{"x,y\n", rowsOf[point](), "[]"},
	{"x\ty\na\t1\t2.5\nb\t-3\t4\n", rowsOf[point](), points},
	{"land,2019,2020\nPeru,2.5,1\nChad,4,-3\n", rowsOf[point](WithColumns("2020", "2019")), points},
	{"9 2.5 1\n9 4 -3\n", rowsOf[point](WithColumns("3", "2")), points},
	{"a,b\n1,9\n", rowsOf[point](WithColumns("a")), "[{1 0}]"},
	{"0,1\n1.5,2.5\n", rowsOf[point](WithHeader(true), WithColumns("1", "0")), "[{2.5 1.5}]"},
	{",id,a,kind,b\n0,7,1,x,2.5\n1,8,-3,y,4\n", rowsOf[[2]float32](), "[[1 2.5] [-3 4]]"},
	{",id,a,kind,b\n0,7,1,x,2.5\n1,8,-3,y,4\n", numericColumns, "[a b]"},
	{"1,x,2.5\n", numericColumns, "[1 3]"},
	{"mass\n0,5\n1,125\n", rowsOf[struct{ Mass float64 }](), "[{0.5} {1.125}]"},
	{"ok,pos_0,pos_1\nTRUE,1,18446744073709551615\nno,2,0\n1,3,0\n", rowsOf[struct {
		Pos [2]uint64
		OK  bool
	}](), "[{[1 18446744073709551615] true} {[2 0] false} {[3 0] true}]"},
	{"name\n1\n2\n\"#a\"\n\"\"\"\"\n", rowsOf[struct{ Name name }](), `[{1} {2} {#a} {"}]`},
	{"n,x,y\n1,1,2.5\n\"#2\",-3,4\n", rowsOf[point](), points},
	{"| x | y |\n|---|---|\n| 1 | 2.5 |\n| -3 | 4 |\n", rowsOf[point](), points},

	{"n,x,y\n#ff0000,1,2\n#00ff00,3,4\n000000,5,6\n", rowsOf[point](), `FILE: line 2: "#ff0000,1,2" may be a comment or a row`},
	{"land,2019,2020\nPeru,1,2\n", rowsOf[[2]float64](), "FILE: line 1: no line is plainly the header"},
	{"x,z\n1,2\n", rowsOf[point](), `FILE: line 1: no column is named "Y"; the columns are "x", "z"; choose them by name or number, as in parfile.WithColumns("x", ...)`},
	{"name,value\nx,1\nz,2\n", rowsOf[point](), `FILE: line 1: no column is named "X"; the columns are "name", "value"`},
	{"x,2020\n1,2\n", rowsOf[point](), `FILE: line 1: no column is named "Y"`},
	{"a,b\n1,2\n", rowsOf[point](), `FILE: line 1: no column is named "X"`},
	{"x,y,y\n1,2,3\n", rowsOf[point](), `FILE: line 1: several columns are named "Y"`},
	{"1,2,3\n", rowsOf[point](), "FILE: line 1: it is not clear which 2 of the columns an element takes"},
	{"a,b,c\n1,2,3\n", rowsOf[[2]int](), "FILE: line 1: it is not clear which 2"},
	{"0,1\n1.5,2.5\n", rowsOf[point](), "FILE: line 1: no line is plainly the header"},
	{"foo,bar\nann,bob\n", rowsOf[struct{ A, B name }](), "FILE: line 1: no line is plainly the header"},
	{"x,y\n1,2,3\n2,3,4\n", rowsOf[point](), "FILE: line 2: there are 3 columns, but line 1 names 2"},
	{"1,2\nx,y\n3,4\n", rowsOf[point](), `FILE: line 1: "1,2" may be a title or a row`},
	{"x,y,z\n1,2,3\n4,5\n6,7,8\n", rowsOf[point](), `FILE: line 3: "4,5" has 2 columns, but line 1 has 3`},
	{"x,note,y\n1,\"a\nb\",2\n3,c,4 m\n", rowsOf[point](), `FILE: line 4: column 3, "y": "4 m" is not a number`},
	{"n,x,y\n1,1,2\n2,3,4\nTotal,4,6\n", rowsOf[point](), "FILE: line 4: this looks like a row of totals"},
	{"n,x,y\na,1,2\nb,3,4\nTotal,4,6\n\n", rowsOf[point](), "FILE: line 4: this looks like a row of totals"},
	{"X,x,y\n1,1,2.5\n2,-3,4\n", rowsOf[point](), points},
	{"n,x,y\nsum,1,2.5\nmean,-3,4\n", rowsOf[point](), points},
	{"x,y\n1,\"1,500\"\n", rowsOf[point](), `FILE: line 2: "1,500" is ambiguous`},
	{"sepal length,petals,kind\n1,NA,a\n", rowsOf[flower](), `FILE: line 2: column 2, "petals": the value is missing`},
	{"sepal length,petals,kind\n1,128,a\n", rowsOf[flower](), `FILE: line 2: column 2, "petals": "128" does not fit in int8`},
	{"sepal length,petals,kind\n1,2.5,a\n", rowsOf[flower](), `FILE: line 2: column 2, "petals": "2.5" is not an integer`},
	{"sepal length,petals,kind\n1,2,Iris versicolor\n", rowsOf[flower](), `FILE: line 2: column 3, "kind": "Iris versicolor" has 15 bytes, and Kind has room for 12`},
	{"1e39\n", rowsOf[float32](), `FILE: line 1: column 1: "1e39" is too large for a float32`},
	{"x,y\n1,2\n", rowsOf[point](WithColumns("x", "y", "x")), "FILE: parfile.WithColumns names 3 columns, but an element has room for 2"},
	{"x\n1\n", rowsOf[struct{ X string }](), "FILE: the element type"},
}

func TestTables(t *testing.T) {
	for k, c := range tables {
		expectInTurn(t, k, c.file, c.read, c.want)
	}
}

type everything struct {
	Text  name `parfile:"=text"`
	Wide  float64
	Short float32
	Pos   [2]int16
	Big   uint64
	Wave  complex64
	OK    bool
}

// randomRows has text that a reader might take for quotes, comments, separators or formulas.
func randomRows(n int) []everything {
	rng, rows := rand.New(rand.NewPCG(3, 4)), make([]everything, n)
	for k := range rows {
		r := &rows[k]
		*r = everything{Wide: math.Float64frombits(rng.Uint64() >> 2), Short: rng.Float32(), Pos: [2]int16{int16(rng.Int()), -1}, Big: rng.Uint64(), Wave: complex(1, float32(k)), OK: k%3 == 0}
		for i := range rng.IntN(len(r.Text) + 1) {
			const letters = "a1\"\"\n\n,;\t #%'=+-@"
			r.Text[i] = letters[rng.IntN(len(letters))]
		}
	}
	rows[0].Wide, rows[1].Wide, rows[2].Wide, rows[2].Short = math.Inf(1), math.Inf(-1), 1.125, 7.038531e-26
	return rows
}

func asTable[T any](rows []T, options ...Option) reader {
	return func(w *par.World, path string, layout layout1) (string, error) {
		a := par.NewArray[T](layout(w, len(rows)))
		par.For(a.Domain(), func(i int) { a.Set(i, rows[i]) })
		if err := WriteTable(w, path, a, options...); err != nil {
			return "", err
		}
		written, err := os.ReadFile(path)
		return string(written), err
	}
}

func TestTablesComeBackAsWritten(t *testing.T) {
	rows := randomRows(150)
	for _, file := range []string{"a.csv", "a.tsv.gz"} {
		path := filepath.Join(t.TempDir(), file)
		one, three := setting{1, 999, par.Block}.outcome(t, path, asTable(rows)), setting{3, 999, scattered}.outcome(t, path, asTable(rows))
		if one != three {
			t.Errorf("%s depends on the ranks", file)
		}
		expectOf(t, path, []setting{{1, 1 << 16, par.Block}, {4, 30, inThrees}, {2, 500, scattered}}, rowsOf[everything](), fmt.Sprint(rows))
		if file != "a.csv" {
			continue
		}
		records, err := csv.NewReader(strings.NewReader(one)).ReadAll()
		if want := []string{"'=text", "Wide", "Short", "Pos.0", "Pos.1", "Big", "Wave.re", "Wave.im", "OK"}; err != nil || len(records) != 151 || !slices.Equal(records[0], want) {
			t.Fatalf("encoding/csv finds %d records, and %v, in %.200q", len(records), err, one)
		}
		for _, record := range records {
			if cell := strings.TrimLeft(record[0], " \n"); strings.IndexAny(cell, "=+-@\t") == 0 {
				t.Errorf("a spreadsheet would take %q for a formula", record[0])
			}
		}
	}
}

func TestWrittenTables(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	expectOf(t, path, settings[:2], asTable([]point{{1e-7, math.NaN()}, {1e6, math.Copysign(0, -1)}}), "X,Y\n1e-07,NaN\n1000000.0,-0.0\n")
	expectOf(t, path, settings[:2], asTable([]point{{1, 2}}, WithColumns("x; m"), WithSeparator(';')), "\"x; m\"\n1.0\n")
	expectOf(t, path, settings[:2], asTable([][2]name{{}, {{'a'}}}), "value.0,value.1\n\"\",\na,\n")
	expectOf(t, path, settings[:2], rowsOf[[2]name](), "[[ ] [a ]]")
}
