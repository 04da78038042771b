package optimize

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/library"
	"github.com/commopt/commopt/internal/command/load"
	"github.com/commopt/commopt/internal/command/save"
)

// Go runs go build or go test on rewritten code, and leaves the sources as they
// are. A finding of [checks.Build] in the user's code stops it before the go command starts.
// Its errors are those of gocmd.Go.Run, or else not yet reported.
func Go(ctx context.Context, verb string, args gocmd.Args, disable plan.Optimizations, stdout, stderr io.Writer) error {
	b, err := newBuild(ctx, verb, args, disable, stderr)
	if err != nil {
		return err
	}
	return b.run(ctx, stdout)
}

// A build is one go build or go test.
type build struct {
	g       *gocmd.Go
	verb    string
	args    gocmd.Args
	disable plan.Optimizations
	stderr  io.Writer
	narrator
}

func newBuild(ctx context.Context, verb string, args gocmd.Args, disable plan.Optimizations, stderr io.Writer) (*build, error) {
	g, err := gocmd.New(ctx, args.Dir, args.Flags)
	if err != nil {
		return nil, err
	}
	if g = g.WithoutFusing(); !disable.Has(plan.Vectors) {
		g = g.WithVectors()
	}
	return &build{g, verb, args, disable, stderr, narratorOn(stderr)}, nil
}

// An outcome is all that checking, planning and rewriting add to a build.
type outcome struct {
	Files    save.Files
	Warnings string
	Refusal  gocmd.Diagnostics

	unchecked bool // a check failed or took too long, which it may not do again
}

func (b *build) run(ctx context.Context, stdout io.Writer) error {
	listing, err := b.list(ctx)
	if err != nil {
		return err
	}
	o, err := b.recall(ctx, listing, b.prepare)
	if err != nil {
		return err
	}
	g := b.g
	if g.Covers() {
		fmt.Fprintln(b.stderr, "commopt: coverage counts the source as written, so nothing is rewritten and blocks run batched")
	}
	if fmt.Fprint(b.stderr, o.Warnings); o.Refusal != "" {
		return o.Refusal
	}
	if !g.Covers() {
		files, err := library.Shared(g, listing.Packages(), o.Files)
		if err != nil {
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
		g = g.With(g.ReadOnlySwitches()...).With(gocmd.Flag{Name: "overlay", Value: overlay})
	}
	if b.verb != "test" { // which takes as long as its tests
		defer b.begin("waiting for go build to compile and link the program")()
	}
	return g.Run(ctx, stdout, b.stderr, b.verb, slices.Concat(b.args.Packages, b.args.Rest)...)
}

func (b *build) list(ctx context.Context) (*load.Listing, error) {
	defer b.begin("waiting for go list to find the packages, and to download any missing modules")()
	return load.List(ctx, b.g, b.args.Packages, b.verb == "test")
}

// prepare does the work that the cache is there to spare.
func (b *build) prepare(ctx context.Context, listing *load.Listing) (o outcome, err error) {
	end := b.begin("waiting for go to compile the standard library and the runtime, which later builds reuse")
	view, err := listing.Load(ctx)
	if end(); err != nil {
		return o, err
	}
	defer b.begin("checking and rewriting the blocks")()
	// The coverage tool reads past overlays. Rewriting only the packages that
	// it skips would not do, since rewritten packages rely on each other.
	rewrites := !b.g.Covers()
	all := checks.Build()
	if rewrites {
		all = checksBeside(b.disable)
	}
	checked := startChecks(all, view.Packages)
	var refusals []finding
	if rewrites {
		p := planView(b.g, view, Options{Disable: b.disable})
		if o.Files, err = p.Rewrite(); err != nil {
			return o, err
		}
		refusals = p.refusals()
	}
	v, err := awaitVerdict(ctx, checked, time.After(patience))
	if err != nil {
		return o, err
	}
	var warnings strings.Builder
	o.Refusal = v.report(refusals, b.g.Dir, &warnings)
	o.Warnings, o.unchecked = warnings.String(), v.failure != nil
	return o, nil
}
