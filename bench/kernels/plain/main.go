// Plain times the kernels as sequential Go over slices, with no part of commopt in
// the loops. It takes the flags of the par program of the same name.
//
//	plain KERNEL [flags]
package main

import (
	"flag"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/commopt/commopt/bench/internal/trial"
)

var (
	opts = trial.Flags(128, 10).StepsFlag(1)
	same = flag.Bool("same", false, "gather: keep the indices of the first trial")
)

var kernels = map[string]func(n int) trial.Kernel{
	"heat2d":    heat2d,
	"heat3d":    heat3d,
	"gather":    gather,
	"histogram": histogram,
	"nascg":     nascg,
	"pagerank":  pagerank,
	"transpose": transpose,
	"wave":      wave,
	"fdtd":      fdtd,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || kernels[os.Args[1]] == nil {
		log.Fatalf("usage: plain KERNEL [flags], with a kernel from %v", slices.Sorted(maps.Keys(kernels)))
	}
	_ = flag.CommandLine.Parse(os.Args[2:]) // exits on an error
	if err := opts.Run(nil, kernels[os.Args[1]](opts.N)); err != nil {
		log.Fatal("plain: ", err)
	}
}

// check counts the indices below n at which a result is not right.
func check(n int, right func(k int) bool) error {
	wrong := 0
	for k := range n {
		if !right(k) {
			wrong++
		}
	}
	return trial.Wrong(wrong)
}
