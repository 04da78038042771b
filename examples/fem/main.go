// Fem solves -Δu + wind·∇u = f on the unit square with linear finite elements and
// restarted GMRES, and prints how far the result is from the exact solution.
//
//	commopt run -n 4 ./examples/fem [-partition coordinates|adjacency|none] [-shuffle=false]
//
// The numbers of the nodes and triangles are shuffled, as a mesh generator may leave them.
// Partitioning changes what travels, and neither those numbers nor the output.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/examples/fem/gmres"
	"github.com/commopt/commopt/runtime/par"
)

var (
	side      = flag.Int("n", 128, "cells along a side")
	shuffle   = flag.Bool("shuffle", true, "shuffle the numbers of the nodes and triangles")
	partition = flag.String("partition", "coordinates", "lay the mesh out by coordinates, adjacency or none")
	restart   = flag.Int("restart", 20, "iterations between restarts")
	steps     = flag.Int("steps", 100000, "most iterations")
	tolerance = flag.Float64("tolerance", 1e-8, "relative residual to reach")
	verbose   = flag.Bool("v", false, "say how the nodes are laid out")
)

func run(w *par.World) error {
	if *side < 2 || *side > 30000 {
		return errors.New("-n has to be from 2 to 30000")
	}
	m := square(w, *side, *shuffle)
	switch *partition {
	case "coordinates":
		m = m.onto(m.byCoordinates())
	case "adjacency":
		m = m.onto(m.byAdjacency())
	case "none":
	default:
		return fmt.Errorf("-partition has to be coordinates, adjacency or none, not %q", *partition)
	}
	if *verbose {
		w.Printf("nodes %s\n", m.nodes.String())
	}
	s := assemble(w, m)
	u, iterations, err := gmres.Solve(w, s.multiply, s.side, gmres.Options{Restart: *restart, Limit: *steps, Tolerance: *tolerance})
	if err != nil {
		return err
	}
	worst, moments := par.NewMax[float64](w), par.NewSum[[3]float64](w)
	par.For(u.Domain(), func(i int) {
		p, mass := m.nodes.Get(i), u.Get(i)*s.area.Get(i)
		worst.Put(math.Abs(u.Get(i) - exact(p)))
		moments.Put([3]float64{mass, mass * p.x, mass * p.y})
	})
	total := moments.Take()
	w.Printf("iterations %d\nlargest error %.6g\n", iterations, worst.Take())
	w.Printf("mass %v at (%.6f, %.6f)\n", total[0], total[1]/total[0], total[2]/total[0])
	return nil
}

func main() {
	flag.Parse()
	par.Main(run)
}
