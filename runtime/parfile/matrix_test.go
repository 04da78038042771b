package parfile

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// matrixFile writes a file whose lines are separated by |.
func matrixFile(text string) string {
	return "%%MatrixMarket matrix " + strings.ReplaceAll(text, "|", "\n") + "\n"
}

var matrices = []struct {
	text string
	read reader
	want string
}{
	{"coordinate real general|2 3 4|2 3 -.27|1 2 1.5D+03|2 1 0|1 2 +4", matrix[float64], "2x3 [{1 1500} {1 4}] [{0 0} {2 -0.27}]"},
	{"coordinate\u00a0real\fgeneral|1 1 1|1 1 2", matrix[float64], "1x1 [{0 2}]"},
	{"coordinate real general|0 0 0", matrix[float64], "0x0"},
	{"coordinate double general|1 2 2|1 1 -Inf|1.0 2e0 nan", matrix[float32], "1x2 [{0 -Inf} {1 NaN}]"},
	{"coordinate integer general|1 1 1|1 1 -9007199254740993", matrix[int64], "1x1 [{0 -9007199254740993}]"},
	{"coordinate pattern symmetric|3 3 3|2 1|2 3|3 3", matrix[int8], "3x3 [{1 1}] [{0 1} {2 1}] [{1 1} {2 1}]"},
	{"coordinate real skew-symmetric|2 2 1|2 1 3", matrix[float64], "2x2 [{1 -3}] [{0 3}]"},
	{"coordinate complex Hermitian|2 2 2|1 1 5 0|2 1 1 2", matrix[complex64], "2x2 [{0 (5+0i)} {1 (1-2i)}] [{0 (1+2i)}]"},
	{"coordinate complex symmetric|2 2 1|2 1 1 2", matrix[complex128], "2x2 [{1 (1+2i)}] [{0 (1+2i)}]"},
	{"array real general|2 3|1|2|0|4|5|6", matrix[float64], "2x3 [{0 1} {2 5}] [{0 2} {1 4} {2 6}]"},
	{"array integer symmetric|3 3|1|2|3|4|5|6", matrix[int], "3x3 [{0 1} {1 2} {2 3}] [{0 2} {1 4} {2 5}] [{0 3} {1 5} {2 6}]"},
	{"array real skew-symmetric|3 3|1|2|3", matrix[float64], "3x3 [{1 -1} {2 -2}] [{0 1} {2 -3}] [{0 2} {1 3}]"},
	{"array complex hermitian|2 2|1 0|2 3|4 0", matrix[complex128], "2x2 [{0 (1+0i)} {1 (2-3i)}] [{0 (2+3i)} {1 (4+0i)}]"},
	{"coordinate complex symmetric|3 3 1|2 1 3 4", graph, "[1 2 3] 1>2:5 2>1:5"},

	{"coordinate real", matrix[float64], "FILE: line 1: the banner needs"},
	{"sparse real general", matrix[float64], `FILE: line 1: the format is "sparse"`},
	{"coordinate quaternion general", matrix[float64], `FILE: line 1: the field is "quaternion"`},
	{"coordinate real lower", matrix[float64], `FILE: line 1: the symmetry is "lower"`},
	{"array pattern general|1 1", matrix[float64], "FILE: line 1: a pattern has no values"},
	{"coordinate complex general|1 1 0", matrix[float64], "FILE: line 1: the numbers are complex, and do not fit in float64"},
	{"coordinate real general|% only", matrix[float64], "FILE: line 3: the file ends before"},
	{"coordinate real general|2 2", matrix[float64], "FILE: line 2: want the numbers of rows, columns and entries"},
	{"coordinate real general|2 -2 1", matrix[float64], `FILE: line 2: "-2" is not a size`},
	{"coordinate real symmetric|2 3 0", matrix[float64], "FILE: line 2: a matrix with a symmetry has to be square"},
	{"coordinate real general|2 3 0", graph, "FILE: line 2: a graph needs a square matrix"},
	{"coordinate real general|2000000000 2000000000 1|1 1 1", matrix[float64], "FILE: line 2: 2000000000 by 2000000000 is too large"},
	{"coordinate real general|9 9 1000000000000|1 1 1", matrix[float64], "FILE: line 2: 1000000000000 entries cannot fit"},
	{"array real general|4294967296 4294967296|1", matrix[float64], "FILE: line 2: the size"},
	{"coordinate real general|2 2 3|1 1 1||2 2 1", matrix[float64], "FILE: line 5: the file ends after 2 of the 3 entries that line 2"},
	{"coordinate real general|2 2 1|1 1 1|% c|2 2 1|x", matrix[float64], "FILE: line 5: there are more entries than the 1"},
	{"coordinate real general|2 2 3|1 1 1|0 1 1|1 9 1", matrix[float64], "FILE: line 4: row 0 is out of range"},
	{"coordinate real general|2 2 1|1 3 1", matrix[float64], "FILE: line 3: column 3 is out of range"},
	{"coordinate real general|2 2 1|1 1", matrix[float64], "FILE: line 3: want a row, a column and one value"},
	{"coordinate pattern general|2 2 1|1 1 1", matrix[float64], "FILE: line 3: want a row and a column"},
	{"coordinate real general|2 2 1|1 1 1.5x", matrix[float64], `FILE: line 3: "1.5x" is not a number`},
	{"coordinate real general|2 2 1|1 1 1,500", matrix[float64], `FILE: line 3: "1,500" is ambiguous`},
	{"coordinate real general|2 2 1|1 1 1e999", matrix[float64], `FILE: line 3: "1e999" is too large`},
	{"coordinate real general|2 2 1|1 1 1e39", matrix[float32], "FILE: line 3: 1e+39 does not fit in float32"},
	{"coordinate real general|2 2 1|1 1 0.5", matrix[int], "FILE: line 3: 0.5 does not fit in int"},
	{"coordinate integer general|2 2 1|1 1 0.5", matrix[float64], `FILE: line 3: "0.5" is not an integer`},
	{"coordinate integer skew-symmetric|2 2 1|2 1 -128", matrix[int8], "FILE: line 3: 128 does not fit in int8"},
	{"coordinate real skew-symmetric|2 2 1|1 1 2", matrix[float64], "FILE: line 3: a skew-symmetric matrix has zeros"},
	{"array complex hermitian|2 2|1 0|2 3|4 1", matrix[complex128], "FILE: line 5: a Hermitian matrix has real numbers"},
	{"coordinate real symmetric|4 4 4|2 1 1|4 3 1|3 4 1|1 2 1", matrix[float64], "FILE: line 5: this entry mirrors that of line 4"},
}

