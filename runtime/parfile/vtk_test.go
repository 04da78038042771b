package parfile

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// A sample has a field of every sort, with padding between them.
type sample struct {
	Odd    bool
	Number int32
	hidden uint8
	Flow   struct {
		Plane [2]float32
		Space [3]float64
	}
	Wave   complex64 `parfile:"a<b> & \"é\""`
	Stress [2][2]int16
	Left   float64 `parfile:"-"`
}

// sampleOf is also in testdata/viewer.py.
func sampleOf(n int) (s sample) {
	x := float64(n)
	s.Odd, s.Number, s.hidden, s.Wave, s.Left = n%2 == 1, int32(n), uint8(n%7), complex(float32(x), -1), 1
	s.Flow.Plane, s.Flow.Space = [2]float32{float32(x), 0.5}, [3]float64{x, 2 * x, 3 * x}
	s.Stress = [2][2]int16{{1, 2}, {3, int16(n)}}
	return s
}

func arrayFrom[T any](d par.Domain, element func(i int) T) *par.Array[T] {
	a := par.NewArray[T](d)
	par.For(d, func(i int) { a.Set(i, element(i)) })
	return a
}

func listsFrom(d par.Domain, rows ...[]int32) *par.Lists[int32] {
	l := par.NewLists[int32](d)
	par.For(d, func(i int) { l.SetRow(i, rows[i%len(rows)]) })
	return l
}

// corners has the unit cube's, in VTK's order for a hexahedron.
func corners(w *par.World, layout layout1) Part {
	type node struct {
		ID   int8
		X, Y float32
		Z    int16
	}
	return Points(arrayFrom(layout(w, 8), func(i int) node { return node{9, float32((i + 1) / 2 % 2), float32(i / 2 % 2), int16(i / 4)} }), "X", "Y", "Z")
}

// vtkFiles has a writer for each file that testdata/viewer.py checks.
var vtkFiles = map[string]func(w *par.World, path string, layout layout1) error{
	"line.vti": func(w *par.World, path string, layout layout1) error {
		return WriteVTI(w, path, Grid{}, PointData("", arrayFrom(layout(w, 11), sampleOf)))
	},
	"plane.vti": func(w *par.World, path string, layout layout1) error {
		cells := par.NewArray2[sample](par.Product(par.Cyclic(w, 5), inThrees(w, 4)))
		points := par.NewArray2[float32](par.Block2(w, 6, 5))
		par.For2(cells.Domain(), func(i, j int) { cells.Set(i, j, sampleOf(i+10*j)) })
		par.For2(points.Domain(), func(i, j int) { points.Set(i, j, float32(i+10*j)) })
		return WriteVTI(w, path, Grid{[3]float64{1, -2, 3}, [3]float64{0.5, 0.25}}, CellData("s", cells), PointData("code", points))
	},
	"box.vti": func(w *par.World, path string, _ layout1) error {
		a := par.NewArray3[uint16](par.Block3(w, 3, 4, 5))
		par.For3(a.Domain(), func(i, j, k int) { a.Set(i, j, k, uint16(i+10*j+100*k)) })
		return WriteVTI(w, path, Grid{Spacing: [3]float64{1, 2, 4}}, PointData("code", a))
	},
	"cloud.vtu": func(w *par.World, path string, layout layout1) error {
		a := arrayFrom(layout(w, 13), sampleOf)
		return WriteVTU(w, path, PointData("", a), Points(a, "Flow.Plane"))
	},
	"empty.vtu": func(w *par.World, path string, layout layout1) error {
		a := par.NewArray[[3]float64](layout(w, 0))
		return WriteVTU(w, path, Points(a), PointData("v", a))
	},
	"triangles.vtu": func(w *par.World, path string, layout layout1) error {
		cells := arrayFrom(layout(w, 9), func(i int) [3]uint8 { return [3]uint8{0, uint8(1 + i%2), uint8(2 + i%2)} })
		return WriteVTU(w, path, corners(w, layout), Cells(Polygons, cells), CellData("", arrayFrom(par.Cyclic(w, 9), sampleOf)))
	},
	"curves.vtu": func(w *par.World, path string, layout layout1) error {
		return WriteVTU(w, path, corners(w, layout), CellLists(Curves, listsFrom(layout(w, 4), []int32{0, 1}, []int32{0, 1, 2, 6})))
	},
	"polygons.vtu": func(w *par.World, path string, layout layout1) error {
		return WriteVTU(w, path, corners(w, layout), CellLists(Polygons, listsFrom(layout(w, 7), []int32{0, 1, 2}, []int32{4, 5, 6, 7}, []int32{0, 1, 2, 3, 3})))
	},
	"solids.vtu": func(w *par.World, path string, layout layout1) error {
		cells := listsFrom(layout(w, 23), []int32{0, 1, 3, 4}, []int32{0, 1, 2, 3, 4}, []int32{0, 3, 1, 4, 7, 5}, []int32{0, 1, 2, 3, 4, 5, 6, 7})
		return WriteVTU(w, path, corners(w, layout), CellLists(Solids, cells), CellData("", arrayFrom(layout(w, 23), sampleOf)))
	},
}

