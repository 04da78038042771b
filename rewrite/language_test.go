package rewrite_test

import (
	"bytes"
	"errors"
	"go/format"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// testProgram rewrites and runs the program of an archive, whose blocks all have to compile, and which has to print its want.txt.
func testProgram(t *testing.T, archive string, replaced ...string) {
	t.Parallel()
	dir := t.TempDir()
	must(0, errors.Join(os.CopyFS(dir, must(txtar.FS(must(txtar.ParseFile(archive))))), scratch.Module(dir, "user")))
	mod := must(modfile.Parse("go.mod", must(os.ReadFile(filepath.Join(dir, "go.mod"))), nil))
	for _, name := range replaced {
		must(0, errors.Join(mod.AddRequire("example.com/"+name, "v0.0.0"), mod.AddReplace("example.com/"+name, "", "./"+name, "")))
	}
	must(0, os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(mod.Syntax), 0o666))

	g := must(gocmd.New(t.Context(), dir, nil)).WithoutFusing().WithVectors()
	p := must(optimize.NewPlan(t.Context(), g, []string{"."}, optimize.Options{}))
	for _, pkg := range p.Plans {
		for _, b := range pkg.Blocks {
			if b.Reason != "" {
				t.Errorf("%s stays batched: %s", b.Pos, b.Reason)
			}
		}
	}
	files := must(p.Rewrite())
	for name, text := range files {
		if !bytes.Equal(text, must(format.Source(text))) {
			t.Errorf("%s is not formatted:\n%s", name, text)
		}
	}
	overlay := gocmd.Flag{Name: "overlay", Value: must(files.Beside(g, filepath.Join(dir, ".commopt")))}
	must(0, g.With(overlay).Run(t.Context(), t.Output(), t.Output(), "build", "-ldflags=-s", "-o", "user.exe"))
	want := string(must(os.ReadFile(filepath.Join(dir, "want.txt"))))
	for _, mode := range []string{"compiled", "batched"} {
		if got := output(t, filepath.Join(dir, "user.exe"), "MODE="+mode, "N=2"); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", mode, got, want)
		}
	}
}

func TestOlderFilesKeepTheirMeaning(t *testing.T) { testProgram(t, "testdata/older.txtar", "old") }
