package optimize

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/analyzer/checks/wavefront"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/load"
)

// patience is how long a build waits for its checks. They count their own steps,
// so only a fault in one of them can take as long.
const patience = 30 * time.Second

// A verdict is what the checks made of the packages in view.
type verdict struct {
	findings []finding
	failure  error // of a check, which is no fault of the program
}

type finding struct {
	at             token.Position
	check, message string
	fetched        *packages.Module // that it is in, or nil in the user's own code
}

// checksBeside returns the checks that a build needs beside its plan. That for wavefronts would
// only plan again, with less in view, so it is left out where [Plan.refusals] has its findings.
func checksBeside(disable plan.Optimizations) []*analysis.Analyzer {
	return slices.DeleteFunc(checks.Build(), func(a *analysis.Analyzer) bool { return a == wavefront.Analyzer && disable == 0 })
}

// startChecks runs checks in the background. It changes nothing in the packages,
// so they may be planned meanwhile.
func startChecks(all []*analysis.Analyzer, inView []*packages.Package) <-chan verdict {
	done := make(chan verdict, 1)
	go func() { done <- runChecks(all, inView) }()
	return done
}

// refusals returns the findings that only a plan has.
func (p *Plan) refusals() (all []finding) {
	for _, planned := range p.Plans {
		for _, b := range planned.Blocks {
			for k := 0; b.Refused && k < len(p.Packages); k++ {
				if check, refused := checks.Refuses(p.Packages[k], b); refused {
					all = append(all, findingIn(p.Packages[k], b.ReasonPos, check, b.Reason+": "+b.Advice))
				}
			}
		}
	}
	return all
}

func findingIn(pkg *packages.Package, at token.Position, check, message string) finding {
	f := finding{at: at, check: check, message: message}
	if m := pkg.Module; load.Fetched(m) {
		f.fetched = cmp.Or(m.Replace, m)
	}
	return f
}

// awaitChecks returns their findings, and some more, as gocmd.Diagnostics.
func awaitChecks(ctx context.Context, done <-chan verdict, timeout <-chan time.Time, more []finding, dir string, stderr io.Writer) error {
	v, err := awaitVerdict(ctx, done, timeout)
	if err != nil {
		return err
	}
	if refusal := v.report(more, dir, stderr); refusal != "" {
		return refusal
	}
	return nil
}

func awaitVerdict(ctx context.Context, done <-chan verdict, timeout <-chan time.Time) (verdict, error) {
	select {
	case v := <-done:
		return v, nil
	case <-timeout:
		return verdict{failure: fmt.Errorf("they did not finish in %v", patience)}, nil
	case <-ctx.Done():
		return verdict{}, ctx.Err()
	}
}

// report returns the findings that stop a build, v's and some more, with files named from dir.
// Checks that fail or do not finish only cost a warning. So does a finding in a
// fetched module, which the user can neither mend nor silence.
func (v verdict) report(more []finding, dir string, stderr io.Writer) gocmd.Diagnostics {
	if v.failure != nil {
		cause, _, _ := strings.Cut(v.failure.Error(), "\n")
		fmt.Fprintf(stderr, "commopt: the vet checks may have missed something: %s\n", cause)
	}
	var text strings.Builder
	first, why := "", "the ranks could not work together"
	all := append(v.findings, more...)
	slices.SortStableFunc(all, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), a.at.Line-b.at.Line, a.at.Column-b.at.Column, cmp.Compare(a.check, b.check))
	})
	for _, f := range slices.CompactFunc(all, func(a, b finding) bool { return a.at == b.at && a.message == b.message }) {
		if near, err := filepath.Rel(dir, f.at.Filename); err == nil && len(near) < len(f.at.Filename) {
			f.at.Filename = near
		}
		line := fmt.Sprintf("%v: %s (%s)\n", f.at, f.message, f.check)
		if f.fetched != nil {
			fmt.Fprintf(stderr, "commopt: warning: results of %s %s may depend on the number of ranks:\n\t%s", f.fetched.Path, f.fetched.Version, line)
			continue
		}
		text.WriteString(line)
		if first = cmp.Or(first, f.check); f.check != wavefront.Analyzer.Name {
			why = "the result would depend on the number of ranks"
		}
	}
	if first == "" {
		return ""
	}
	fmt.Fprintf(&text, "commopt: nothing was built, since %s. "+
		"If a line is right as it is, end it with a comment that names its check:\n\t//commopt:ignore %s REASON", why, first)
	return gocmd.Diagnostics(text.String())
}

func runChecks(all []*analysis.Analyzer, inView []*packages.Package) (v verdict) {
	graph, err := checker.Analyze(all, subjects(inView), nil)
	if err != nil {
		return verdict{failure: err}
	}
	for action := range graph.All() { // dependencies first, so the first error is a cause
		if action.Err != nil && v.failure == nil {
			v.failure = fmt.Errorf("%s failed on %s: %w", action.Analyzer.Name, action.Package.PkgPath, action.Err)
		}
		for _, d := range action.Diagnostics {
			v.findings = append(v.findings, findingIn(action.Package, action.Package.Fset.Position(d.Pos), action.Analyzer.Name, d.Message))
		}
	}
	return v
}

// subjects returns the packages that use the runtime, directly or not. They are copies
// that import only what is in view, since the checker needs the syntax of every import.
// Of a package's variants for tests, it returns the one with the most files.
func subjects(inView []*packages.Package) []*packages.Package {
	copies, fullest := map[*packages.Package]*packages.Package{}, map[string]*packages.Package{}
	usesRuntime := map[*packages.Package]bool{}
	for _, original := range inView {
		pkg := *original
		pkg.Imports = map[string]*packages.Package{}
		for path, dep := range original.Imports {
			if copies[dep] != nil {
				pkg.Imports[path] = copies[dep]
			}
			usesRuntime[original] = usesRuntime[original] || usesRuntime[dep] || strings.HasPrefix(path, load.Runtime)
		}
		copies[original] = &pkg
		if other := fullest[pkg.PkgPath]; usesRuntime[original] && (other == nil || len(other.Syntax) < len(pkg.Syntax)) {
			fullest[pkg.PkgPath] = &pkg
		}
	}
	return slices.SortedFunc(maps.Values(fullest), func(a, b *packages.Package) int { return cmp.Compare(a.ID, b.ID) })
}
