// Poisson's equation with linear tetrahedra on a mesh with shuffled node numbers, and Jacobi-preconditioned CG.
package main

import (
	"flag"
	"fmt"
	"math"
	"os"

	"github.com/commopt/commopt/bench/apps/fem/mesh"
	"github.com/commopt/commopt/runtime/par"
)

func distribute[T any](w *par.World, s []T) *par.Array[T] {
	a := par.NewArray[T](par.Block(w, len(s)))
	par.For(a.Domain(), func(i int) { a.Set(i, s[i]) })
	return a
}

func assemble(w *par.World, nodes *par.Array[mesh.Node], tets *par.Array[mesh.Tet]) (*Matrix, Jacobi, *Vector) {
	d := nodes.Domain()
	rows, b, inverse := par.NewLists[mesh.Entry](d), par.NewArray[float64](d), par.NewArray[float64](d)
	par.For(tets.Domain(), func(e int) {
		t := tets.Get(e)
		var p [4]mesh.Node
		for a, v := range t {
			p[a] = nodes.Get(int(v))
		}
		k, load := mesh.Element(&p)
		for a, row := range t {
			if p[a].Fixed {
				continue
			}
			par.Add(b.At(int(row)), load)
			for c, col := range t {
				if !p[c].Fixed {
					rows.Append(int(row), mesh.Entry{Col: col, Val: k[a][c]})
				}
			}
		}
	})
	buf := par.NewScratch[mesh.Entry](w)
	par.For(d, func(i int) {
		row := buf.Make(rows.RowLen(i))
		copy(row, rows.Row(i))
		row = mesh.Compress(row)
		for _, e := range row {
			if int(e.Col) == i {
				inverse.Set(i, 1/e.Val)
			}
		}
		rows.SetRow(i, row)
	})
	return &Matrix{rows}, Jacobi{inverse}, b
}

func main() {
	size := flag.Int("size", 32, "cells per side")
	shuffle := flag.Bool("shuffle", true, "number the nodes at random")
	flag.Parse()
	par.Main(func(w *par.World) error {
		ns, ts := mesh.Cube(*size, *shuffle)
		nodes, tets := distribute(w, ns), distribute(w, ts)
		start := w.Clock()
		a, pre, b := assemble(w, nodes, tets)
		assembled := w.Clock()
		x, iters, err := CG(w, a, pre, b, 1e-10, 5000)
		if err != nil {
			return err
		}
		if end := w.Clock(); w.Rank() == 0 {
			fmt.Fprintln(os.Stderr, "assembly", (assembled - start).Seconds(), "solve", (end - assembled).Seconds())
			fmt.Fprintln(os.Stderr, "seconds", (end - start).Seconds())
		}
		worst := par.NewMax[float64](w)
		par.For(x.Domain(), func(i int) { worst.Put(math.Abs(x.Get(i) - nodes.Get(i).Exact())) })
		w.Printf("%d iterations, largest error %v\n", iters, worst.Take())
		return nil
	})
}
