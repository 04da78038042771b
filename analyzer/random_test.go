package analyzer_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/testtools/irtest"
	"github.com/commopt/commopt/internal/testtools/randprog"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

var seeds = flag.Uint64("seeds", 12, "how many random programs to verify the block IR of")

func TestRandomBlocksKeepTheInvariants(t *testing.T) {
	compiled := 0
	for seed := range *seeds {
		planned := irtest.Load(t, randomProgram(t, seed)).Plan(t, analyzer.Options{AfterBlockPass: func(pass string, k *ir.Kernel) {
			if err := k.Verify(); err != nil && !t.Failed() {
				t.Errorf("seed %d, after %s: %v\n%s", seed, pass, err, k.Dump())
			}
		}})
		for _, pkg := range planned.Packages {
			for _, b := range pkg.Blocks {
				if b.Mode == plan.Compiled {
					compiled++
				} else if strings.HasPrefix(b.Reason, plan.InternalError) {
					t.Errorf("seed %d, %s: %s", seed, b.Pos, b.Reason)
				}
			}
		}
	}
	if t.Logf("%d blocks compiled", compiled); compiled == 0 {
		t.Fail()
	}
}

// randomProgram returns a program with the package kit beside it, so that all its code is in view.
func randomProgram(t *testing.T, seed uint64) *txtar.Archive {
	const kit = "internal/testtools/randprog/kit"
	files := randprog.Generate(fmt.Sprint("P", seed), seed, nil).Files
	for _, name := range []string{"kit.go", "lanes.go", "values.go"} {
		source, err := os.ReadFile(path.Join("..", kit, name))
		if err != nil {
			t.Fatal(err)
		}
		files["kit/"+name] = source
	}
	moved := strings.NewReplacer(randprog.Module, irtest.Path, path.Join(scratch.Commopt, kit), irtest.Path+"/kit")
	archive := new(txtar.Archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(moved.Replace(string(files[name])))})
	}
	return archive
}
