// Sizes shows whether a stencil slows down at sizes near a power of two, where rows and
// arrays can fall on the same sets of a cache.
//
//	go run ./bench/sizes [-n RANKS] [-rounds N] [heat2d] [heat3d]
//
// It runs each power from 256² to 4096² and from 64³ to 256³, the two sizes on either side, and
// a size about 2.5% away on either side. It prints the time for an element, and the slowest
// over the fastest.
package main

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// A stencil is a program of bench/kernels.
type stencil struct {
	name   string
	dims   float64
	powers []int
}

var stencils = []stencil{
	{"heat2d", 2, []int{256, 512, 1024, 2048, 4096}},
	{"heat3d", 3, []int{64, 128, 256}},
}

// target bounds the slowest size near a power over the fastest.
const target = 1.2

var ranks = flag.Int("n", 1, "the `number` of ranks")

func main() { rig.Main("sizes", 5, run) }

// around returns the sizes near p. The outer ones are far enough to be free of its effects.
func around(p int) []int {
	far := max(p/40, 3)
	return []int{p - far, p - 2, p - 1, p, p + 1, p + 2, p + far}
}

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("stencil", stencils, func(s stencil) string { return s.name }, flag.Args())
	if err != nil {
		return err
	}
	if err := r.BuildGo(); err != nil {
		return err
	}
	fmt.Printf("%s\n\nNanoseconds per element; ranks: %d.\n\n", r.Setting(), *ranks)
	table.Header("stencil", "n", "below", "n-2", "n-1", "n", "n+1", "n+2", "above", "slowest over fastest", fmt.Sprint("at most ", target))
	for _, s := range chosen {
		if err := r.BuildPar("par", "./bench/kernels/"+s.name); err != nil {
			return err
		}
		for _, p := range s.powers {
			times, err := s.measure(r, around(p))
			if err != nil {
				return err
			}
			row := []any{s.name, p}
			for _, ns := range times {
				row = append(row, ns)
			}
			spread := slices.Max(times) / slices.Min(times)
			table.Row(append(row, spread, table.Verdict(spread <= target))...)
		}
	}
	return nil
}

// measure returns the median nanoseconds per element at each size. The best round
// would hide a collision that depends on where a process's arrays happen to lie.
func (s stencil) measure(r *rig.Rig, sizes []int) (medians []float64, _ error) {
	times := map[int]table.Series{}
	for round := range r.Rounds {
		for _, n := range rig.Turns(round, sizes) {
			elements := math.Pow(float64(n-2), s.dims)
			steps := min(max(int(1<<23/elements), 2), 20)
			t, err := r.Time(r.Launch(*ranks, "auto", r.Path("par", s.name), "-n", strconv.Itoa(n), "-steps", strconv.Itoa(steps), "-trials", "8"))
			if err != nil {
				return nil, err
			}
			times[n] = append(times[n], t.Milliseconds*1e6/elements)
		}
	}
	for _, n := range sizes {
		medians = append(medians, times[n].Median())
	}
	return medians, nil
}
