package main

import "github.com/commopt/commopt/runtime/par"

// A grid is a periodic cube of n points per side.
type grid struct {
	*par.Array3[float64]
	n int
}

func newGrid(w *par.World, n int) grid {
	return grid{par.NewArray3[float64](par.Block3(w, n, n, n)), n}
}

// beside returns the indices before and after i, on any axis.
func (g grid) beside(i int) (int, int) {
	return (i + g.n - 1) % g.n, (i + 1) % g.n
}

// faces sums the 6 neighbours of a point that differ from it on one axis.
func (g grid) faces(i, j, k int) float64 {
	i0, i1 := g.beside(i)
	j0, j1 := g.beside(j)
	k0, k1 := g.beside(k)
	return g.Get(i0, j, k) + g.Get(i1, j, k) + g.Get(i, j0, k) + g.Get(i, j1, k) + g.Get(i, j, k0) + g.Get(i, j, k1)
}

// edges sums the 12 that differ on two.
func (g grid) edges(i, j, k int) float64 {
	i0, i1 := g.beside(i)
	j0, j1 := g.beside(j)
	k0, k1 := g.beside(k)
	ij := g.Get(i0, j0, k) + g.Get(i0, j1, k) + g.Get(i1, j0, k) + g.Get(i1, j1, k)
	ik := g.Get(i0, j, k0) + g.Get(i0, j, k1) + g.Get(i1, j, k0) + g.Get(i1, j, k1)
	jk := g.Get(i, j0, k0) + g.Get(i, j0, k1) + g.Get(i, j1, k0) + g.Get(i, j1, k1)
	return ij + ik + jk
}

// corners sums the 8 that differ on all three.
func (g grid) corners(i, j, k int) float64 {
	i0, i1 := g.beside(i)
	j0, j1 := g.beside(j)
	k0, k1 := g.beside(k)
	return g.box(i0, i1, j0, j1, k0, k1)
}

// box sums the 8 points that have one of two indices on each axis.
func (g grid) box(i0, i1, j0, j1, k0, k1 int) float64 {
	near := g.Get(i0, j0, k0) + g.Get(i0, j0, k1) + g.Get(i0, j1, k0) + g.Get(i0, j1, k1)
	far := g.Get(i1, j0, k0) + g.Get(i1, j0, k1) + g.Get(i1, j1, k0) + g.Get(i1, j1, k1)
	return near + far
}
