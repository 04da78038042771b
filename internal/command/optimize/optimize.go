// Package optimize joins the stages that the commands share: load, check, plan,
// rewrite, and hand the result to the go command.
package optimize

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/library"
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

	program *plan.Program
}

// NewPlan loads and analyzes the packages that the patterns name.
func NewPlan(ctx context.Context, g *gocmd.Go, patterns []string, opts Options) (*Plan, error) {
	view, err := load.Packages(ctx, g, patterns, opts.Tests)
	if err != nil {
		return nil, err
	}
	return planView(g, view, opts)
}

func planView(g *gocmd.Go, view *load.View, opts Options) (*Plan, error) {
	program := analyzer.Plan(view.Packages, analyzer.Options{Disable: opts.Disable, AfterPass: opts.AfterPass, ReadFile: g.Overlay.ReadFile})
	p := &Plan{Packages: view.Packages, Plans: program.Packages, program: program}
	for _, pkg := range program.Packages {
		if view.Named[pkg.Path] {
			p.Blocks = append(p.Blocks, pkg.Blocks...)
		}
	}
	return p, nil
}

// Check returns an error for the findings of [checks.Build], as Go does.
func (p *Plan) Check(ctx context.Context, g *gocmd.Go, stderr io.Writer) error {
	return awaitChecks(ctx, startChecks(checks.Build(), p.Packages), time.After(patience), p.refusals(), g.Dir, stderr)
}

// Rewrite returns the files that the plan changes, dependencies' included.
func (p *Plan) Rewrite() (save.Files, error) {
	return rewrite.Files(p.program)
}

// Go runs go build or go test on freshly rewritten code, and leaves the sources
// as they are. A finding of [checks.Build] in the user's code stops it before the go command starts.
// Its errors are those of gocmd.Go.Run, or else not yet reported.
func Go(ctx context.Context, verb string, args gocmd.Args, disable plan.Optimizations, stdout, stderr io.Writer) error {
	g, err := gocmd.New(ctx, args.Dir, args.Flags)
	if err != nil {
		return err
	}
	if g = g.WithoutFusing(); !disable.Has(plan.Vectors) {
		g = g.WithVectors()
	}
	view, err := load.Packages(ctx, g, args.Packages, verb == "test")
	if err != nil {
		return err
	}
	checked := startChecks(checks.Build(), view.Packages)
	operands := slices.Concat(args.Packages, args.Rest)
	run := func(g *gocmd.Go, refusals []finding) error {
		if err := awaitChecks(ctx, checked, time.After(patience), refusals, g.Dir, stderr); err != nil {
			return err
		}
		return g.Run(ctx, stdout, stderr, verb, operands...)
	}
	if g.Covers() {
		// The coverage tool reads past overlays. Rewriting only the packages that
		// it skips would not do, since rewritten packages rely on each other.
		fmt.Fprintln(stderr, "commopt: coverage counts the source as written, so nothing is rewritten and blocks run batched")
		return run(g, nil)
	}

	p, err := planView(g, view, Options{Disable: disable})
	if err != nil {
		return err
	}
	files, err := p.Rewrite()
	if err != nil {
		return err
	}
	if files, err = library.Shared(g, view.Packages, files); err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "commopt-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	overlay, err := files.Beside(g, filepath.Join(temp, "rewritten"))
	if err != nil {
		return err
	}
	return run(g.With(g.ReadOnlySwitches()...).With(gocmd.Flag{Name: "overlay", Value: overlay}), p.refusals())
}
