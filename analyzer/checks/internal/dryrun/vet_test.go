package dryrun_test

import (
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/analyzer/checks/internal/dryrun"
	"github.com/commopt/commopt/internal/testtools/scratch"
	"github.com/commopt/commopt/internal/testtools/wants"
)

// A finding is a diagnostic, with its check and its place.
type finding struct {
	analysis.Diagnostic
	check string
	at    token.Position
}

// A survey is what the checks found in some packages.
type survey struct {
	packages []*packages.Package
	findings []finding
	steps    int
}

func checkout(t *testing.T) string {
	t.Helper()
	root, err := scratch.Root()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// module returns a new module with these files.
func module(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	if err := scratch.Module(dir, "example.com/user"); err != nil {
		t.Fatal(err)
	}
	if err := scratch.Write(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func vet(t *testing.T, dir string, patterns ...string) survey {
	t.Helper()
	loaded := wants.Load(t, dir, false, patterns...)
	graph, err := checker.Analyze(append(checks.Comm(), dryrun.Analyzer), loaded, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := survey{packages: loaded}
	for _, action := range graph.Roots {
		if action.Err != nil {
			t.Fatal(action.Err)
		}
		if result, ok := action.Result.(*dryrun.Result); ok {
			s.steps += result.Steps
			for _, err := range result.Panics {
				t.Errorf("%s: %v", action.Package.PkgPath, err)
			}
		}
		for _, d := range action.Diagnostics {
			s.findings = append(s.findings, finding{d, action.Analyzer.Name, action.Package.Fset.Position(d.Pos)})
		}
	}
	return s
}

// compare checks the findings against the comments "// vet: CHECK", which may go
// on with a colon and a part of the message.
func (s survey) compare(t *testing.T) {
	t.Helper()
	line := func(at token.Position) string { return fmt.Sprintf("%s:%d", at.Filename, at.Line) }
	unexpected := slices.Clone(s.findings)
	for _, pkg := range s.packages {
		for _, file := range pkg.Syntax {
			for _, group := range file.Comments {
				for _, comment := range group.List {
					want, marked := strings.CutPrefix(comment.Text, "// vet: ")
					if !marked {
						continue
					}
					check, text, _ := strings.Cut(want, ": ")
					at := line(pkg.Fset.Position(comment.Pos()))
					i := slices.IndexFunc(unexpected, func(f finding) bool {
						return line(f.at) == at && f.check == check && strings.Contains(f.Message, text)
					})
					if i < 0 {
						t.Errorf("%s: missed %s", at, want)
					} else {
						unexpected = slices.Delete(unexpected, i, i+1)
					}
				}
			}
		}
	}
	for _, f := range unexpected {
		t.Errorf("%s: unexpected %s: %s", line(f.at), f.check, f.Message)
	}
}

// Packages without marks, the project's own programs among them, must be silent.
func TestPrograms(t *testing.T) {
	vet(t, checkout(t), "./testdata/src/comm/...", "./examples/...", "./bench/messages/probe").compare(t)
}

// fixed returns the files of the one package, by name, with all fixes applied.
func (s survey) fixed(t *testing.T) map[string][]byte {
	t.Helper()
	pkg, files := s.packages[0], map[string][]byte{}
	for _, name := range pkg.GoFiles {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(name)] = source
	}
	var edits []analysis.TextEdit
	for _, f := range s.findings {
		for _, fix := range f.SuggestedFixes {
			edits = append(edits, fix.TextEdits...)
		}
	}
	slices.SortFunc(edits, func(a, b analysis.TextEdit) int { return int(b.Pos - a.Pos) })
	for _, edit := range edits {
		file := pkg.Fset.File(edit.Pos)
		name := filepath.Base(file.Name())
		files[name] = slices.Replace(files[name], file.Offset(edit.Pos), file.Offset(edit.End), edit.NewText...)
	}
	return files
}