func writing(write func(*par.World, string, layout1) error) reader {
	return func(w *par.World, path string, layout layout1) (string, error) {
		return "written", write(w, path, layout)
	}
}

func TestVTKBytesDoNotDependOnRanks(t *testing.T) {
	for name, write := range vtkFiles {
		path, first := filepath.Join(t.TempDir(), name), ""
		for k, s := range settings {
			s.chunk *= 4
			expectOf(t, path, []setting{s}, writing(write), "written")
			if got := contentsOf(t, path); k == 0 {
				first = got
			} else if got != first {
				t.Errorf("%s: setting %d wrote\n%q\nand one rank\n%q", name, k, got, first)
			}
		}
	}
}

func TestAgainstVTK(t *testing.T) {
	viewer := pythonWith(t, "viewer.py", "numpy", "vtkmodules.vtkIOXML")
	folder := t.TempDir()
	for name, write := range vtkFiles {
		expectOf(t, filepath.Join(folder, name), settings[3:4], writing(write), "written")
	}
	odd := filepath.Join(folder, `a&b 'é'.vtu`)
	expectOf(t, filepath.Join(folder, "series.pvd"), settings[3:4], writing(func(w *par.World, path string, layout layout1) error {
		return errors.Join(vtkFiles["cloud.vtu"](w, odd, layout), AppendPVD(w, path, 1e-7, filepath.Join(folder, "box.vti")), AppendPVD(w, path, 0.1, odd))
	}), "written")
	viewer(folder)
}

func TestVTKRefusals(t *testing.T) {
	type parts = func(w *par.World, layout layout1) []Part
	numbers := func(w *par.World, n int) *par.Array[float64] { return par.NewArray[float64](par.Block(w, n)) }
	solids := func(rows ...[]int32) parts {
		return func(w *par.World, layout layout1) []Part {
			return []Part{corners(w, layout), CellLists(Solids, listsFrom(layout(w, 40), rows...))}
		}
	}
	beside := func(part func(w *par.World) Part) parts {
		return func(w *par.World, layout layout1) []Part { return []Part{corners(w, layout), part(w)} }
	}
	only := func(part func(w *par.World) Part) parts {
		return func(w *par.World, _ layout1) []Part { return []Part{part(w)} }
	}
	good := []int32{0, 1, 2, 3}
	for _, c := range []struct {
		name  string
		parts parts
		want  string
	}{
		{"a.vtu", solids(good, good, good, []int32{0, 1, 8, 2}, []int32{9}), "cell 3 refers to point 8, but there are 8 points"},
		{"a.vtu", solids(good, []int32{0, 1, -1, 2}), "cell 1 refers to point -1"},
		{"a.vtu", solids(good, good, nil), "cell 2 has 0 points, and a solid has 4, 5, 6 or 8"},
		{"a.vtu", beside(func(w *par.World) Part {
			return Cells(Curves, arrayFrom(par.Block(w, 2), func(i int) [2]uint64 { return [2]uint64{0, uint64(i) << 63} }))
		}), "cell 1 refers to point"},
		{"a.vtu", beside(func(w *par.World) Part { return Cells(Curves, numbers(w, 2)) }), "Cells of float64: a float64 cannot say"},
		{"a.vtu", beside(func(w *par.World) Part { return Cells(0, numbers(w, 2)) }), "Cells of float64: the kind 0 is not"},
		{"a.vtu", beside(func(w *par.World) Part { return PointData("t", numbers(w, 7)) }), `PointData "t" has the shape [7], and the mesh has 8 points`},
		{"a.vtu", beside(func(w *par.World) Part { return PointData("", numbers(w, 8)) }), "PointData of float64 needs a name"},
		{"a.vtu", beside(func(w *par.World) Part { return PointData("a\x00", numbers(w, 8)) }), `the name "a\x00" has a control character`},
		{"a.vtu", beside(func(*par.World) Part { return Part{} }), "a Part is the zero value"},
		{"a.vtu", only(func(w *par.World) Part { return PointData("t", numbers(w, 8)) }), "a mesh takes Points once"},
		{"a.vtu", only(func(w *par.World) Part { return Points(par.NewArray[sample](par.Block(w, 1)), "Flo") }), `Points of parfile.sample: there is no field "Flo", only "Odd", `},
		{"a.vtu", only(func(w *par.World) Part { return Points(par.NewArray[sample](par.Block(w, 1)), "Flow") }), "Points of parfile.sample: a position has at most 3 numbers, and not 5"},
		{"a.vti", only(func(w *par.World) Part { return Points(numbers(w, 1)) }), "a grid has its own Points"},
		{"a.vti", only(func(w *par.World) Part { return CellData("t", numbers(w, 0)) }), `CellData "t" is empty`},
		{"a.vti", func(*par.World, layout1) []Part { return nil }, "there is no PointData or CellData"},
		{"a.vti", func(w *par.World, _ layout1) []Part {
			return []Part{PointData("t", numbers(w, 3)), CellData("u", numbers(w, 3))}
		},
			`CellData "u" has the shape [3], which does not go with the [3] of PointData "t"`},
		{"a.vti", func(w *par.World, _ layout1) []Part {
			return []Part{CellData("t", numbers(w, 3)), CellData("t", numbers(w, 3))}
		},
			`two fields of the CellData are named "t"`},
		{"a.vtk", only(func(w *par.World) Part { return CellData("t", numbers(w, 1)) }), "the name has to end in .vti"},
	} {
		path := fileOf(t, c.name, "the old")
		expectOf(t, path, []setting{settings[0], settings[1], settings[5]}, writing(func(w *par.World, path string, layout layout1) error {
			if c.name == "a.vtu" {
				return WriteVTU(w, path, c.parts(w, layout)...)
			}
			return WriteVTI(w, path, Grid{}, c.parts(w, layout)...)
		}), "FILE: "+c.want)
		if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || contentsOf(t, path) != "the old" {
			t.Errorf("%s: the folder has %v, with %q", c.want, files, contentsOf(t, path))
		}
	}
	for want, x := range map[string]func(rank int) float64{
		"the grid has the origin":       func(int) float64 { return math.NaN() },
		"rank 1 was given other fields": func(rank int) float64 { return float64(rank) },
	} {
		expectOf(t, filepath.Join(t.TempDir(), "a.vti"), settings[1:3], writing(func(w *par.World, path string, _ layout1) error {
			return WriteVTI(w, path, Grid{Origin: [3]float64{x(w.Rank())}}, PointData("t", numbers(w, 2)))
		}), "FILE: "+want)
	}
}

