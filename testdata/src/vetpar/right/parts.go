package right

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/testdata/src/vetpar/library/plain"
)

func spectral(w *par.World, n int, factors *par.Array[float64]) {
	a, plan, sum := par.NewArray3[float64](par.Slabs(w, n, n, n, 0)), plain.NewPlan(n), par.NewSum[float64](w)
	for axis := range 3 {
		par.ForLines3(a, axis, func(i, j int, line []float64) {
			plan.Transform(line)
			for k := range line {
				line[k] *= factors.Get(k)
			}
			plan.Transform(line)
			w.Sync()
			sum.Put(line[0])
		})
	}
	par.ForLines3(a, 0, func(_, _ int, line []float64) {
		plan.Smooth(line)
		sum.Put(line[1])
	})
	probe := make([]float64, n)
	plan.Transform(probe)
	w.Printf("%v %v\n", sum.Take(), probe)
}

type transformer interface{ Apply(to, from []float64) }

func bufferInTheBlock(w *par.World, a *par.Array2[float64], t transformer, r io.Reader, sum *par.Reducer[float64]) {
	buffer, other := make([]float64, 64), make([]float64, 64)
	par.ForLines2(a, 0, func(_ int, line []float64) {
		copy(buffer, line)
		slices.Sort(buffer)
		sum.Put(buffer[32])
	})
	par.ForLines2(a, 1, func(_ int, line []float64) {
		t.Apply(other, line)
		for k := range other {
			other[k] *= line[0]
		}
		t.Apply(line, other)
	})
	par.ForLines2(a, 1, func(_ int, line []float64) { plain.Scale(line, buffer) })
	binary.Read(r, binary.BigEndian, buffer)
	t.Apply(other, buffer)
	w.Printf("%v %v\n", buffer, other)
}

func ownTiles(a, b *par.Array2[int], c *par.Array[int], totals, cache []int) {
	par.ForTiles2(a, 8, 8, func(i, j, m0, m1 int, tile []int) {
		for k := range m0 * m1 {
			tile[k] += b.Get(i+k/m1, j+k%m1)
		}
		slices.Reverse(tile)
	})
	par.ForTiles(c, 64, func(i int, tile []int) {
		for k, v := range tile {
			totals[i/64] += v
			cache[i+k] = b.Get(0, k)
		}
		tile[0] = totals[i/64] + cache[i]
	})
}

func addRows(to, from *par.Array2[int], inPlace bool) {
	par.ForLines2(to, 1, func(i int, line []int) {
		if !inPlace {
			line[0] += from.Get(i, 0)
		}
	})
}

func eitherArray(a, b *par.Array2[int], inPlace bool) {
	addRows(a, a, inPlace)
	for range 3 {
		par.ForLines2(a, 0, func(j int, line []int) { line[0] = b.Get(0, j) })
		a, b = b, a
	}
}

func planesLikeBlocks(w *par.World, n int) {
	a, scale := par.NewArray3[int](par.Slabs(w, n, n, n, 0)), make([]int, n)
	par.For(par.Block(w, n), func(i int) { scale[i] = i * i })
	par.For3(a.Domain(), func(i, j, k int) { a.Set(i, j, k, scale[i]) })
}
