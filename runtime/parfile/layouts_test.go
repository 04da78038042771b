package parfile

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

var lines = []layout1{par.Block, par.Cyclic, inThrees, uneven, func(w *par.World, n int) par.Domain { return par.Cuts(w, n) }}

func TestEveryProductReadsAndWritesTheSame(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for k := range len(lines) * len(lines) {
		n0, n1 := rng.IntN(14), 1+rng.IntN(13)
		byRows, byColumns := make([]byte, n0*n1), make([]byte, n0*n1)
		for flat := range byRows {
			byRows[flat], byColumns[flat/n1+flat%n1*n0] = byte(flat), byte(flat)
		}
		shape, out := fmt.Sprintf("(%d, %d)", n0, n1), filepath.Join(t.TempDir(), "out.npy")
		copyFile := func(w *par.World, path string, _ layout1) (string, error) {
			a, err := ReadNPY2[uint8](w, path, func(w *par.World, n0, n1 int) par.Domain2 {
				return par.Product(lines[k/len(lines)](w, n0), lines[k%len(lines)](w, n1))
			})
			if err != nil {
				return "", err
			}
			return fmt.Sprintf("%x", a.Gather()), WriteNPY2(w, out, a)
		}
		for _, file := range []string{
			npyOf("'|u1'", shape, string(byRows)),
			gzipped(strings.Replace(npyOf("'|u1'", shape, string(byColumns)), "False", " True", 1)),
		} {
			s := setting{ranks: []int{2, 4, 4, 6}[rng.IntN(4)], chunk: 3 + rng.IntN(30)}
			expectOf(t, fileOf(t, "in", file), []setting{s}, copyFile, fmt.Sprintf("%x", byRows))
			if _, data, _ := strings.Cut(contentsOf(t, out), " \n"); data != string(byRows) {
				t.Fatalf("product %d of %s on %d ranks wrote %v", k, shape, s.ranks, []byte(data))
			}
		}
	}
}

// What a transfer allocates bounds what it holds, whenever garbage is collected.
func TestTransfersLeaveLittleGarbage(t *testing.T) {
	const n = 1 << 20
	data := string(make([]byte, 8*n))
	var entries strings.Builder
	for k := range n / 8 {
		fmt.Fprintln(&entries, 1+k%64, 1)
	}
	readVector := func(w *par.World, path string, layout layout1) (string, error) {
		a, err := ReadNPY[float64](w, path, layout)
		if err != nil {
			return "", err
		}
		return "", WriteNPY(w, path+".out", a)
	}
	readMatrix := func(w *par.World, path string, layout layout1) (string, error) {
		_, err := ReadMatrix[float64](w, path, layout)
		return "", err
	}
	for name, c := range map[string]struct {
		file  string
		read  reader
		bytes uint64
	}{
		"plain":   {npyOf("'<f8'", fmt.Sprintf("(%d,)", n), data), readVector, 8 * n},
		"gzipped": {gzipped(npyOf("'<f8'", fmt.Sprintf("(%d,)", n), data)), readVector, 8 * n},
		"matrix":  {matrixFile(fmt.Sprint("coordinate pattern general\n64 64 ", n/8, "\n", &entries)), readMatrix, 50 * n / 8},
	} {
		path := fileOf(t, "in", c.file)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expectOf(t, path, []setting{{4, 1 << 15, par.Cyclic}}, c.read, "")
		runtime.ReadMemStats(&after)
		if got := after.TotalAlloc - before.TotalAlloc; got > c.bytes+6<<20 {
			t.Errorf("%s: %d bytes were allocated for %d", name, got, c.bytes)
		}
	}
}

func TestALayoutOfAnotherSizeIsRefused(t *testing.T) {
	wrong := slices.Clone(settings)
	for k := range wrong {
		wrong[k].layout = func(w *par.World, n int) par.Domain { return par.Cuts(w, n+1, 1) }
	}
	const want = "FILE: the file has the lengths [2], but the layout has [3]"
	expectOf(t, fileOf(t, "a", npyOf("'|u1'", "(2,)", "ab")), wrong, vector[int], want)
	expectOf(t, fileOf(t, "a", "5 7\n"), wrong, graph, want)
	expectOf(t, fileOf(t, "a", matrixFile("coordinate pattern general\n2 2 1\n1 2\n")), wrong, matrix[int], want)
}
