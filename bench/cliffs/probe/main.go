// Probe runs one form of a computation, so that its peak memory is its own.
package main

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

// A computation has been set up, and can take steps.
type computation struct {
	step   func(s int)
	result func() []float64
}

// The families of forms. Each sets up the one that it is given the name of.
var families = []struct {
	setUp func(w *par.World, form string) computation
	forms []string
}{
	{boundary, []string{"boundary-table", "boundary-variables"}},
	{colours, []string{"four-colours", "five-colours"}},
	{krylov, []string{"dots-many-blocks", "dots-one-block", "axpy-many-blocks", "axpy-one-block"}},
	{plainRows, []string{"row-plain"}},
	{reversedRows, []string{"row-by-range", "row-by-count", "row-by-range-to-second", "row-by-count-to-second"}},
	{box, []string{"box-written-out", "box-loops"}},
	{line, []string{"stencil", "cyclic", "shrinking", "cyclic-shrinking", "branch", "defer", "read-own-write", "flux", "sync", "two-blocks"}},
	{thin, []string{"thin"}},
	{scale, []string{"scale-elements", "scale-rows"}},
}

func main() {
	var steps int
	trial.CountFlag(&steps, "steps", 8, "the `number` of steps, of which the first and the fastest count")
	flag.Parse()
	setUps := map[string]func(*par.World, string) computation{}
	for _, f := range families {
		for _, form := range f.forms {
			setUps[form] = f.setUp
		}
	}
	par.Main(func(w *par.World) error {
		setUp := setUps[flag.Arg(0)]
		if setUp == nil {
			return fmt.Errorf("name one of %v", slices.Sorted(maps.Keys(setUps)))
		}
		return measure(w, setUp(w, flag.Arg(0)), steps)
	})
}

func measure(w *par.World, c computation, steps int) error {
	var times []time.Duration
	for s := range steps {
		start := w.Clock()
		c.step(s)
		times = append(times, w.Clock()-start)
	}
	peak, err := trial.PeakBytes(w.Comm())
	if err != nil {
		return err
	}
	var digest uint64
	for _, x := range c.result() {
		digest = (digest ^ math.Float64bits(x)) * 0x9e3779b97f4a7c15
		digest ^= digest >> 32
	}
	w.Printf("%.6g ms at first, %.6g ms/step, %.1f MB, digest %x\n", times[0].Seconds()*1e3, slices.Min(times).Seconds()*1e3, peak/1e6, digest)
	return nil
}

// start is what an element holds at first. Every array is written, so that its pages exist before a step.
func start(i int) float64 { return float64(i%97) / 64 }

func vector(d par.Domain) *par.Array[float64] {
	a := par.NewArray[float64](d)
	par.For(d, func(i int) { a.Set(i, start(i)) })
	return a
}

func matrix(d par.Domain2) *par.Array2[float64] {
	a := par.NewArray2[float64](d)
	_, n := d.Dims()
	par.For2(d, func(i, j int) { a.Set(i, j, start(i*n+j)) })
	return a
}
