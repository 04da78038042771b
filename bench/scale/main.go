// Scale runs compiled kernels on 16, 256 and 1,024 ranks in one process, with the
// same share of the data on each, and prints what a rank costs as Markdown tables.
//
//	go run ./bench/scale [-rounds N] [PATTERN...]
//
// Nothing here is a projection: the counts are exact, and the times are those of
// the whole process, divided among its ranks.
//
// A rank has about 256 elements. Its traffic for a stencil, a transpose, a broadcast or a nearby
// gather that repeats should stop growing once it has all its neighbours. With new indices, it
// stops once the fence's tree has all its 32 branches. A reduction gains a round for each
// doubling. COMMOPT_TEST_LONG=1 go test ./bench/scale checks those between 64 and 256 ranks.
package main

import (
	"flag"
	"fmt"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

var sizes = []int{16, 256, 1024}

func main() { rig.Main("scale", 1, run) }

func run(r *rig.Rig) error {
	chosen, err := rig.Choose("pattern", patterns, func(p pattern) string { return p.name }, flag.Args())
	if err != nil {
		return err
	}
	if err := build(r); err != nil {
		return err
	}
	fmt.Print(r.Setting(), "\n\n")
	if err := tabulate(r, chosen, traffic, "the busiest rank, in a step", "messages", "bytes"); err != nil {
		return err
	}
	fmt.Println()
	return tabulate(r, chosen, costs, "the mean rank", "memory, kB", "a step, µs", "the rest of the job, µs")
}

// tabulate prints a column for each of the figures that measure returns, at each size.
func tabulate(r *rig.Rig, chosen []pattern, measure func(*rig.Rig, pattern, int) ([]any, error), title string, figures ...string) error {
	column := func(figure, size int) int { return 1 + figure*len(sizes) + size }
	cells := make([]any, column(len(figures), 0))
	cells[0] = title
	for f, figure := range figures {
		for s, ranks := range sizes {
			cells[column(f, s)] = ranks
		}
		cells[column(f, 0)] = fmt.Sprintf("%s: %d ranks", figure, sizes[0])
	}
	table.Header(cells...)
	for _, p := range chosen {
		cells[0] = p.title
		for s, ranks := range sizes {
			values, err := measure(r, p, ranks)
			if err != nil {
				return err
			}
			for f, value := range values {
				cells[column(f, s)] = value
			}
		}
		table.Row(cells...)
	}
	return nil
}

func traffic(r *rig.Rig, p pattern, ranks int) ([]any, error) {
	most, err := p.busiest(r, ranks)
	return []any{most.Messages, most.Bytes}, err
}

// costs divides a job among its ranks, after taking away the memory of a job of one.
func costs(r *rig.Rig, p pattern, ranks int) ([]any, error) {
	const trials = 2 // the first plans its routes and schedules
	steps := max(2, 2048/ranks)
	var memory, step, rest table.Series
	for range r.Rounds {
		one, err := r.Time(p.on(r, 1).Steps(trials, steps))
		if err != nil {
			return nil, err
		}
		all, err := r.Time(p.on(r, ranks).Steps(trials, steps))
		if err != nil {
			return nil, err
		}
		if all.Megabytes > 0 {
			memory = append(memory, (all.Megabytes-one.Megabytes)*1e3/float64(ranks-1))
		}
		microseconds := all.Milliseconds * 1e3
		step = append(step, microseconds/float64(ranks))
		rest = append(rest, (all.Wall.Seconds()*1e6-microseconds*float64(trials*steps))/float64(ranks))
	}
	return []any{memory, step, rest}, nil
}
