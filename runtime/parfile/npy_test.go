package parfile

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/par"
)

func npyOf(descr, shape, data string) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape)
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}

var vectors = []struct {
	file string
	read reader
	want string
}{
	{npyOf("'<i2'", "(3,)", "\x01\x00\xff\xff\x00\x01"), vector[int16], "[1 -1 256]"},
	{npyOf("'>i2'", "(3L,)", "\x01\x00\xff\xff\x00\x01"), vector[float64], "[256 -1 1]"},
	{npyOf("'>c8'", "(1,)", "\x3f\x80\x00\x00\xc0\x00\x00\x00"), vector[complex64], "[(1-2i)]"},
	{npyOf("'<f2'", "(4,)", "\x00\x3c\x00\xc1\x01\x00\x00\xfc"), vector[float32], "[1 -2.5 5.9604645e-08 -Inf]"},
	{npyOf("'|b1'", "(3,)", "\x00\x01\x02"), vector[bool], "[false true true]"},
	{npyOf("'<f8'", "(0,)", ""), vector[int], "[]"},

	{npyOf("'|i1'", "(9,)", "\x00\x00\x00\x00\xff\x00\xfe\x00\xfd"), vector[uint], "FILE: element (4,) is -1, which does not fit in uint"},
	{npyOf("'<u8'", "(1,)", strings.Repeat("\xff", 8)), vector[int64], "FILE: element (0,) is 18446744073709551615, which"},
	{npyOf("'<c8'", "(0,)", ""), vector[float64], "FILE: the numbers are complex"},
	{npyOf("'|u1'", "(1, 1)", "a"), vector[uint8], "FILE: the array has 2 dimensions, and ReadNPY reads 1"},
	{npyOf("'|u1'", "(1, 1, 1, 1)", "a"), vector[uint8], "FILE: the array has 4 dimensions"},
	{npyOf("'|u1'", "()", "a"), vector[uint8], "FILE: the array has 0 dimensions"},
	{npyOf("'<u2'", "(3,)", "abcde"), vector[int], "FILE: the shape (3,) of <u2 takes 6 bytes, but the file ends after 5"},
	{npyOf("'<u2'", "(3,)", "abcdefg"), vector[int], "FILE: the shape (3,) of <u2 takes 6 bytes, but more follow"},
	{npyOf("'|i1'", "(99,)", "\xff"+strings.Repeat("a", 50)), vector[uint], "FILE: the shape (99,) of |i1 takes 99 bytes, but the file ends after 51"},
	{npyOf("'<f8'", "(1000000000000,)", ""), vector[int], "FILE: the shape (1000000000000,) of <f8 takes 8000000000000 bytes"},
	{npyOf("'<f8'", "(4294967296, 4294967296)", ""), vector[int], `FILE: the shape "(4294967296, 4294967296)" is too large`},
	{npyOf("'<f8'", "(-1,)", ""), vector[int], `FILE: the shape "(-1,)" is not a tuple of lengths`},
	{npyOf("'|O'", "(1,)", ""), vector[int], `FILE: the element type "|O" is not`},
	{npyOf("[('x', '<f8')]", "(1,)", ""), vector[int], "FILE: the elements are records"},
	{npyOf("'<f8', 'descr': '<i8'", "(0,)", ""), vector[int], "FILE: the header"},
	{npyOf("'<f8'", "(0,)", "")[:30], vector[int], "FILE: the file ends within its header"},
	{"\x93NUMPY\x02\x00\xff\xff\xff\xff", vector[int], "FILE: the header claims 4294967295 bytes"},
	{"\x93NUMPY\x04\x00", vector[int], "FILE: the format's version is 4.0"},
	{"1 2 3\n", vector[int], "FILE: this is not a .npy file"},
}

func TestVectors(t *testing.T) {
	for _, c := range vectors {
		expect(t, c.file, c.read, c.want)
	}
}

func cube[T any](w *par.World, path string, _ layout1) (string, error) {
	a, err := ReadNPY3[T](w, path, par.Block3)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(a.Gather()), nil
}

func TestFortranOrder(t *testing.T) {
	var data, want [3 * 4 * 5]uint8
	for flat := range want {
		i, j, k := flat/20, flat/5%4, flat%5
		want[flat], data[i+3*j+12*k] = uint8(flat), uint8(flat)
	}
	fortran := func() string {
		return strings.Replace(npyOf("'|u1'", "(3, 4, 5)", string(data[:])), "False", " True", 1)
	}
	expect(t, fortran(), cube[int], fmt.Sprint(want))
	data[2+3*1+12*3] = 200
	expect(t, fortran(), cube[int8], "FILE: element (2, 1, 3) is 200")
}

