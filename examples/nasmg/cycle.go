package main

import (
	"math"

	"github.com/commopt/commopt/runtime/par"
)

// A level holds a solution u and its residual r. Below the top, u is a correction to the level above.
// Point i of a level lies on point 2i+1 of that one.
type level struct {
	u, r    grid
	coarser *level
}

func newLevel(w *par.World, n int) *level {
	l := &level{u: newGrid(w, n), r: newGrid(w, n)}
	if n > 2 {
		l.coarser = newLevel(w, n/2)
	}
	return l
}

// solve takes u towards the solution of A·u = v, and returns the residual's norm before and after.
func (l *level) solve(w *par.World, v grid, cycles int) (before, after float64) {
	l.residual(v)
	before = l.norm(w)
	for cycle := range cycles {
		w.Progress("cycles", cycle, cycles)
		l.cycle(v)
		l.residual(v)
	}
	return before, l.norm(w)
}

// cycle improves u by one V-cycle, given that r is v - A·u.
func (l *level) cycle(v grid) {
	if c := l.coarser; c != nil {
		l.restrict()
		c.u.Fill(0)
		c.cycle(c.r)
		l.prolong()
		l.residual(v)
	}
	l.smooth()
}

// residual sets r to v - A·u, where A is the trilinear finite element Laplacian. v may be r itself.
func (l *level) residual(v grid) {
	u, r := l.u, l.r
	par.For3(r.Domain(), func(i, j, k int) {
		au := -8.0/3*u.Get(i, j, k) + 1.0/6*u.edges(i, j, k) + 1.0/12*u.corners(i, j, k)
		r.Set(i, j, k, v.Get(i, j, k)-au)
	})
}

// smooth adds to u what an approximate inverse of A makes of r.
func (l *level) smooth() {
	u, r := l.u, l.r
	par.For3(u.Domain(), func(i, j, k int) {
		par.Add(u.At(i, j, k), -3.0/8*r.Get(i, j, k)+r.faces(i, j, k)/32-r.edges(i, j, k)/64)
	})
}

// restrict projects r onto the coarser level.
func (l *level) restrict() {
	fine, coarse := l.r, l.coarser.r
	par.For3(coarse.Domain(), func(i, j, k int) {
		x, y, z := 2*i+1, 2*j+1, 2*k+1
		coarse.Set(i, j, k, fine.Get(x, y, z)/2+fine.faces(x, y, z)/4+fine.edges(x, y, z)/8+fine.corners(x, y, z)/16)
	})
}

// prolong adds the coarser level's correction to u, by trilinear interpolation.
// On each axis an even index lies between two coarse points, and an odd one takes the same point twice.
func (l *level) prolong() {
	fine, coarse, n := l.u, l.coarser.u, l.u.n
	par.For3(fine.Domain(), func(i, j, k int) {
		par.Add(fine.At(i, j, k), coarse.box((i+n-1)%n/2, i/2, (j+n-1)%n/2, j/2, (k+n-1)%n/2, k/2)/8)
	})
}

// norm returns the root mean square of r.
func (l *level) norm(w *par.World) float64 {
	r, squares := l.r, par.NewSum[float64](w)
	par.For3(r.Domain(), func(i, j, k int) {
		x := r.Get(i, j, k)
		squares.Put(x * x)
	})
	return math.Sqrt(squares.Take() / float64(r.n*r.n*r.n))
}
