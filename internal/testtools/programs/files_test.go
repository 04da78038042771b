package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/job/control/settings"
)

// onFile returns what an example prints for a file, which has to be the same
// from the reference, on 1 to 4 ranks, and as processes.
func onFile(t *testing.T, example, file string) string {
	t.Helper()
	t.Chdir(filepath.Dir(file)) // since a folder's name may have spaces
	p, name := program("examples/"+example), filepath.Base(file)
	want := p.output(t, "reference", name)
	if got := p.launch(t, settings.Compiled, name); got != want {
		t.Errorf("%s %s: got\n%sbut the reference gives\n%s", example, name, got, want)
	}
	for ranks := 1; ranks <= 4; ranks++ {
		if got := p.output(t, "rewritten", name, fmt.Sprint("N=", ranks)); got != want {
			t.Errorf("%s %s on %d ranks: got\n%sbut the reference gives\n%s", example, name, ranks, got, want)
		}
	}
	return want
}

func checkExample(t *testing.T, example, file, want string) {
	t.Helper()
	got := onFile(t, example, file)
	if example == "cg" {
		var residual float64
		if _, err := fmt.Sscanf(got, "iterations %d\nresidual %g", new(int), &residual); err != nil || !(residual <= 1e-8) {
			t.Errorf("cg %s: got\n%s", file, got)
		}
	}
	if !strings.HasPrefix(got, want) {
		t.Errorf("%s %s: got\n%swant\n%s", example, file, got, want)
	}
}

func TestExamplesOnFiles(t *testing.T) {
	// A clique of four, with a loop and a repeated edge; a path; and a vertex with only a loop.
	const graph = "from,to\n1,5\n9,1\n1,20\n5,9\n20,5\n9,20\n20,9\n5,5\n70,30\n70,31\n99,99\n"
	for _, c := range [][3]string{
		{"triangles", graph, "triangles 4\n"},
		{"components", graph, "components 3\nlargest 4\n"},
		{"wordcount", "\ufeffThe cat, the CAT\r\nand the café", "words 7\ndifferent 4\n3 the\n2 cat\n1 and\n1 café\n"},
		{"pagerank", "from,to\nAnna,Bo Li\n\"Cy\n\",Bo Li\n", "Bo Li 0.574468\nAnna 0.212766\n\"Cy\\n\" 0.212766\n"},
		{"components", "a b\nc d\nd e\n", "components 2\nlargest 3\nit holds c\n"},
		{"components", "% bip unweighted\n1 2\n2 3\n3 1\n", "components 3\nlargest 2\n"},
		{"kmeans", "id;x;kind;y\n" + strings.Repeat("1;0,5;a;0\n", 3) + "2;1;b;0\n3;2;b;0\n4;3;b;0\n5;4;b;0\n6;5;b;0\n7;6;b;0\n", "columns [\"x\" \"y\"]\nstep 1: mean squared distance 0\n"},
		{"wordcount", "", "words 0\ndifferent 0\n"},
		{"cg", "%%MatrixMarket matrix array real symmetric\n3 3\n4\n1\n0\n3\n-1\n7\n", "iterations 3\n"},
		{"cg", "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n1 1 4 0\n2 1 1 2\n2 2 3 0\n", "iterations 2\n"},
	} {
		file := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(file, []byte(c[1]), 0o666); err != nil {
			t.Fatal(err)
		}
		checkExample(t, c[0], file, c[2])
	}
}

// The files are from SuiteSparse and SNAP, and are not ours to ship. The counts
// come from an independent implementation.
func TestExamplesOnRealFiles(t *testing.T) {
	for _, c := range [][3]string{
		{"triangles", "CA-GrQc.txt", "triangles 48260\n"},
		{"components", "CA-GrQc.txt", "components 355\nlargest 4158\n"},
		{"triangles", "karate.mtx", "triangles 45\n"},
		{"triangles", "jagmesh7.mtx", "triangles 2016\n"},
		{"components", "jagmesh7.mtx", "components 1\n"},
		{"cg", "LFAT5.mtx", ""},
		{"cg", "1138bus.mtx", ""},
	} {
		file := filepath.Join(root, "..", "shared", "data", c[1])
		if _, err := os.Stat(file); err != nil {
			t.Skip(err)
		}
		if c[1] != "1138bus.mtx" || long {
			checkExample(t, c[0], file, c[2])
		}
	}
}
