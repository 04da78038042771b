// Plasma follows two cold electron beams that pass through each other, by the
// particle-in-cell method in one periodic dimension. Cloud-in-cell weights
// conserve charge and momentum, which it checks.
package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

const (
	cells = 48
	box   = 2 * math.Pi
	dx    = box / cells
	dt    = 0.1
)

type particle struct{ x, v float64 }

// weights yields the two grid points beside p, and its share in each.
func (p particle) weights(yield func(int, float64) bool) {
	left, fraction := math.Modf(p.x / dx)
	if yield(int(left)%cells, 1-fraction) {
		yield((int(left)+1)%cells, fraction)
	}
}

// solveField integrates Gauss's law, which is a job for one processor.
func solveField(density []float64) []float64 {
	field, edge, mean := make([]float64, cells), 0.0, 0.0
	for c, rho := range density {
		field[c] = edge + rho*dx/2
		edge += rho * dx
		mean += field[c] / cells
	}
	for c := range field {
		field[c] -= mean
	}
	return field
}

func main() {
	n := flag.Int("n", 4000, "particles, an even number")
	steps := flag.Int("steps", 25, "time steps")
	flag.Parse()

	par.Main(func(w *par.World) error {
		grid, beam := par.Block(w, cells), par.Block(w, *n)
		density, field := par.NewArray[float64](grid), par.NewArray[float64](grid)
		electrons := par.NewArray[particle](beam)
		par.For(beam, func(i int) {
			x := box * (float64(i) + 0.5) / float64(*n)
			electrons.Set(i, particle{x + 0.02*math.Sin(x), 0.6 * float64(1-i%2*2)})
		})

		charge := -cells / float64(*n)
		for step := 0; step < *steps; step++ {
			par.For(grid, func(c int) { density.Set(c, 1) })
			par.For(beam, func(i int) {
				for c, share := range electrons.Get(i).weights {
					par.Add(density.At(c), charge*share)
				}
			})
			solved := solveField(density.Gather())
			par.For(grid, func(c int) { field.Set(c, solved[c]) })
			par.For(beam, func(i int) {
				p := electrons.Get(i)
				for c, share := range p.weights {
					p.v -= dt * share * field.Get(c)
				}
				p.x = math.Mod(p.x+dt*p.v+box, box)
				electrons.Set(i, p)
			})
		}

		net, energy, momentum := par.NewSum[float64](w), par.NewSum[float64](w), par.NewSum[float64](w)
		par.For(grid, func(c int) {
			net.Put(density.Get(c))
			energy.Put(field.Get(c) * field.Get(c) * dx / 2)
		})
		par.For(beam, func(i int) { momentum.Put(electrons.Get(i).v / float64(*n)) })
		w.Printf("field energy %v\n", energy.Take())
		if q, p := net.Take(), momentum.Take(); math.Abs(q) > 1e-9 || math.Abs(p) > 1e-9 {
			return fmt.Errorf("the net charge is %v and the momentum %v", q, p)
		}
		return nil
	})
}
