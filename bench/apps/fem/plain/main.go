// The finite-element solver over slices, with a CSR matrix.
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/commopt/commopt/bench/apps/fem/mesh"
)

func dot(x, y []float64) (s float64) {
	for i, v := range x {
		s += v * y[i]
	}
	return s
}

func axpby(a float64, x []float64, b float64, y []float64) {
	for i, v := range x {
		y[i] = a*v + b*y[i]
	}
}

func main() {
	size := flag.Int("size", 32, "cells per side")
	shuffle := flag.Bool("shuffle", true, "number the nodes at random")
	flag.Parse()
	nodes, tets := mesh.Cube(*size, *shuffle)
	vector := func() []float64 { return make([]float64, len(nodes)) }
	start := time.Now()
	rows, b, inverse := make([][]mesh.Entry, len(nodes)), vector(), vector()
	for _, t := range tets {
		var p [4]mesh.Node
		for a, v := range t {
			p[a] = nodes[v]
		}
		k, load := mesh.Element(&p)
		for a, row := range t {
			if p[a].Fixed {
				continue
			}
			b[row] += load
			for c, col := range t {
				if !p[c].Fixed {
					rows[row] = append(rows[row], mesh.Entry{Col: col, Val: k[a][c]})
				}
			}
		}
	}
	var entries []mesh.Entry
	first := []int{0}
	for i, row := range rows {
		for _, e := range mesh.Compress(row) {
			if entries = append(entries, e); int(e.Col) == i {
				inverse[i] = 1 / e.Val
			}
		}
		first = append(first, len(entries))
	}
	assembled := time.Now()
	x, r, z, p, q := vector(), slices.Clone(b), vector(), vector(), vector()
	goal, old, iters := 1e-10*math.Sqrt(dot(b, b)), 1.0, 0
	for done := false; !done; iters++ {
		for i, v := range r {
			z[i] = inverse[i] * v
		}
		rz := dot(r, z)
		axpby(1, z, rz/old, p)
		for i := range q {
			s := 0.0
			for _, e := range entries[first[i]:first[i+1]] {
				s += e.Val * p[e.Col]
			}
			q[i] = s
		}
		alpha := rz / dot(p, q)
		axpby(alpha, p, 1, x)
		axpby(-alpha, q, 1, r)
		old, done = rz, math.Sqrt(dot(r, r)) < goal
	}
	fmt.Fprintln(os.Stderr, "assembly", assembled.Sub(start).Seconds(), "solve", time.Since(assembled).Seconds())
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
	worst := 0.0
	for i, v := range x {
		worst = max(worst, math.Abs(v-nodes[i].Exact()))
	}
	fmt.Printf("%d iterations, largest error %v\n", iters, worst)
}
