// Adi diffuses heat on a square by alternating directions: an explicit half step
// across the rows, a tridiagonal solve along each row, and a transpose. A sine
// mode decays by a known factor, which it checks.
package main

import (
	"flag"
	"fmt"
	"math"

	"github.com/commopt/commopt/runtime/par"
)

const r = 0.7 // diffusivity × dt / (2 dx²)

type grid struct {
	*par.Array2[float64]
	n int
}

// at is zero beyond the edges.
func (g grid) at(i, j int) float64 {
	if i < 0 || i >= g.n {
		return 0
	}
	return g.Get(i, j)
}

func transpose[T any](to, from *par.Array2[T]) {
	par.For2(to.Domain(), func(i, j int) { to.Set(i, j, from.Get(j, i)) })
}

// halfStep leaves u transposed.
func halfStep(w *par.World, u, rhs grid) {
	par.For2(u.Domain(), func(i, j int) {
		rhs.Set(i, j, u.at(i, j)+r*(u.at(i-1, j)-2*u.at(i, j)+u.at(i+1, j)))
	})
	n := u.n
	par.For(par.Block(w, n), func(i int) { // the Thomas algorithm
		c, x := make([]float64, n), make([]float64, n)
		c[0], x[0] = -r/(1+2*r), rhs.Get(i, 0)/(1+2*r)
		for j := 1; j < n; j++ {
			pivot := 1 + 2*r + r*c[j-1]
			c[j], x[j] = -r/pivot, (rhs.Get(i, j)+r*x[j-1])/pivot
		}
		for j := n - 1; j >= 0; j-- {
			if j < n-1 {
				x[j] -= c[j] * x[j+1]
			}
			rhs.Set(i, j, x[j])
		}
	})
	transpose(u.Array2, rhs.Array2)
}

func main() {
	size := flag.Int("n", 41, "interior points per side")
	steps := flag.Int("steps", 8, "time steps")
	flag.Parse()
	n, h := *size, math.Pi/float64(*size+1)
	mode := func(i, j int) float64 { return math.Sin(h*float64(i+1)) * math.Sin(2*h*float64(j+1)) }
	gain := func(k float64) float64 {
		s := 2 * r * (1 - math.Cos(k*h))
		return (1 - s) / (1 + s)
	}

	par.Main(func(w *par.World) error {
		square := par.Block2(w, n, n)
		u, rhs := grid{par.NewArray2[float64](square), n}, grid{par.NewArray2[float64](square), n}
		par.For2(square, func(i, j int) { u.Set(i, j, mode(i, j)) })
		for range 2 * *steps {
			halfStep(w, u, rhs)
		}

		decay, worst := math.Pow(gain(1)*gain(2), float64(*steps)), par.NewMax[float64](w)
		par.For2(square, func(i, j int) { worst.Put(math.Abs(u.Get(i, j) - decay*mode(i, j))) })
		e := worst.Take()
		w.Printf("sample %v error %v\n", u.Get(n/2, n/4), e)
		if !(e < 1e-12) {
			return fmt.Errorf("the mode should have decayed to %v", decay)
		}
		return nil
	})
}
