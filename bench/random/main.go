// Random times random kernels, whose accesses all have closed forms, beside their twins
// in plain Go. It compares their bits, and prints the slowest and a summary by feature.
//
//	go run ./bench/random [-kernels 500] [-seed 1] [-with FEATURES] [-ranks 1,2]
//	go run ./bench/random -seed 17 -kernels 1 -print
//	go run ./bench/random -seed 17 -kernels 1 -save DIR
//
// A saved module is built with commopt build, and its binary times its own kernels.
//
// A step visits about 131,072 elements (-visits), so most kernels' data stays in a cache, where
// the cost of the code shows most. A kernel and its twin take turns, and each makes five steps
// in a round. For each step the best round counts. The ratio is that of the last three steps,
// and the first step is compared with their mean. Kernels near the limit of 1.5 are measured
// again later. On one rank, on Linux, time in which another program had the core is left out.
// Several ranks run in one process, and need their cores free.
//
// The command fails if any bits differ. -check also compares them at small sizes, on up to
// eight ranks.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/optimize"
	"github.com/commopt/commopt/internal/testtools/kernels"
	"github.com/commopt/commopt/internal/testtools/kernels/kit"
)

var (
	count   = flag.Int("kernels", 500, "the `number` of kernels")
	seed    = flag.Uint64("seed", 1, "the first kernel's seed; the others follow it")
	only    = flag.String("seeds", "", "take these `seeds` instead, with commas between them")
	with    = flag.String("with", "", "take only kernels that have all these `features`, with commas between them")
	without = flag.String("without", "", "take only kernels that have none of these `features`")
	ranks   = flag.String("ranks", "1", "the `numbers` of ranks, with commas between them")
	visits  = flag.Int("visits", 1<<17, "about the `number` of elements that a step visits")
	worst   = flag.Int("worst", 20, "the `number` of slow kernels to list")
	check   = flag.Bool("check", false, "also compare bits at small sizes, on up to 8 ranks")
	prints  = flag.Bool("print", false, "print the kernels and their twins, and run nothing")
	folder  = flag.String("save", "", "make `folder` a module of the kernels, and run nothing")
	options optimize.Options
)

func main() {
	flag.Var(&options.Disable, "disable", "turn off these `optimizations`")
	rig.Main("random", 3, run)
}

func run(r *rig.Rig) error {
	chosen, err := choose()
	if err != nil {
		return err
	}
	rankCounts, err := numbers("-ranks", *ranks)
	if err != nil {
		return err
	}
	switch {
	case *prints:
		for _, k := range chosen {
			fmt.Printf("// %s\n%s\n", strings.Join(k.Features, " "), k.Source())
		}
		return nil
	case *folder != "":
		return kernels.Save(*folder, chosen, *visits)
	}
	if err := kernels.Save(r.Path(), chosen, *visits); err != nil {
		return err
	}
	start := time.Now()
	batch, err := kernels.Build(r.Context(), r.Path(), options, gocmd.Flag{Name: "gcflags", Value: "./...=-dwarf=false"})
	if err != nil {
		return err
	}
	log.Printf("built %d kernels in %.0f s", len(chosen), time.Since(start).Seconds())
	s := session{r, batch, map[uint64]bool{}}
	if *check {
		var jobs []kit.Job
		for _, k := range chosen {
			jobs = append(jobs, k.Checks()...)
		}
		if _, err := s.run(jobs); err != nil {
			return err
		}
	}
	fmt.Println(r.Setting())
	for _, n := range rankCounts {
		timings, err := s.time(chosen, n)
		if err != nil {
			return err
		}
		report(timings, n)
	}
	if len(s.failed) > 0 {
		return fmt.Errorf("%d kernels failed", len(s.failed))
	}
	return nil
}

func numbers(name, list string) (all []int, _ error) {
	for _, word := range rig.List(list) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 {
			return nil, fmt.Errorf("%s takes positive numbers, not %q", name, word)
		}
		all = append(all, n)
	}
	return all, nil
}

func choose() (chosen []kernels.Kernel, _ error) {
	seeds, err := numbers("-seeds", *only)
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Compact(slices.Sorted(slices.Values(seeds))) {
		chosen = append(chosen, kernels.Generate(uint64(s)))
	}
	const patience = 20000 // seeds in a row without the features
	for s, misses := *seed, 0; seeds == nil && len(chosen) < *count && misses < patience; s++ {
		k := kernels.Generate(s)
		has := func(feature string) bool { return slices.Contains(k.Features, feature) }
		if misses++; len(slices.DeleteFunc(rig.List(*with), has)) == 0 && !slices.ContainsFunc(rig.List(*without), has) {
			chosen, misses = append(chosen, k), 0
		}
	}
	if chosen == nil {
		return nil, errors.New("no kernel is chosen; the summary by feature has the names for -with")
	}
	return chosen, nil
}

type session struct {
	*rig.Rig
	batch  *kernels.Batch
	failed map[uint64]bool
}

// run reports the first failure of each kernel.
func (s session) run(jobs []kit.Job) ([]kit.Result, error) {
	results, err := s.batch.Run(s.Context(), jobs)
	for i, r := range results {
		if r.Failure != "" && !s.failed[jobs[i].Seed] {
			s.failed[jobs[i].Seed] = true
			log.Printf("%v: %s", jobs[i], r.Failure)
		}
	}
	return results, err
}

// A timing is what is known of a kernel on some number of ranks.
type timing struct {
	kernels.Kernel
	result kit.Result
	plan   string
}

// time measures each kernel. Noise matters most near the limit, so the kernels there are measured again, later.
func (s session) time(chosen []kernels.Kernel, ranks int) (timings []*timing, _ error) {
	for _, k := range chosen {
		timings = append(timings, &timing{Kernel: k, plan: s.batch.Plan(k.Seed)})
	}
	pending := timings
	for range 3 {
		var jobs []kit.Job
		for _, t := range pending {
			job := kit.Job{Seed: t.Seed, Size: t.Size(*visits), Ranks: ranks, Rounds: s.Rounds}
			if ranks == 1 { // with more, a rank that loses its core delays the others
				job.Enough = 10
			}
			jobs = append(jobs, job)
		}
		results, err := s.run(jobs)
		if err != nil {
			return nil, err
		}
		for i, r := range results {
			pending[i].result.Kernel.Lower(r.Kernel)
			pending[i].result.Twin.Lower(r.Twin)
		}
		timings = slices.DeleteFunc(slices.Clone(timings), func(t *timing) bool { return s.failed[t.Seed] })
		pending = slices.DeleteFunc(slices.Clone(timings), func(t *timing) bool {
			return t.result.Ratio() < 0.8*limit || t.result.Ratio() > 2*limit
		})
	}
	return timings, nil
}