func TestSeries(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("out", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"out/a", "out/b", "out/c", "d"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	add := func(time float64, files ...string) reader {
		return writing(func(w *par.World, path string, _ layout1) error { return AppendPVD(w, path, time, files...) })
	}
	entry := regexp.MustCompile(`timestep="(.*)" part="(.*)" file="(.*?)"`)
	for k, c := range []struct {
		add           reader
		outcome, want string
	}{
		{add(0, "out/a"), "written", "0 0 a;"},
		{add(0.1, "out/b"), "written", "0 0 a;0.1 0 b;"},
		{add(2, "out/c", "d"), "written", "0 0 a;0.1 0 b;2 0 c;2 1 ../d;"},
		{add(0.1, "out/b"), "written", "0 0 a;0.1 0 b;"}, // as after a checkpoint
		{add(3, "out/a"), "written", "0.1 0 b;3 0 a;"},
		{add(4, "absent"), "FILE: the frame absent: ", "0.1 0 b;3 0 a;"},
		{add(math.NaN(), "d"), "FILE: the time is NaN", "0.1 0 b;3 0 a;"},
		{add(4), "FILE: the frame has no file", "0.1 0 b;3 0 a;"},
		{add(0, "d"), "written", "0 0 ../d;"},
	} {
		expectOf(t, "out/run.pvd", settings[k%3:][:1], c.add, c.outcome)
		got := ""
		for _, match := range entry.FindAllStringSubmatch(contentsOf(t, "out/run.pvd"), -1) {
			got += strings.Join(match[1:], " ") + ";"
		}
		if got != c.want {
			t.Errorf("after call %d the series has %s; want %s", k, got, c.want)
		}
	}
	for _, old := range []string{"notes", `<VTKFile type="ImageData"/>`, `<VTKFile type="Collection"><Collection>`} {
		path := fileOf(t, "a.pvd", old)
		if expectOf(t, path, settings[:2], add(0, "d"), "FILE: the file is not a time series"); contentsOf(t, path) != old {
			t.Errorf("%s became %s", old, contentsOf(t, path))
		}
	}
}

// What a write allocates bounds what it holds, whenever garbage is collected.
func TestVTKLeavesLittleGarbage(t *testing.T) {
	const side = 512
	allocated := func(write bool) int64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expectOf(t, filepath.Join(t.TempDir(), "a.vti"), []setting{{2, 1 << 18, nil}}, writing(func(w *par.World, path string, _ layout1) error {
			if a := par.NewArray2[struct{ A, B [4]float64 }](par.Block2(w, side, side)); write {
				return WriteVTI(w, path, Grid{}, CellData("", a))
			}
			return nil
		}), "written")
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc - before.TotalAlloc)
	}
	if extra, array := allocated(true)-allocated(false), int64(side*side*64); extra > array*2/3 {
		t.Errorf("%d bytes were allocated to write %d", extra, array)
	}
}
