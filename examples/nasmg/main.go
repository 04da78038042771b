// Nasmg runs the multigrid kernel of the NAS Parallel Benchmarks (Bailey et al.,
// report RNR-94-007): V-cycles for Poisson's equation on a periodic cube. It
// checks the norm of the last residual against the published one.
//
//	commopt run -n 4 ./examples/nasmg -class A
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"

	"github.com/commopt/commopt/runtime/par"
)

var (
	name  = flag.String("class", "S", "the size of the problem: S, W or A")
	side  = flag.Int("n", 0, "points per side, in place of the class's; the norm is then not checked")
	steps = flag.Int("steps", 0, "V-cycles, in place of the class's; the norm is then not checked")
	timed = flag.Bool("time", false, "print the time of the benchmark on standard error")
)

// A class is a size of the problem.
type class struct {
	side, cycles int
	norm         float64 // the published result, or 0 if there is none
}

var classes = map[string]class{
	"S": {32, 4, 0.5307707005734e-04},
	"W": {128, 4, 0.6467329375339e-05},
	"A": {256, 4, 0.2433365309069e-05},
}

// choose returns the named class, with any side or number of cycles that is not zero in place of its own.
func choose(name string, side, cycles int) (class, error) {
	c, ok := classes[name]
	side, cycles = cmp.Or(side, c.side), cmp.Or(cycles, c.cycles)
	switch {
	case !ok:
		return class{}, fmt.Errorf("there is no class %q; choose S, W or A", name)
	case side < 4 || side&(side-1) != 0:
		return class{}, errors.New("-n has to be a power of two, and at least 4")
	case cycles < 0:
		return class{}, errors.New("-steps cannot be negative")
	case side != c.side || cycles != c.cycles:
		return class{side: side, cycles: cycles}, nil
	}
	return c, nil
}

func (c class) verify(norm float64) error {
	const tolerance = 1e-8
	if !(math.Abs(norm-c.norm) <= tolerance*c.norm) {
		return fmt.Errorf("the norm is %.12e, but should be %.12e", norm, c.norm)
	}
	return nil
}

func run(w *par.World) error {
	c, err := choose(*name, *side, *steps)
	if err != nil {
		return err
	}
	top, v := newLevel(w, c.side), charges(w, c.side)
	if *timed {
		top.solve(w, v, 1) // the benchmark leaves a first cycle out of its time
		top.u.Fill(0)
	}

	start := w.Clock()
	before, after := top.solve(w, v, c.cycles)
	if took := w.Clock() - start; *timed && w.Rank() == 0 {
		fmt.Fprintf(os.Stderr, "%.4f seconds\n", took.Seconds())
	}

	w.Printf("residual norm %.12e at the start, %.12e after cycle %d\n", before, after, c.cycles)
	if c.norm == 0 {
		return nil
	}
	if err := c.verify(after); err != nil {
		return err
	}
	w.Printf("class %s verified\n", *name)
	return nil
}

func main() {
	flag.Parse()
	par.Main(run)
}