func TestMatrices(t *testing.T) {
	for _, c := range matrices {
		expect(t, matrixFile(c.text), c.read, c.want)
	}
}

func TestMatricesAsPeopleSaveThem(t *testing.T) {
	clean := matrixFile("coordinate real symmetric|% a comment|2 2 2|1 1 0.5|2 1 -2")
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ToUpper(clean),
		strings.ReplaceAll(clean, " ", "\t"),
		"\n" + strings.ReplaceAll(clean, "\n", "  \n\n  "),
		strings.TrimSpace(clean),
		clean[1:] + "\x1a",
		strings.ReplaceAll(clean, "0.5", "0,5 % a half"),
		utf16Of(clean, false),
		utf16Of(clean, true),
	} {
		expect(t, text, matrix[float64], "2x2 [{0 0.5} {1 -2}] [{0 -2}]")
	}
}

func utf16Of(text string, big bool) string {
	var b []byte
	for _, r := range "\ufeff" + text {
		if big {
			r = r>>8 | r<<8
		}
		b = append(b, byte(r), byte(r>>8))
	}
	return string(b)
}

func TestAMatrixNeedsItsBanner(t *testing.T) {
	const text, want = "2 2 1\n1 2 1\n", "FILE: line 1: want a banner"
	expect(t, text, matrix[float64], want)
	expectOf(t, fileOf(t, "A.MTX", text), settings, graph, want)
}

func TestEveryRankKnowsTheCause(t *testing.T) {
	for path, want := range map[string]error{
		filepath.Join(t.TempDir(), "absent"):                        fs.ErrNotExist,
		fileOf(t, "z", matrixFile("array complex general|1 1|1 1")): ErrComplex,
	} {
		err := par.Run(3, func(w *par.World) error {
			_, err := ReadMatrix[float64](w, path, par.Block)
			if !errors.Is(err, want) {
				t.Errorf("rank %d: got %v, want %v", w.Rank(), err, want)
			}
			return err
		})
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("the job's error is %q; want it to start with the file, and name no rank", err)
		}
	}
}

func TestMisuse(t *testing.T) {
	paths := []string{fileOf(t, "a", "1 2"), fileOf(t, "b", "1 2")}
	for want, body := range map[string]func(*par.World) error{
		"the ranks disagree": func(w *par.World) error {
			_, err := ReadGraph(w, paths[w.Rank()], par.Block)
			return err
		},
		"ReadGraph is collective": func(w *par.World) error {
			par.For(par.Block(w, 1), func(int) { _, _ = ReadGraph(w, paths[0], par.Block) })
			return nil
		},
		"the file has the lengths [2], but the layout has [1]": func(w *par.World) error {
			_, err := ReadGraph(w, paths[0], func(w *par.World, n int) par.Domain { return par.Block(w, n-1) })
			return err
		},
	} {
		if err := par.Run(2, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
