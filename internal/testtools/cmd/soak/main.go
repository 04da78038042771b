// Soak kills a random rank of a job at a random moment, again and again, and
// stops at the first run that hangs, leaves an orphan, or resumes to other bits.
// The arguments, if any, are another launcher's, with {n} for the number of ranks.
//
//	go run ./internal/testtools/cmd/soak -runs 200
//	go run ./internal/testtools/cmd/soak -runs 20 mpiexec.hydra -n {n}
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"

	"github.com/commopt/commopt/internal/job/reaper"
	"github.com/commopt/commopt/internal/testtools/soak"
)

var (
	runs  = flag.Uint64("runs", 200, "how many jobs to kill")
	first = flag.Uint64("seed", 1, "seed of the first run; the others count up from it")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func run() error {
	if runtime.GOOS != "linux" {
		return errors.New("it takes Linux to find the ranks")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, remove, err := reaper.TempDir("commopt-soak-")
	if err != nil {
		return err
	}
	defer remove()
	tool, err := soak.BuildTool(ctx, dir)
	if err != nil {
		return err
	}
	s := &soak.Soak{Dir: dir, Launcher: flag.Args()}
	if s.Heat, err = soak.BuildHeat(ctx, tool, dir); err != nil {
		return err
	}
	if flag.NArg() == 0 {
		s.Launcher = []string{tool, "run", "-n", "{n}", "-restarts", "1"}
	}
	var resumed, named int
	for seed := *first; seed-*first < *runs; seed++ {
		plan := soak.NewPlan(seed)
		outcome, err := s.Run(ctx, plan)
		if err != nil {
			return fmt.Errorf("-seed %d (%v): %w", seed, plan, err)
		}
		fmt.Printf("seed %d: %v\n", seed, plan)
		if outcome.Resumed {
			resumed++
		}
		if outcome.Named {
			named++
		}
	}
	fmt.Printf("%d jobs killed, with no hang, no orphan and the same bits; %d resumed from a checkpoint, and commopt named the rank in %d\n", *runs, resumed, named)
	return nil
}
