package main

import (
	"fmt"

	"github.com/commopt/commopt/examples/euler/gas"
	"github.com/commopt/commopt/runtime/par"
)

// A solver advances the Euler equations on the unit square, with outflow on all sides.
type solver struct {
	w      *par.World
	n      int
	cells  par.Domain2
	q, old *par.Array2[gas.Cell]
	prim   *par.Array2[gas.Prim]
	fx, fy *par.Array2[gas.Cell]
	speed  *par.Reducer[float64]
	time   float64
	steps  int
}

func newSolver(w *par.World, n int, initial func(x, y float64) gas.Prim) *solver {
	d := par.Block2(w, n, n)
	s := &solver{
		w: w, n: n, cells: d,
		q: par.NewArray2[gas.Cell](d), old: par.NewArray2[gas.Cell](d), prim: par.NewArray2[gas.Prim](d),
		fx: par.NewArray2[gas.Cell](par.Block2(w, n+1, n)), fy: par.NewArray2[gas.Cell](par.Block2(w, n, n+1)),
		speed: par.NewMax[float64](w),
	}
	par.For2(d, func(i, j int) {
		s.q.Set(i, j, initial((float64(i)+0.5)/float64(n), (float64(j)+0.5)/float64(n)).Cell())
	})
	return s
}

// at extends the state beyond the boundary with zero gradient.
func (s *solver) at(i, j int) gas.Prim {
	return s.prim.Get(min(max(i, 0), s.n-1), min(max(j, 0), s.n-1))
}

// stage sets q to (1-b)*old + b*(q + dt*L(q)).
func (s *solver) stage(dt, b float64) {
	par.For2(s.cells, func(i, j int) { s.prim.Set(i, j, s.q.Get(i, j).Prim()) })
	par.For2(s.fx.Domain(), func(i, j int) {
		s.fx.Set(i, j, gas.FluxX(s.at(i-2, j), s.at(i-1, j), s.at(i, j), s.at(i+1, j)))
	})
	par.For2(s.fy.Domain(), func(i, j int) {
		s.fy.Set(i, j, gas.FluxY(s.at(i, j-2), s.at(i, j-1), s.at(i, j), s.at(i, j+1)))
	})
	r := dt * float64(s.n)
	par.For2(s.cells, func(i, j int) {
		div := s.fx.Get(i+1, j).Sub(s.fx.Get(i, j)).Add(s.fy.Get(i, j+1).Sub(s.fy.Get(i, j)))
		s.q.Set(i, j, s.old.Get(i, j).Scale(1-b).Add(s.q.Get(i, j).Sub(div.Scale(r)).Scale(b)))
	})
}

// step takes one SSP-RK2 step.
func (s *solver) step(cfl float64) {
	par.For2(s.cells, func(i, j int) {
		p := s.q.Get(i, j).Prim()
		if !(p.Rho > 0 && p.P > 0) {
			s.w.Fail(fmt.Errorf("step %d: cell (%d, %d) is unphysical: %+v", s.steps, i, j, p))
		}
		s.speed.Put(p.Speed())
	})
	dt := cfl / (float64(s.n) * s.speed.Take())
	s.old.Copy(s.q)
	s.stage(dt, 1)
	s.stage(dt, 0.5)
	s.time += dt
	s.steps++
}

// totals sums the mass and the energy.
func (s *solver) totals() (mass, energy float64) {
	m, e := par.NewSum[float64](s.w), par.NewSum[float64](s.w)
	par.For2(s.cells, func(i, j int) {
		c := s.q.Get(i, j)
		m.Put(c.Rho)
		e.Put(c.E)
	})
	area := float64(s.n * s.n)
	return m.Take() / area, e.Take() / area
}
