package compile_test

import (
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer/internal/compile"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

func TestGolden(t *testing.T) { irtest.Golden(t, "testdata/*.txtar", irtest.BlockIR) }

func TestEachPassHasAGoldenFile(t *testing.T) {
	for _, pass := range compile.PassNames() {
		archive, err := txtar.ParseFile("testdata/" + pass + ".txtar")
		if err != nil {
			t.Error(err)
		} else if !slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == pass }) {
			t.Errorf("testdata/%s.txtar has no section for the dump after that pass", pass)
		}
	}
}
