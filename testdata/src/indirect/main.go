// Indirect reaches its arrays through function values and interfaces.
package main

import (
	"os"

	"github.com/commopt/commopt/runtime/par"
)

const n = 11

func sum[T par.Number](w *par.World, d par.Domain, term func(i int) T) T {
	total := par.NewSum[T](w)
	par.For(d, func(i int) { total.Put(term(i)) })
	return total.Take()
}

// mean only passes its function on.
func mean(w *par.World, d par.Domain, term func(i int) float64) float64 {
	return sum(w, d, term) / float64(d.Len())
}

type source interface{ at(i int) float64 }

type shifted struct{ u *par.Array[float64] }

func (s shifted) at(i int) float64 { return s.u.Get((i + 1) % n) } // want `push`

type constant struct{ value float64 }

func (c *constant) at(int) float64 { return c.value }

func left(u *par.Array[float64], i int) float64 { return u.Get(max(i-1, 0)) } // want `push u,`

func mirror(u *par.Array[float64], i int) float64 { return u.Get(n - 1 - i) }

// diffusion returns a right-hand side.
func diffusion(rate float64) func(u *par.Array[float64], i int) float64 {
	half := rate / 2
	return func(u *par.Array[float64], i int) float64 { return half * (u.Get((i+1)%n) - u.Get(i)) } // want `push u,`
}

func euler(u *par.Array[float64], rhs func(*par.Array[float64], int) float64) {
	par.For(u.Domain(), func(i int) { par.Add(u.At(i), rhs(u, i)) })
}

func total(i int, fields ...*par.Array[float64]) (sum float64) {
	for _, field := range fields {
		sum += field.Get(i) // want `broadcast u,` `broadcast v,`
	}
	return sum
}

func run(w *par.World) error {
	d := par.Block(w, n)
	u, v := par.NewArray[float64](d), par.NewArray[float64](d)
	each := func(body func(i int)) { par.For(d, body) }
	each(func(i int) { u.Set(i, float64(i*i)/7) })

	w.Printf("%v\n", mean(w, d.Slice(1, n), func(i int) float64 { return u.Get(i) - u.Get(i-1) })) // want `push u,`
	w.Printf("%v\n", sum(w, d, func(i int) int { return i }))

	for _, s := range []source{shifted{u}, &constant{2}} {
		par.For(d, func(i int) { par.Add(v.At(i), s.at(i)) })
	}

	scheme := func(i int) float64 { return v.Get(i / 2) } // want `push v,`
	if len(os.Args) == 1 {
		scheme = func(i int) float64 { return v.Get(0) } // want `broadcast v,`
	}
	par.For(d, func(i int) { par.Add(u.At(i), scheme(i)) })

	rules := [2]func(*par.Array[float64], int) float64{left, mirror}
	par.For(d, func(i int) { v.Set(i, rules[i%2](u, i)) })
	euler(u, diffusion(0.3))
	par.For(d, func(i int) { par.Add(v.At(i), total(2, u, v)) })
	w.Printf("%v %v\n", u.Gather(), v.Gather())
	return nil
}

func main() { par.Main(run) }
