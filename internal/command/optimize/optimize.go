// Package optimize joins the stages that the commands share: load, check, plan,
// rewrite, and hand the result to the go command. A build whose inputs have not
// changed takes the result from a cache, and so only lists its packages.
package optimize

import (
	"context"
	"io"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/load"
	"github.com/commopt/commopt/internal/command/save"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/rewrite"
)

// Options say what to plan.
type Options struct {
	Tests   bool // include _test.go files
	Disable plan.Optimizations
	// AfterPass is as in [analyzer.Options].
	AfterPass func(pass string, f *loop.Func)
}

// A Plan is what the analyzer decided for some packages and their dependencies.
type Plan struct {
	// Blocks are those of the named packages, by package and in source order.
	Blocks []*plan.Block

	// Packages are all those in view, and Plans the plans of those that use par.
	Packages []*packages.Package
	Plans    []*plan.Package

	program   *plan.Program
	toolchain string
	disable   plan.Optimizations
}

// NewPlan loads and analyzes the packages that the patterns name.
func NewPlan(ctx context.Context, g *gocmd.Go, patterns []string, opts Options) (*Plan, error) {
	view, err := load.Packages(ctx, g, patterns, opts.Tests)
	if err != nil {
		return nil, err
	}
	return planView(g, view, opts), nil
}

func planView(g *gocmd.Go, view *load.View, opts Options) *Plan {
	program := analyzer.Plan(view.Packages, analyzer.Options{Disable: opts.Disable, AfterPass: opts.AfterPass, ReadFile: g.Overlay.ReadFile})
	p := &Plan{Packages: view.Packages, Plans: program.Packages, program: program, toolchain: g.Version, disable: opts.Disable}
	for _, pkg := range program.Packages {
		if view.Named[pkg.Path] {
			p.Blocks = append(p.Blocks, pkg.Blocks...)
		}
	}
	return p
}

// Check returns an error for the findings of the checks that stop a build, as Go does.
func (p *Plan) Check(ctx context.Context, g *gocmd.Go, stderr io.Writer) error {
	return awaitChecks(ctx, startChecks(checksBeside(p.disable), p.Packages), time.After(patience), p.refusals(), g.Dir, stderr)
}

// Rewrite returns the files that the plan changes, dependencies' included.
func (p *Plan) Rewrite() (save.Files, error) {
	return rewrite.Files(p.program, p.toolchain)
}
