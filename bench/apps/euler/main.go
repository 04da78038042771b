// A finite-volume solver of the 2-D Euler equations, with output for ParaView and NumPy.
package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/bench/apps/euler/gas"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

var (
	size  = flag.Int("size", 128, "cells per side")
	steps = flag.Int("steps", 60, "time steps")
	cfl   = flag.Float64("cfl", 0.4, "Courant number")
	every = flag.Int("every", 20, "steps between outputs")
	out   = flag.String("out", "", "prefix of .vtk and .npy files")
)

func writeVTK(path string, n int, cells []gas.Cell) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	b := bufio.NewWriter(f)
	fmt.Fprintf(b, "# vtk DataFile Version 3.0\neuler\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS %d %d 1\n", n, n)
	fmt.Fprintf(b, "ORIGIN 0 0 0\nSPACING 1 1 1\nPOINT_DATA %d\nSCALARS q double 4\nLOOKUP_TABLE default\n", n*n)
	return errors.Join(binary.Write(b, binary.BigEndian, cells), b.Flush(), f.Close())
}

func (s *Solver) write(prefix string) error {
	name := fmt.Sprintf("%s%05d", prefix, s.Steps)
	cells := s.q.GatherTo(0, s.cells)
	if s.w.Rank() == 0 {
		if err := writeVTK(name+".vtk", s.n, cells); err != nil {
			return err
		}
	}
	rho := par.NewArray2[float64](s.cells)
	par.For2(s.cells, func(i, j int) { rho.Set(i, j, s.q.Get(i, j).Rho) })
	return parfile.WriteNPY2(s.w, name+".npy", rho)
}

func run(w *par.World) error {
	s := NewSolver(w, *size, gas.Riemann)
	start := w.Clock()
	for s.Steps < *steps {
		s.Step(*cfl)
		if s.Steps%*every != 0 {
			continue
		}
		if *out != "" {
			if err := s.write(*out); err != nil {
				return fmt.Errorf("output: %w", err)
			}
		}
	}
	if took := w.Clock() - start; w.Rank() == 0 {
		fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
	}
	mass, energy := s.Totals()
	w.Printf("time %v centre %v\nmass %v energy %v\n", s.Time, s.q.Get(s.n/2, s.n/2), mass, energy)
	return nil
}

func main() {
	flag.Parse()
	par.Main(run)
}
