package parfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// copyNPY goes by the number of dimensions in the file's name.
func copyNPY[T any](w *par.World, path string, dims string) error {
	switch dims {
	case "1":
		a, err := ReadNPY[T](w, path, par.Cyclic)
		if err != nil {
			return err
		}
		return WriteNPY(w, path+".out", a)
	case "2":
		a, err := ReadNPY2[T](w, path, par.Block2)
		if err != nil {
			return err
		}
		return WriteNPY2(w, path+".out", a)
	}
	a, err := ReadNPY3[T](w, path, par.Block3)
	if err != nil {
		return err
	}
	return WriteNPY3(w, path+".out", a)
}

var copiers = map[string]func(*par.World, string, string) error{
	"b1": copyNPY[bool], "i1": copyNPY[int8], "i2": copyNPY[int16], "i4": copyNPY[int32], "i8": copyNPY[int64],
	"u1": copyNPY[uint8], "u2": copyNPY[uint16], "u4": copyNPY[uint32], "u8": copyNPY[uint64],
	"f2": copyNPY[float32], "f4": copyNPY[float32], "f8": copyNPY[float64], "c8": copyNPY[complex64], "c16": copyNPY[complex128],
	"rows": copyNPY[[2][3]float64], "records": copyNPY[particle], "pairs": copyNPY[[2]particle],
}

// A particle has the fields that testdata/oracle.py looks for.
type particle struct {
	Alive bool
	Pos   [3]float64
	Tag   struct{ Kind, id int16 }
	Ends  [2]struct{ Z complex64 }
	Mass  float64 `parfile:"größe 'µ' 質"`
}

func copyMatrix(w *par.World, path string) error {
	m, err := ReadMatrix[complex128](w, path, par.Block)
	if err != nil {
		return err
	}
	dense := par.NewArray2[complex128](par.Block2(w, m.Rows.Len(), m.Cols))
	par.For(m.Rows.Domain(), func(i int) {
		for _, e := range m.Rows.Row(i) {
			par.Add(dense.At(i, e.Col), e.Value)
		}
	})
	return WriteNPY2(w, path+".gz", dense)
}

// pythonWith returns a function that runs a script of testdata, or skips the test if python3 lacks a module.
func pythonWith(t *testing.T, script string, modules ...string) func(args ...string) {
	list := strings.Join(modules, ", ")
	if err := exec.Command("python3", "-c", "import "+list).Run(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("needs python3 with %s: %v", list, err)
		}
		t.Skipf("needs python3 with %s: %v", list, err)
	}
	return func(args ...string) {
		if out, err := exec.Command("python3", append([]string{filepath.Join("testdata", script)}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
}

// NumPy and SciPy write files of every kind, and check the copies that are made of them here.
func TestAgainstNumPy(t *testing.T) {
	oracle, folder := pythonWith(t, "oracle.py", "numpy", "scipy"), t.TempDir()
	oracle("make", folder)
	files, err := os.ReadDir(folder)
	if len(files) < 200 {
		t.Fatalf("%d files, %v", len(files), err)
	}
	copyFile := func(w *par.World, path string, _ layout1) (string, error) {
		if strings.HasSuffix(path, ".mtx") {
			return "", copyMatrix(w, path)
		}
		words := strings.Split(filepath.Base(path), "-")
		return "", copiers[words[0]](w, path, words[1])
	}
	for k, file := range files {
		if fault := (setting{ranks: 1 + k%5, chunk: 100}).outcome(t, filepath.Join(folder, file.Name()), copyFile); fault != "" {
			t.Errorf("%s: %s", file.Name(), fault)
		}
	}
	oracle("check", folder)
}
