package backend_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

// A section is named for a pass, and has each kernel as that pass leaves it. Or it is "notes".
func TestPasses(t *testing.T) {
	irtest.Golden(t, "testdata/*.txtar", func(t *testing.T, p *irtest.Program, section string) string {
		var out strings.Builder
		program := p.Plan(t, analyzer.Options{AfterPass: func(pass string, f *loop.Func) {
			if err := loop.Verify(f); err != nil {
				t.Errorf("after %s: %v\n%s", pass, err, f)
			}
			if pass == section {
				out.WriteString(f.String())
			}
		}})
		for _, b := range program.Packages[0].Blocks {
			if b.Mode != plan.Compiled {
				t.Errorf("%s is batched: %s", b.Pos, b.Reason)
			}
			for _, note := range b.Loops {
				if section == "notes" {
					fmt.Fprintf(&out, "line %d: %s: %s\n", note.Pos.Line, note.Optimization, note.Text)
				}
			}
		}
		return out.String()
	})
}

func TestEveryPassHasACaseThatItChanges(t *testing.T) {
	shown := make(map[string]bool)
	files, _ := filepath.Glob("testdata/*.txtar") // the pattern is valid
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sections, before := make(map[string]bool), ""
		for _, section := range archive.Files {
			sections[section.Name] = true
		}
		irtest.Load(t, archive).Plan(t, analyzer.Options{AfterPass: func(pass string, f *loop.Func) {
			after := f.String()
			shown[pass], before = shown[pass] || sections[pass] && after != before, after
		}})
	}
	if len(shown) == 0 {
		t.Fatal("no pass ran")
	}
	for pass, ok := range shown {
		if !ok {
			t.Errorf("no case in testdata shows what %s changes", pass)
		}
	}
}
