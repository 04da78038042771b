package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/report"
	"github.com/commopt/commopt/internal/job/control/profile"
)

var reportCommand = &command{
	name:     "report",
	operands: "[flags] [go build flags] STATS.json [PACKAGE|FILES.go]",
	summary:  "turn the statistics of a run into a web page",
	help: `
Report writes one self-contained HTML page from the file of run -stats: the
costliest lines first, each arc drawn on the source with its messages, bytes and
time waited, the generated code, the traffic between ranks and their balance.
It finds the program by itself when run in its module, and refuses statistics
of source that has changed since.

	commopt run -n 4 -stats run.json ./heat
	commopt report run.json
`,
	setup: func(flags *flag.FlagSet) action {
		output := flags.String("o", "", "write the page to this `file` (default: the statistics' name, with .html)")
		disable := disableFlag(flags)
		return withArgs(gocmd.Build, flags, func(ctx context.Context, args gocmd.Args) error {
			if len(args.Packages) == 0 {
				return usageError{errors.New("name the file that run -stats wrote")}
			}
			if args.Dir != "" {
				if err := os.Chdir(args.Dir); err != nil {
					return err
				}
			}
			stats := args.Packages[0]
			page := cmp.Or(*output, strings.TrimSuffix(stats, filepath.Ext(stats))+".html")
			return writeReport(ctx, stats, page, report.Options{Flags: args.Flags, Patterns: args.Packages[1:], Disable: *disable})
		})
	},
}

func writeReport(ctx context.Context, stats, output string, opts report.Options) error {
	if info, err := os.Stat(stats); err == nil && info.IsDir() || strings.HasSuffix(stats, ".go") {
		return usageError{fmt.Errorf("the file that run -stats wrote comes first, not %s", stats)}
	}
	if atomicfile.Same(stats, output) {
		return usageError{fmt.Errorf("the page would replace %s; name another file with -o", stats)}
	}
	job, err := profile.Read(stats)
	if err != nil {
		return err
	}
	if err := atomicfile.Check(output); err != nil {
		return err
	}
	page, err := report.New(ctx, job, opts)
	if _, stale := errors.AsType[report.Mismatch](err); stale {
		return fmt.Errorf("%s is stale: %w", stats, err)
	} else if err != nil {
		return err
	}
	if err := atomicfile.Write(output, func(out *bufio.Writer) error { return page.Write(out) }); err != nil {
		return err
	}
	for _, doubt := range page.Doubts {
		fmt.Fprintln(os.Stderr, "commopt report:", doubt)
	}
	fmt.Fprintln(os.Stderr, "wrote", output)
	return nil
}
