package simd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

// The section "vectors" has the code for each loop's, and "notes" what explain says.
func TestLoops(t *testing.T) {
	irtest.Golden(t, "testdata/*.txtar", func(t *testing.T, p *irtest.Program, section string) string {
		var out strings.Builder
		program := p.Plan(t, analyzer.Options{AfterPass: func(pass string, f *loop.Func) {
			if err := loop.Verify(f); err != nil {
				t.Errorf("after %s: %v\n%s", pass, err, f)
			}
			loop.Each(f.Body, func(s *loop.Stmt) {
				if s.Kind == loop.Vectors && pass == "simd" && section == "vectors" {
					out.WriteString(strings.TrimPrefix((&loop.Func{Body: s.Body}).String(), "func() "))
				}
			})
		}})
		for _, note := range notesOf(program) {
			if section == "notes" {
				fmt.Fprintf(&out, "line %d: %s\n", note.Pos.Line, strings.TrimSpace(note.Text+"\n    "+note.Advice))
			}
		}
		return out.String()
	})
}

func notesOf(p *plan.Program) (notes []plan.Note) {
	for _, pkg := range p.Packages {
		for _, b := range pkg.Blocks {
			notes = append(notes, b.Loops...)
		}
	}
	return slices.DeleteFunc(notes, func(n plan.Note) bool { return n.Optimization != "simd" })
}

// Package crosscheck runs the traps, which would pass in scalar loops too.
func TestTrapsAreInVectors(t *testing.T) {
	archive, err := txtar.ParseFile("../../testtools/crosscheck/testdata/lanes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	notes := notesOf(irtest.Load(t, archive).Plan(t, analyzer.Options{}))
	for _, note := range notes {
		if note.Advice != "" && strings.Contains(note.Pos.Filename, "PLanes") {
			t.Errorf("%s %s", note.Pos, note.Text)
		}
	}
	if len(notes) < 20 {
		t.Errorf("only %d loops have notes", len(notes))
	}
}
