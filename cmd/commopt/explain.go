package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/explain"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
)

var explainCommand = &command{
	name:     "explain",
	operands: "[flags] [go build flags] [packages]",
	summary:  "show how each block communicates, and what makes it slow",
	help: `
Explain lists each block's arcs: the tag and strategy, the updates that are its
sources, where its request is sent and what keeps it from going earlier, and the
reads that are its sinks. It says whether each loop runs in vectors, and marks the
accesses that go through a log, a worklist or rounds, with the change that would
avoid that. For a block that stays batched, it names the construct at fault and
what to change.

	commopt explain ./...
	commopt explain -deps ./cmd/heat
`,
	setup: func(flags *flag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print one JSON object")
		deps := flags.Bool("deps", false, "include the blocks of the packages' dependencies")
		tests, disable := testsFlag(flags), disableFlag(flags)
		return withArgs(gocmd.Build, flags, func(ctx context.Context, args gocmd.Args) error {
			g, p, err := planFor(ctx, args, optimize.Options{Tests: *tests, Disable: *disable})
			if err != nil {
				return err
			}
			var all []*plan.Block
			for _, pkg := range p.Plans {
				all = append(all, pkg.Blocks...)
			}
			shown := p.Blocks
			if *deps {
				shown = all
			}
			report := explain.New(shown, g.Dir)
			if *asJSON {
				return report.WriteJSON(os.Stdout)
			}
			_, err = fmt.Print(report.Text(func(name string) ([]byte, error) {
				if !filepath.IsAbs(name) {
					name = filepath.Join(g.Dir, name)
				}
				return g.Overlay.ReadFile(name)
			}))
			if more := len(all) - len(shown); more > 0 {
				fmt.Fprintf(os.Stderr, "dependencies have %d more, which -deps shows\n", more)
			}
			return err
		})
	},
}

func testsFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("test", false, "include _test.go files")
}

func disableFlag(flags *flag.FlagSet) *plan.Optimizations {
	disable := new(plan.Optimizations)
	flags.Var(disable, "disable", "turn off a `list` of optimizations, from "+(^*disable).String())
	return disable
}

func planFor(ctx context.Context, args gocmd.Args, opts optimize.Options) (*gocmd.Go, *optimize.Plan, error) {
	g, err := gocmd.New(ctx, args.Dir, args.Flags)
	if err != nil {
		return nil, nil, err
	}
	p, err := optimize.NewPlan(ctx, g, args.Packages, opts)
	return g, p, err
}
