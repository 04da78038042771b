// Euler solves the equations of a compressible gas on the unit square, by finite volumes. Four
// uniform states meet at its centre, and the shocks between them drive a jet along the diagonal.
//
// With -o it leaves a time series for ParaView, and the last state for NumPy.
//
//	commopt run -n 4 ./examples/euler -n 400 -steps 700 -o flow
//	paraview flow.pvd
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/examples/euler/gas"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var (
	n     = flag.Int("n", 128, "cells per side")
	steps = flag.Int("steps", 60, "time steps")
	cfl   = flag.Float64("cfl", 0.4, "the Courant number")
	every = flag.Int("every", 20, "steps between frames")
	out   = flag.String("o", "", "write `name`.pvd, a .vti for each of its frames, and name.npy")
	timed = flag.Bool("time", false, "print the seconds that the steps take, on standard error")
)

// A view is what a frame shows of a cell.
type view struct {
	Density  float64
	Velocity [2]float64
	Pressure float64
}

func writeFrame(w *par.World, s *solver, views *par.Array2[view]) error {
	par.For2(s.cells, func(i, j int) {
		p := s.q.Get(i, j).Prim()
		views.Set(i, j, view{p.Rho, [2]float64{p.U, p.V}, p.P})
	})
	frame, dx := fmt.Sprintf("%s-%05d.vti", *out, s.steps), 1/float64(s.n)
	if err := parfile.WriteVTI(w, frame, parfile.Grid{Spacing: [3]float64{dx, dx}}, parfile.CellData("", views)); err != nil {
		return err
	}
	return parfile.AppendPVD(w, *out+".pvd", s.time, frame)
}

func simulate(w *par.World) error {
	if *n < 1 || *every < 1 || !(*cfl > 0) {
		return errors.New("-n, -every and -cfl have to be positive")
	}
	s := newSolver(w, *n, gas.Riemann)
	views := par.NewArray2[view](s.cells)
	start := w.Clock()
	for {
		last := s.steps >= *steps
		if *out != "" && (last || s.steps%*every == 0) {
			if err := writeFrame(w, s, views); err != nil {
				return err
			}
		}
		if last {
			break
		}
		w.Progress("steps", s.steps, *steps)
		s.step(*cfl)
	}
	if took := w.Clock() - start; *timed && w.Rank() == 0 {
		fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
	}

	mass, energy := s.totals()
	w.Printf("time %v centre %v\nmass %v energy %v\n", s.time, s.q.Get(s.n/2, s.n/2), mass, energy)
	if *out != "" {
		return parfile.WriteNPY2(w, *out+".npy", s.q)
	}
	return nil
}

func main() {
	flag.Parse()
	par.Main(simulate)
}
