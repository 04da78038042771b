// Cg solves a sparse symmetric positive definite system, the shifted Laplacian
// of a ring with random chords, by conjugate gradients.
//
// Communication: assembly appends to remote rows; each step has one sparse
// product with a fixed irregular pattern, and two dot products.
package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/testdata/programs/cg/sparse"

	"github.com/commopt/commopt/runtime/par"
)

func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func uniform(i, stream int) float64 { return float64(mix(uint64(i*8+stream))>>11) / (1 << 53) }

func assemble(d par.Domain) *sparse.Matrix[float64] {
	n := d.Len()
	a := sparse.NewMatrix[float64](d)
	spring := func(i, j int, k float64) {
		if i == j {
			return
		}
		a.Add(i, i, k)
		a.Add(j, j, k)
		a.Add(i, j, -k)
		a.Add(j, i, -k)
	}
	par.For(d, func(i int) {
		a.Add(i, i, 0.5)
		spring(i, (i+1)%n, 1)
		for c := range 2 {
			spring(i, int(uniform(i, c)*float64(n)), uniform(i, 2+c))
		}
	})
	return a
}

func main() {
	n := flag.Int("n", 2003, "number of unknowns")
	limit := flag.Int("steps", 60, "most iterations")
	flag.Parse()

	par.Main(func(w *par.World) error {
		d := par.Block(w, *n)
		a := assemble(d)
		exact, b := par.NewArray[float64](d), par.NewArray[float64](d)
		par.For(d, func(i int) { exact.Set(i, 2*uniform(i, 7)-1) })
		a.Apply(b, exact)

		x, steps, claimed := sparse.CG(w, a, b, 1e-10, *limit)

		r := par.NewArray[float64](d)
		a.Apply(r, x)
		sparse.Axpy(r, -1, r, b)
		residual := sparse.Norm(w, r)

		worst, hash := par.NewMax[float64](w), par.NewSum[uint64](w)
		par.For(d, func(i int) {
			worst.Put(math.Abs(x.Get(i) - exact.Get(i)))
			hash.Put(mix(mix(uint64(i)) ^ math.Float64bits(x.Get(i))))
		})
		maxErr := worst.Take()
		w.Printf("steps %d residual %v error %v\nhash %016x\n", steps, residual, maxErr, hash.Take())

		if !(math.Abs(residual-claimed) <= 1e-12*sparse.Norm(w, b)) {
			return fmt.Errorf("the true residual is %v but the recurrence says %v", residual, claimed)
		}
		if steps < *limit && maxErr > 1e-5 {
			return fmt.Errorf("converged to a solution that is off by %v", maxErr)
		}
		return nil
	})
}
