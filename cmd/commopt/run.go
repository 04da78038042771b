package main

import (
	"context"
	"errors"
	"flag"
	"os"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/job/launch"
)

var runCommand = &command{
	name:     "run",
	operands: "[flags] [go build flags] PACKAGE|FILES.go|BINARY [arguments]",
	summary:  "rewrite, build and launch a program on several processes",
	help: `
Run starts a process for each rank, and exits with the status of the first that
fails. A package is first built as by commopt build; a binary is launched as it is.

	commopt run -n 4 ./examples/pagerank edges.txt
	commopt run -n 4 -mode naive -stats naive.json ./heat -steps 10
	commopt run -n 4 -cpuprofile cpu.prof ./heat && go tool pprof -tagfocus rank=1 cpu.prof
	commopt run -hosts node1:8,node2:8 -restarts 2 ./heat -checkpoint heat.ckpt

With -hosts or -hostfile it reaches each host by ssh, and copies the binary to
those that lack it. Under srun, mpirun or mpiexec, start the binary itself.
`,
	setup: func(flags *flag.FlagSet) action {
		var opts launch.Options
		opts.AddFlags(flags)
		disable := disableFlag(flags)
		return withArgs(gocmd.Run, flags, func(ctx context.Context, args gocmd.Args) error {
			return run(ctx, opts, *disable, args)
		})
	},
}

func run(ctx context.Context, opts launch.Options, disable plan.Optimizations, args gocmd.Args) error {
	if len(args.Packages) == 0 {
		return usageError{errors.New("name a package or a binary to run")}
	}
	if args.Dir != "" { // as with go run, the program starts there too
		if err := os.Chdir(args.Dir); err != nil {
			return err
		}
	}
	if err := opts.Check(); err != nil {
		return usageError{err}
	}
	opts.CatchSignals()
	binary, cleanup, err := optimize.Executable(ctx, args.Flags, args.Packages, disable, os.Stderr)
	if err != nil {
		return err
	}
	defer cleanup()
	opts.Disabled = disable.String()
	status, err := launch.Run(ctx, opts, binary, args.Rest, os.Stdin, os.Stdout, os.Stderr)
	if err != nil {
		return err
	}
	return exitStatus(status)
}
