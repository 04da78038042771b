// The Euler solver over slices.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/commopt/commopt/examples/euler/gas"
)

type Solver struct {
	n              int
	q, old, fx, fy []gas.Cell
	prim           []gas.Prim
	Time           float64
}

func (s *Solver) at(i, j int) gas.Prim {
	return s.prim[min(max(i, 0), s.n-1)*s.n+min(max(j, 0), s.n-1)]
}

func (s *Solver) stage(dt, b float64) {
	n := s.n
	for i, c := range s.q {
		s.prim[i] = c.Prim()
	}
	for i := range n + 1 {
		for j := range n {
			s.fx[i*n+j] = gas.FluxX(s.at(i-2, j), s.at(i-1, j), s.at(i, j), s.at(i+1, j))
		}
	}
	for i := range n {
		for j := range n + 1 {
			s.fy[i*(n+1)+j] = gas.FluxY(s.at(i, j-2), s.at(i, j-1), s.at(i, j), s.at(i, j+1))
		}
	}
	r := dt * float64(n)
	for i := range n {
		for j := range n {
			c, y := i*n+j, i*(n+1)+j
			div := s.fx[c+n].Sub(s.fx[c]).Add(s.fy[y+1].Sub(s.fy[y]))
			s.q[c] = s.old[c].Scale(1 - b).Add(s.q[c].Sub(div.Scale(r)).Scale(b))
		}
	}
}

func (s *Solver) Step(cfl float64) error {
	speed := 0.0
	for i, c := range s.q {
		p := c.Prim()
		if !(p.Rho > 0 && p.P > 0) {
			return fmt.Errorf("cell %d is unphysical: %+v", i, p)
		}
		speed = max(speed, p.Speed())
	}
	dt := cfl / (float64(s.n) * speed)
	copy(s.old, s.q)
	s.stage(dt, 1)
	s.stage(dt, 0.5)
	s.Time += dt
	return nil
}

func main() {
	size := flag.Int("n", 128, "cells per side")
	steps := flag.Int("steps", 60, "time steps")
	flag.Bool("time", true, "ignored")
	flag.Parse()
	n := *size
	s := &Solver{n: n, q: make([]gas.Cell, n*n), old: make([]gas.Cell, n*n), fx: make([]gas.Cell, n*n+n), fy: make([]gas.Cell, n*n+n), prim: make([]gas.Prim, n*n)}
	for c := range s.q {
		s.q[c] = gas.Riemann((float64(c/n)+0.5)/float64(n), (float64(c%n)+0.5)/float64(n)).Cell()
	}
	start := time.Now()
	for range *steps {
		if err := s.Step(0.4); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
	var sum gas.Cell
	for _, c := range s.q {
		sum = sum.Add(c)
	}
	fmt.Printf("time %v centre %v\nmass %v energy %v\n", s.Time, s.q[n/2*n+n/2], sum.Rho/float64(n*n), sum.E/float64(n*n))
}
