package parfile

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

func elementsOf[T any](w *par.World, path string, layout layout1) (string, error) {
	a, err := ReadNPY[T](w, path, layout)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(a.Gather()), nil
}

func TestRecordsAndTrailingAxes(t *testing.T) {
	type pair struct {
		A    int8
		B    [2]float32 `parfile:"b b"`
		Left int16      `parfile:"-"`
	}
	type cases struct{ A, a uint8 }
	fortran := func(file string) string { return strings.Replace(file, "False", " True", 1) }
	const ab, twelve = "[('a', '|u1'), ('b b', '|i1', (2,))]", "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b"
	for _, c := range []struct {
		file string
		read reader
		want string
	}{
		{npyOf("[('b b', '>i2', (2,)), ('', '|V1'), ('name', '|S2'), ('a', '|b1')]", "(2,)", "\x00\x01\x01\x00?ab\x07\xff\xff\x00\x02?cd\x00"),
			elementsOf[pair], "[{1 [1 256] 0} {0 [-1 2] 0}]"},
		{npyOf("[('a', '|u1'), ('A', '|u1')]", "(1,)", "\x01\x02"), elementsOf[cases], fmt.Sprint([]cases{{A: 2, a: 1}})},
		{npyOf("'|u1'", "(2, 2, 3)", twelve), elementsOf[[2][3]int], "[[[0 1 2] [3 4 5]] [[6 7 8] [9 10 11]]]"},
		{fortran(npyOf("'|u1'", "(2, 2, 3)", twelve)), elementsOf[[2][3]int], "[[[0 4 8] [2 6 10]] [[1 5 9] [3 7 11]]]"},
		{fortran(npyOf(ab, "(2, 2)", twelve)), elementsOf[[2]pair], "[[{0 [1 2] 0} {6 [7 8] 0}] [{3 [4 5] 0} {9 [10 11] 0}]]"},
		{fortran(npyOf("'|u1'", "(0, 3)", "")), elementsOf[[3]int], "[]"},

		{npyOf(ab, "(3,)", "\x01\x00\x00\xc8\x00\x00\xff\x00\x00"), elementsOf[pair], `FILE: element (1,) is 200 in the field "a", which does not fit in int8`},
		{npyOf("[('A', '|i1'), ('a', '|i1')]", "(2,)", "\x00\xfe\xff\x00"), elementsOf[cases], `FILE: element (0,) is -2 in the field "a"`},
		{npyOf("'|u1'", "(2, 2)", "\x00\x00\x00\xff"), elementsOf[[2]int8], "FILE: element (1, 1) is 255, which does not fit in int8"},
		{npyOf(ab, "(2,)", "abcde"), elementsOf[pair], "FILE: the shape (2,) of 3-byte records takes 6 bytes, but the file ends after 5"},
		{npyOf("[('a', '|u1'), ('c', '|u1')]", "(0,)", ""), elementsOf[pair], `FILE: the records have no field "b b", only "a", "c"; the tag`},
		{npyOf("[('a', '|u1'), ('b b', '|u1')]", "(0,)", ""), elementsOf[pair], `FILE: the field "b b" has the shape (), but (2,) in the struct`},
		{npyOf("[('a', '<U3')]", "(0,)", ""), elementsOf[pair], `FILE: the field "a" does not hold bools`},
		{npyOf("[('a', '<c8')]", "(0,)", ""), elementsOf[struct{ A int }], `FILE: the numbers are complex in the field "a", and do not fit in int`},
		{npyOf("[('a', '|u1')]", "(0,)", ""), elementsOf[cases], `FILE: the field "a" would fill two`},
		{npyOf("'<f8'", "(0, 2)", ""), elementsOf[pair], "FILE: the elements are plain numbers"},
		{npyOf("'<f8'", "(0, 2)", ""), elementsOf[[3]int], "FILE: the array has the shape (0, 2), and ReadNPY of [3]int reads 2 dimensions that end in (3,)"},
		{npyOf("'<f8'", "(0,)", ""), elementsOf[struct{}], "FILE: the element type struct {} holds no numbers"},
	} {
		for _, contents := range []string{c.file, gzipped(c.file)} {
			expectOf(t, fileOf(t, "a", contents), []setting{settings[0], settings[1], settings[5]}, c.read, c.want)
		}
	}
}

func TestPaddingStaysOutOfFiles(t *testing.T) {
	type padded struct {
		A int8
		B uint16
		_ int8
		C bool
		D int16 `parfile:"-"`
	}
	write := func(w *par.World, path string, layout layout1) (string, error) {
		a := par.NewArray[[2]padded](layout(w, 9))
		s := memoryOf(arrayShare[[2]padded](a))
		s.fill(func(data []byte) {
			for k := range data {
				data[k] = []byte{7, 0xee, 3, 3, 0xee, 1, 0xee, 0xee}[k%8]
			}
		})
		return "written", WriteNPY(w, path, a)
	}
	want := fmt.Sprintf("{'descr': [('A', '|i1'), ('B', '%v'), ('C', '|b1')], 'fortran_order': False, 'shape': (9, 2), }", npy.Native('u', 2))
	for _, s := range settings {
		path := filepath.Join(t.TempDir(), "a.npy")
		expectOf(t, path, []setting{s}, write, "written")
		if header, data, _ := strings.Cut(contentsOf(t, path)[10:], "\n"); strings.TrimSpace(header) != want || data != strings.Repeat("\x07\x03\x03\x01", 18) {
			t.Errorf("%d ranks wrote %s %q", s.ranks, header, data)
		}
	}
}
