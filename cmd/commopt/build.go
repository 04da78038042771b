package main

import (
	"context"
	"flag"
	"os"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
)

var buildCommand = &command{
	name:     "build",
	operands: "[go build flags] [packages]",
	summary:  "go build, on rewritten code",
	help: `
Build rewrites the packages and runs go build on the result. The sources stay as
they are. Fused multiply-add is turned off, so that all modes give the same bits.
A finding of vet that means a result that depends on the number of ranks stops it.
If no input has changed, the rewritten code comes from a cache; -a rewrites anyway.
With -mpi the binary is for mpirun or srun, and sends its messages through MPI.

	commopt build -o heat ./cmd/heat
	MPICC=mpicc.mpich commopt build -mpi -o heat ./cmd/heat
`,
	setup: wrapGo("build", gocmd.Build),
}

var testCommand = &command{
	name:     "test",
	operands: "[go test flags] [packages] [test binary flags]",
	summary:  "go test, on rewritten code",
	help: `
Test rewrites the packages and their tests, and runs go test on the result. The
sources stay as they are. With -cover nothing is rewritten, since Go's coverage
tool reads the source as written. A finding of vet that means a result that
depends on the number of ranks stops it before any test runs.

	commopt test -race -run Solver ./...
`,
	setup: wrapGo("test", gocmd.Test),
}

func wrapGo(verb string, syntax gocmd.Syntax) func(*flag.FlagSet) action {
	return func(flags *flag.FlagSet) action {
		disable := disableFlag(flags)
		mpi := flags.Bool("mpi", false, "carry messages over the installed MPI, compiling with $MPICC, else mpicc")
		return withArgs(syntax, flags, func(ctx context.Context, args gocmd.Args) error {
			if *mpi {
				args.Flags = append(args.Flags, gocmd.MPI)
			}
			return optimize.Go(ctx, verb, args, *disable, os.Stdout, os.Stderr)
		})
	}
}
