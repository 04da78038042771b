package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/commopt/commopt/runtime/par"
)

// The wind is what makes the matrix unsymmetric.
const windX, windY = 20, 10

func exact(p point) float64 { return math.Sin(math.Pi*p.x) * math.Sin(math.Pi*p.y) }

// source is -Δu + wind·∇u for the exact u.
func source(p point) float64 {
	sinX, cosX := math.Sincos(math.Pi * p.x)
	sinY, cosY := math.Sincos(math.Pi * p.y)
	return math.Pi * (2*math.Pi*sinX*sinY + windX*cosX*sinY + windY*sinX*cosY)
}

// element returns a triangle's matrix and area.
func element(p [3]point) (k [3][3]float64, area float64) {
	area = ((p[1].x-p[0].x)*(p[2].y-p[0].y) - (p[2].x-p[0].x)*(p[1].y-p[0].y)) / 2
	var gradients [3]point
	for a := range 3 {
		q, r := p[(a+1)%3], p[(a+2)%3]
		gradients[a] = point{(q.y - r.y) / (2 * area), (r.x - q.x) / (2 * area)}
	}
	for a, g := range gradients {
		for b, h := range gradients {
			k[a][b] = area * (g.x*h.x + g.y*h.y + (windX*h.x+windY*h.y)/3)
		}
	}
	return k, area
}

type entry struct {
	column int32
	value  float64
}

// A system has its rows divided by their diagonal entries, which is Jacobi's preconditioner.
// The rows and columns of boundary nodes are empty.
type system struct {
	rows *par.Lists[entry]
	side *par.Array[float64]
	area *par.Array[float64] // a third of that of the triangles around each node
}

func assemble(w *par.World, m mesh) system {
	type totals struct{ area, diagonal float64 }
	d := m.nodes.Domain()
	rows, around := par.NewLists[entry](d), par.NewArray[totals](d)
	par.For(m.triangles.Domain(), func(e int) {
		t := m.triangles.Get(e)
		p := [3]point{m.nodes.Get(int(t[0])), m.nodes.Get(int(t[1])), m.nodes.Get(int(t[2]))}
		k, area := element(p)
		for a, row := range t {
			par.Add(around.At(int(row)), totals{area / 3, k[a][a]})
			for b, column := range t {
				if !p[a].onBoundary() && !p[b].onBoundary() {
					rows.Append(int(row), entry{column, k[a][b]})
				}
			}
		}
	})
	s, scratch := system{rows, par.NewArray[float64](d), par.NewArray[float64](d)}, par.NewScratch[entry](w)
	par.For(d, func(i int) {
		row, sum := scratch.Make(rows.RowLen(i)), around.Get(i)
		copy(row, rows.Row(i))
		rows.SetRow(i, compress(row, 1/sum.diagonal))
		s.area.Set(i, sum.area)
		if p := m.nodes.Get(i); !p.onBoundary() {
			s.side.Set(i, source(p)*sum.area/sum.diagonal)
		}
	})
	return s
}

// compress scales a row in place, and adds up the entries of each column.
func compress(row []entry, scale float64) []entry {
	slices.SortStableFunc(row, func(a, b entry) int { return cmp.Compare(a.column, b.column) })
	merged := row[:0]
	for _, e := range row {
		if n := len(merged); n == 0 || merged[n-1].column != e.column {
			merged = append(merged, entry{column: e.column})
		}
		merged[len(merged)-1].value += scale * e.value
	}
	return merged
}

// multiply sets y to A x.
func (s system) multiply(y, x *par.Array[float64]) {
	par.For(y.Domain(), func(i int) {
		sum := 0.0
		for _, e := range s.rows.Row(i) {
			sum += e.value * x.Get(int(e.column))
		}
		y.Set(i, sum)
	})
}
