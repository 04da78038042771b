// Chains shows where blocks may be put off, and what travels together.
package main

import (
	"math"
	"os"

	"github.com/commopt/commopt/runtime/par"
)

const n = 23

type field struct {
	e, h *par.Array[float64]
	dt   float64
}

// advance is quiet, so the loop that calls it may put its blocks off.
func (f *field) advance(inside par.Domain) {
	par.For(inside, func(i int) { par.Add(f.h.At(i), f.dt*(f.e.Get(i+1)-f.e.Get(i))) })
	par.For(inside, func(i int) { par.Add(f.e.At(i), f.dt*(f.h.Get(i)-f.h.Get(i-1))) })
}

func run(w *par.World) error {
	line := par.Block(w, n)
	inside := line.Slice(1, n-1)
	f := &field{par.NewArray[float64](line), par.NewArray[float64](line), 0.5}
	u, v, energy := par.NewArray[float64](line), par.NewArray[float64](line), par.NewSum[float64](w)
	loss := float64(len(os.Getenv("CHAINS_LOSS"))) // which may differ between ranks
	for step := range 12 {
		f.advance(inside)
		par.Add(f.e.At(n/2), float64(step))
		f.dt *= 0.99

		// The two halos go in one message.
		par.For(inside, func(i int) { v.Set(i, f.e.Get(i-1)+f.h.Get(i+1)-loss*u.Get(i)) })
		if step%4 == 3 {
			par.For(line, func(i int) { energy.Put(v.Get(i) * v.Get(i)) })
			norm := math.Sqrt(energy.Take())
			par.For(line, func(i int) { u.Set(i, v.Get(i)/2) })
			w.Printf("%d %v\n", step, norm)
		}
		u, v = v, u
	}
	w.Printf("%v\n", u.Gather())
	return nil
}

func main() { par.Main(run) }