func contentsOf(t *testing.T, path string) string {
	b, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func TestWriteAndReadBack(t *testing.T) {
	writeAll := func(w *par.World, path string, layout layout1) (string, error) {
		a, c := par.NewArray[int16](layout(w, 41)), par.NewArray3[float32](par.Block3(w, 3, 4, 5))
		par.For(a.Domain(), func(i int) { a.Set(i, int16(i*i)) })
		par.For3(c.Domain(), func(i, j, k int) { c.Set(i, j, k, float32(100*i+10*j+k)) })
		if err := WriteNPY3(w, path, c); err != nil {
			return "", err
		}
		if got, err := cube[float32](w, path, nil); got != fmt.Sprint(c.Gather()) {
			return got, err
		}
		return "written", WriteNPY(w, path, a)
	}
	want := "\x93NUMPY\x01\x00\x76\x00" + fmt.Sprintf("%-117s\n", "{'descr': '<i2', 'fortran_order': False, 'shape': (41,), }")
	for i := range 41 {
		want += string([]byte{byte(i * i), byte(i * i >> 8)})
	}
	for _, s := range settings {
		s.chunk = max(s.chunk, 24) // each piece of a gzipped file has a compressor
		folder := t.TempDir()
		expectOf(t, filepath.Join(folder, "a.npy"), []setting{s}, writeAll, "written")
		expectOf(t, filepath.Join(folder, "a.npy.gz"), []setting{s}, writeAll, "written")
		z, err := gzip.NewReader(strings.NewReader(contentsOf(t, filepath.Join(folder, "a.npy.gz"))))
		if err != nil {
			t.Fatal(err)
		}
		unpacked, err := io.ReadAll(z)
		if got := contentsOf(t, filepath.Join(folder, "a.npy")); got != want || string(unpacked) != want || err != nil {
			t.Errorf("%d ranks wrote\n%q and, gzipped,\n%q (%v); want\n%q", s.ranks, got, unpacked, err, want)
		}
		if files, _ := os.ReadDir(folder); len(files) != 2 {
			t.Errorf("the folder has %v", files)
		}
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	for want, fail := range map[string]func() error{
		"no room": func() error { return fmt.Errorf("no room") },
		"crash":   func() error { panic("crash") },
	} {
		path := fileOf(t, "a.npy", "the old")
		err := par.Run(3, func(w *par.World) error {
			return asTeam(w, "WriteNPY", path, func(t *team) error {
				return sharedfile.Write(t.comm, t.agree, path, func(file *sharedfile.File) error {
					if _, err := file.WriteAt([]byte("new"), int64(3*t.rank)); err != nil || t.rank != 1 {
						return err
					}
					return fail()
				})
			})
		})
		files, _ := os.ReadDir(filepath.Dir(path))
		if err == nil || !strings.Contains(err.Error(), want) || len(files) != 1 || contentsOf(t, path) != "the old" {
			t.Errorf("got %v, the files %v and %q", err, files, contentsOf(t, path))
		}
	}
}

func writeZeros(w *par.World, path string, layout layout1) (string, error) {
	return "written", WriteNPY(w, path, par.NewArray[bool](layout(w, 2)))
}

func TestUnusablePaths(t *testing.T) {
	expectOf(t, t.TempDir(), settings, writeZeros, "FILE: it is not a regular file")
	expectOf(t, filepath.Join(t.TempDir(), "absent", "a.npy"), settings, writeZeros, "FILE: its folder does not exist")
	expectOf(t, t.TempDir(), settings, vector[int], "FILE: this is a folder")
	err := par.Run(2, func(w *par.World) error {
		_, err := writeZeros(w, "", par.Block)
		return err
	})
	if err == nil || !strings.HasSuffix(err.Error(), "WriteNPY: the path is empty") {
		t.Error(err)
	}
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	path, link := fileOf(t, "a.npy", "the old"), filepath.Join(t.TempDir(), "link")
	if os.Chmod(path, 0o640) != nil || os.Symlink(path, link) != nil {
		t.Fatal("cannot prepare the files")
	}
	expectOf(t, link, settings, writeZeros, "written")
	expectOf(t, path, settings, vector[bool], "[false false]")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o640 {
		t.Errorf("got %v, %v; want the mode 0640", info, err)
	}
}
