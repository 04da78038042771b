// Crosscheck compares all modes with the sequential reference on random programs.
// It shrinks one failure of each kind to a small program, and saves it.
//
//	go run ./internal/testtools/cmd/crosscheck -blocks 20000
//
// It reports the share of blocks compiled, their strategies, and why the others stayed batched. A
// failure is saved below -out, as a module whose failure.txt says how to repeat it. Once it is
// fixed, copy the .txtar file from there into internal/testtools/crosscheck/testdata.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/testtools/crosscheck"
	"github.com/commopt/commopt/internal/testtools/randprog"
)

var (
	blocks = flag.Int("blocks", 1000, "check at least this many blocks")
	first  = flag.Uint64("seed", 1, "seed of the first program; the others count up from it")
	batch  = flag.Int("batch", 60, "programs per build")
	out    = flag.String("out", filepath.Join(os.TempDir(), "crosscheck"), "save failures below this `folder`")
	shrink = flag.Duration("shrink", 2*time.Minute, "most time to spend shrinking each kind of failure")
	kinds  = flag.Int("kinds", 3, "stop once this many kinds of failure are found, and save as many")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "crosscheck:", err)
		os.Exit(1)
	}
}

func run() error {
	if *batch < 1 || *kinds < 1 || flag.NArg() > 0 {
		return errors.New("-batch and -kinds have to be positive, and there are no arguments")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	var tally crosscheck.Tally
	found := map[string]int{}
	for seed := *first; tally.Blocks < *blocks && len(found) < *kinds && len(tally.Failures) < *batch; {
		programs := make([]randprog.Program, *batch)
		for i := range programs {
			programs[i] = crosscheck.Generate(seed)
			seed++
		}
		known := len(tally.Failures)
		if err := tally.Check(ctx, programs); err != nil {
			return err
		}
		for _, f := range tally.Failures[known:] {
			found[f.Kind]++
			fmt.Printf("%s: %s\n", f.Program.Name, f.Kind)
		}
		fmt.Printf("seeds %d to %d: %v\n", *first, seed-1, &tally)
	}
	printCounts("arcs", tally.Strategies)
	printCounts("loops", tally.Optimizations)
	printCounts("batched blocks", tally.Reasons)
	printCounts("failures", found)
	if len(found) == 0 {
		return nil
	}

	for _, kind := range commonestFirst(found)[:min(len(found), *kinds)] {
		i := slices.IndexFunc(tally.Failures, func(f crosscheck.Failure) bool { return f.Kind == kind })
		if err := shrinkAndSave(ctx, tally.Failures[i]); err != nil {
			return err
		}
	}
	return fmt.Errorf("%d programs failed", len(tally.Failures))
}

func shrinkAndSave(ctx context.Context, f crosscheck.Failure) error {
	ctx, cancel := context.WithTimeout(ctx, *shrink)
	defer cancel()
	f, err := crosscheck.Shrink(ctx, f)
	dir := filepath.Join(*out, f.Program.Name)
	if err := errors.Join(err, os.RemoveAll(dir), crosscheck.Save(dir, f)); err != nil {
		return err
	}
	fmt.Printf("\nsaved %s: %v\n", dir, f)
	return nil
}

func printCounts[K ~string](title string, counts map[K]int) {
	if len(counts) > 0 {
		fmt.Printf("%s:\n", title)
	}
	for _, key := range commonestFirst(counts) {
		fmt.Printf("%8d  %s\n", counts[key], key)
	}
}

func commonestFirst[K ~string](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}
