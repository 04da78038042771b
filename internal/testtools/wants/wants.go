// Package wants runs analyzers on packages of this checkout, and compares what they
// report with the comments "// want `pattern`", as analysistest does. That one
// type-checks the standard library and the runtime from source for each test, which
// costs several times as much as the analyzers. Here they come from export data.
package wants

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/load"
	"github.com/commopt/commopt/internal/testtools/scratch"

	// With these, a test starts only when the runtime is compiled. Otherwise
	// the first few would each compile it at once, for its export data.
	_ "github.com/commopt/commopt/runtime/checkpoint"
	_ "github.com/commopt/commopt/runtime/parfile"
)

// Load returns the packages that the patterns name from dir, with their tests if asked.
// They import only what has syntax, which is how the checker needs them.
func Load(t testing.TB, dir string, tests bool, patterns ...string) (named []*packages.Package) {
	t.Helper()
	g, err := gocmd.New(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	view, err := load.Packages(t.Context(), g, patterns, tests)
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range view.Packages {
		maps.DeleteFunc(pkg.Imports, func(_ string, dep *packages.Package) bool { return dep.Syntax == nil })
		if view.Named[pkg.PkgPath] {
			named = append(named, pkg)
		}
	}
	if len(named) == 0 {
		t.Fatalf("%v match no packages", patterns)
	}
	return named
}

// Run checks an analyzer on what the patterns name from the top of the checkout. A file
// for which it suggests fixes has to become the one beside it that ends in ".golden".
func Run(t testing.TB, a *analysis.Analyzer, patterns ...string) []*checker.Action {
	t.Helper()
	root, err := scratch.Root()
	if err != nil {
		t.Fatal(err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{a}, Load(t, root, true, patterns...), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, action := range graph.Roots {
		if action.Err != nil {
			t.Fatalf("%v: %v", action, action.Err)
		}
		compare(t, action)
		checkFixes(t, action)
	}
	return graph.Roots
}

func lineOf(pkg *packages.Package, pos token.Pos) string {
	at := pkg.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}

// wanted returns the patterns in a package's comments, by line.
func wanted(t testing.TB, pkg *packages.Package) map[string][]*regexp.Regexp {
	all := map[string][]*regexp.Regexp{}
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				_, rest, _ := strings.Cut(comment.Text, "// want ")
				for line := lineOf(pkg, comment.Pos()); rest != ""; {
					quoted, err := strconv.QuotedPrefix(rest)
					if err != nil {
						t.Fatalf("%s: %s is not a quoted pattern", line, rest)
					}
					pattern, _ := strconv.Unquote(quoted) // it has been parsed
					all[line], rest = append(all[line], regexp.MustCompile(pattern)), strings.TrimSpace(rest[len(quoted):])
				}
			}
		}
	}
	return all
}

func compare(t testing.TB, action *checker.Action) {
	missing := wanted(t, action.Package)
	for _, d := range action.Diagnostics {
		line := lineOf(action.Package, d.Pos)
		if i := slices.IndexFunc(missing[line], func(p *regexp.Regexp) bool { return p.MatchString(d.Message) }); i >= 0 {
			missing[line] = slices.Delete(missing[line], i, i+1)
		} else {
			t.Errorf("%s: unexpected: %s", line, d.Message)
		}
	}
	for _, line := range slices.Sorted(maps.Keys(missing)) {
		for _, pattern := range missing[line] {
			t.Errorf("%s: nothing matches `%s`", line, pattern)
		}
	}
}

func checkFixes(t testing.TB, action *checker.Action) {
	edits := map[*token.File][]analysis.TextEdit{}
	for _, d := range action.Diagnostics {
		for _, fix := range d.SuggestedFixes {
			for _, edit := range fix.TextEdits {
				file := action.Package.Fset.File(edit.Pos)
				edits[file] = append(edits[file], edit)
			}
		}
	}
	for _, syntax := range action.Package.Syntax {
		file := action.Package.Fset.File(syntax.Pos())
		if edits[file] == nil {
			continue
		}
		got, err := apply(file, edits[file])
		if err != nil {
			t.Errorf("fixing %s: %v", file.Name(), err)
		} else if want, _ := os.ReadFile(file.Name() + ".golden"); !bytes.Equal(got, want) {
			t.Errorf("the fixes do not give %s.golden, but:\n%s", file.Name(), got)
		}
	}
}

// apply returns a file with edits made, and formatted. Equal edits count once, and
// insertions at one place go in the order of their text.
func apply(file *token.File, edits []analysis.TextEdit) ([]byte, error) {
	source, err := os.ReadFile(file.Name())
	if err != nil {
		return nil, err
	}
	slices.SortFunc(edits, func(a, b analysis.TextEdit) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End), bytes.Compare(a.NewText, b.NewText))
	})
	edits = slices.CompactFunc(edits, func(a, b analysis.TextEdit) bool {
		return a.Pos == b.Pos && a.End == b.End && bytes.Equal(a.NewText, b.NewText)
	})
	var fixed []byte
	done := 0
	for _, edit := range edits {
		start := file.Offset(edit.Pos)
		if start < done {
			return nil, fmt.Errorf("edits overlap at line %d", file.Line(edit.Pos))
		}
		fixed = append(append(fixed, source[done:start]...), edit.NewText...)
		done = file.Offset(max(edit.Pos, edit.End))
	}
	return format.Source(append(fixed, source[done:]...))
}
