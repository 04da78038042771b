// NAS FT; -steps 6 is class S.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/bench/apps/ft/fft"
	"github.com/commopt/commopt/runtime/par"
)

type field = par.Array3[complex128]

type transformer struct {
	n     int
	plan  *fft.Plan
	lines par.Domain2
	buf   *par.Scratch[complex128]
}

func (t *transformer) apply(u *field, inverse bool) {
	par.For2(t.lines, func(i, j int) {
		x := t.buf.Make(t.n)
		for k := range x {
			x[k] = u.Get(i, j, k)
		}
		t.plan.Transform(x, inverse)
		for k, v := range x {
			u.Set(i, j, k, v)
		}
	})
	par.For2(t.lines, func(i, k int) {
		x := t.buf.Make(t.n)
		for j := range x {
			x[j] = u.Get(i, j, k)
		}
		t.plan.Transform(x, inverse)
		for j, v := range x {
			u.Set(i, j, k, v)
		}
	})
	par.For2(t.lines, func(j, k int) {
		x := t.buf.Make(t.n)
		for i := range x {
			x[i] = u.Get(i, j, k)
		}
		t.plan.Transform(x, inverse)
		for i, v := range x {
			u.Set(i, j, k, v)
		}
	})
}

func run(w *par.World, n, iters int) error {
	if n < 2 || n&(n-1) != 0 {
		return fmt.Errorf("size %d is not a power of two", n)
	}
	d := par.Block3(w, n, n, n)
	u0, u1 := par.NewArray3[complex128](d), par.NewArray3[complex128](d)
	decay := par.NewArray3[float64](d)
	t := &transformer{n, fft.NewPlan(n), par.Block2(w, n, n), par.NewScratch[complex128](w)}
	par.For3(d, func(i, j, k int) {
		g := fft.LCG(314159265).Skip(2 * ((i*n+j)*n + k))
		u0.Set(i, j, k, complex(g.Next(), g.Next()))
		decay.Set(i, j, k, fft.Decay(i, j, k, n))
	})
	start := w.Clock()
	t.apply(u0, false)
	sum, probes := par.NewSum[complex128](w), par.Block(w, 1024)
	for it := range iters {
		par.For3(d, func(i, j, k int) {
			v := u0.Get(i, j, k) * complex(decay.Get(i, j, k), 0)
			u0.Set(i, j, k, v)
			u1.Set(i, j, k, v)
		})
		t.apply(u1, true)
		par.For(probes, func(p int) {
			p++
			sum.Put(u1.Get(5*p%n, 3*p%n, p%n))
		})
		s := sum.Take() / complex(float64(n*n*n), 0)
		w.Printf("%d %v%s\n", it+1, s, fft.Verdict(n, it, s))
	}
	if took := w.Clock() - start; w.Rank() == 0 {
		fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
	}
	return nil
}

func main() {
	n := flag.Int("size", 64, "points per side")
	iters := flag.Int("steps", 1, "time steps; class S has 6")
	flag.Parse()
	par.Main(func(w *par.World) error { return run(w, *n, *iters) })
}
