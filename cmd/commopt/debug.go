package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/commopt/commopt/internal/command/delve"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/job/control/rendezvous"
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/launch/procs"
	"github.com/commopt/commopt/internal/job/reaper"
)

var debugCommand = &command{
	name:     "debug",
	operands: "[flags] [go build flags] PACKAGE|FILES.go|BINARY [arguments]",
	summary:  "run a program with one of its ranks under Delve",
	help: `
Debug builds the blocks as they are written, without Go's optimizations, and runs
one rank under Delve. The other ranks wait while it is stopped, and end when you
quit. A thread runs on the rank that owns its index, so only that rank stops in it.

	commopt debug ./heat -steps 10
	commopt debug -n 4 -rank 2 ./heat

	(dlv) break main.go:21 if i == 3 && j == 4
	(dlv) continue
	(dlv) locals
	(dlv) element u[i, j-1]

The command element is commopt's: it prints an element or a row that the rank holds.
To stop where a thread fails, break at runtime.gopanic. Delve's restart needs -n 1.
With -listen, attach an editor to the address, as to any remote Delve.
`,
	setup: func(flags *flag.FlagSet) action {
		var s delve.Session
		ranks := flags.Int("n", 1, "the number of `ranks`")
		flags.IntVar(&s.Rank, "rank", 0, "the `rank` to run under Delve")
		flags.StringVar(&s.Listen, "listen", "", "give no prompt, but wait for an editor at this `address`, such as 127.0.0.1:2345")
		return withArgs(gocmd.Run, flags, func(ctx context.Context, args gocmd.Args) (err error) {
			if s.Settings, err = settings.FromEnvironment(); err != nil {
				return usageError{err}
			}
			s.Settings.Ranks, s.Args = *ranks, args.Rest
			if err := checkSession(s, args); err != nil {
				return usageError{err}
			}
			return runSession(ctx, s, args)
		})
	},
}

func checkSession(s delve.Session, args gocmd.Args) error {
	if len(args.Packages) == 0 {
		return errors.New("name a package or a binary to debug")
	}
	if err := errors.Join(s.Settings.Check(), rendezvous.CheckAlone()); err != nil {
		return err
	}
	if s.Rank < 0 || s.Rank >= s.Settings.Ranks {
		return fmt.Errorf("-rank is %d, but with -n %d the ranks are 0 to %d", s.Rank, s.Settings.Ranks, s.Settings.Ranks-1)
	}
	return procs.CheckCount(s.Settings.Ranks)
}

func runSession(ctx context.Context, s delve.Session, args gocmd.Args) (err error) {
	if s.Delve, err = delve.Find(); err != nil {
		return err
	}
	if args.Dir != "" {
		if err := os.Chdir(args.Dir); err != nil {
			return err
		}
	}
	dir, cleanup, err := reaper.TempDir("commopt-debug-")
	if err != nil {
		return err
	}
	defer cleanup()
	if s.Binary, err = debuggable(ctx, dir, args); err != nil {
		return err
	}
	status, err := s.Run(dir)
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// unoptimized is for the named package, the user's own modules, and par, which the command element calls.
// The rest is in the build cache, and stays fast.
var unoptimized = []gocmd.Flag{
	{Name: "gcflags", Value: "-N -l"},
	{Name: "gcflags", Value: "work=-N -l"},
	{Name: "gcflags", Value: "github.com/commopt/commopt/runtime/par=-N -l"},
}

// debuggable returns the binary that args name, which it builds in dir unless it is one already.
func debuggable(ctx context.Context, dir string, args gocmd.Args) (string, error) {
	if gocmd.IsBinary(args.Packages[0]) {
		return gocmd.Prebuilt(args.Packages[0], args.Flags)
	}
	binary := filepath.Join(dir, "program")
	flags := slices.Concat(unoptimized, args.Flags, []gocmd.Flag{{Name: "buildmode", Value: "exe"}, {Name: "o", Value: binary}})
	g, err := gocmd.New(ctx, "", flags)
	if err != nil {
		return "", err
	}
	return binary, g.WithoutFusing().Run(ctx, os.Stderr, os.Stderr, "build", args.Packages...)
}
