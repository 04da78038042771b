// Probe repeats one way of communicating, each step on the result of the last,
// and checks the outcome. The patterns and scale benchmarks run it.
//
//	commopt run -n 4 ./bench/patterns/probe PATTERN [flags]
package main

import (
	"flag"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

var (
	opts        = trial.Flags(4096, 5).StepsFlag(10)
	same        = flag.Bool("same", false, "keep the random indices from step to step")
	swap        = flag.Bool("swap", false, "figure: write and read two arrays in turn")
	reach, work int
)

var patterns = map[string]func(w *par.World, n int) trial.Kernel{
	"broadcast": broadcast,
	"fields":    fields,
	"pipelined": pipelined,
	"figure":    figure,
	"gather":    gather,
	"histogram": histogram,
	"product":   product,
	"reduce":    reduce,
	"transpose": transpose,
}

func main() {
	log.SetFlags(0)
	trial.CountFlag(&reach, "reach", 1<<30, "random indices lie less than this `distance` after the thread's own")
	trial.CountFlag(&work, "work", 100, "figure, pipelined: the `iterations` of a thread's local work")
	if len(os.Args) < 2 || patterns[os.Args[1]] == nil {
		log.Fatalf("usage: probe PATTERN [flags], with a pattern from %v", slices.Sorted(maps.Keys(patterns)))
	}
	_ = flag.CommandLine.Parse(os.Args[2:]) // exits on an error
	opts.Main(func(w *par.World) error { return opts.Run(w.Comm(), patterns[os.Args[1]](w, opts.N)) })
}

// check counts the indices of d at which a result is not right.
func check(w *par.World, d par.Domain, right func(i int) bool) error {
	wrong := par.NewSum[int](w)
	par.For(d, func(i int) {
		if !right(i) {
			wrong.Put(1)
		}
	})
	return trial.Wrong(wrong.Take())
}
