// Fdtd times a step of Maxwell's equations on an n×n Yee grid, in the transverse
// magnetic mode, between walls that conduct perfectly.
package main

import (
	"flag"

	"github.com/commopt/commopt/bench/internal/input"
	"github.com/commopt/commopt/bench/internal/trial"
	"github.com/commopt/commopt/runtime/par"
)

var opts = trial.Flags(2048, 3).StepsFlag(48)

func run(w *par.World) error {
	const c = input.Courant
	n := opts.N
	x, y, stiffness := input.Cavity(n)
	grid := par.Block2(w, n, n)
	cells, interior := grid.Slice(0, n-1, 0, n-1), grid.Slice(1, n-1, 1, n-1)
	ez, hx, hy := par.NewArray2[float64](grid), par.NewArray2[float64](grid), par.NewArray2[float64](grid)
	par.For2(grid, func(i, j int) { ez.Set(i, j, x[i]*y[j]) })

	return opts.Run(w.Comm(), trial.Kernel{
		Step: func() {
			par.For2(cells, func(i, j int) {
				hx.Set(i, j, hx.Get(i, j)-c*(ez.Get(i, j+1)-ez.Get(i, j)))
				hy.Set(i, j, hy.Get(i, j)+c*(ez.Get(i+1, j)-ez.Get(i, j)))
			})
			par.For2(interior, func(i, j int) {
				curl := (hy.Get(i, j) - hy.Get(i-1, j)) - (hx.Get(i, j) - hx.Get(i, j-1))
				ez.Set(i, j, ez.Get(i, j)+c*curl)
			})
		},
		Check: func() error {
			swing := input.Swing(stiffness, opts.Trials*opts.Steps)
			wrong := par.NewSum[int](w)
			par.For2(grid, func(i, j int) {
				if !input.InPhase(ez.Get(i, j), swing*x[i]*y[j]) {
					wrong.Put(1)
				}
			})
			return trial.Wrong(wrong.Take())
		},
	})
}

func main() {
	flag.Parse()
	opts.Main(run)
}
