package wrong

import (
	"math/rand"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/testdata/src/vetpar/library/plain"
)

func carriedBetweenLines(a *par.Array2[float64], plan *plain.Plan, r *rand.Rand, columns, previous []float64, bins []int) {
	total := 0.0
	par.ForLines2(a, 1, func(i int, line []float64) {
		total += line[0]      // want `captured total`
		plan.Tally(line)      // want `captured p.Seen.*through plan.Tally`
		bins[int(line[0])]++  // want `captured bins`
		line[1] = r.Float64() // want `one captured generator`
		for k, v := range line {
			columns[k] += v // want `captured columns\[k\]`
			line[k] -= previous[k]
		}
		copy(previous, line) // want `captured memory with copy`
	})
}

func leftInAWorkspace(w *par.World, a *par.Array[int]) {
	last := 0
	par.ForTiles(a, 8, func(i int, tile []int) { last = tile[0] })
	w.Printf("%d\n", last) // want `last`
}

func interruptedWorkspace(w *par.World, a *par.Array2[int], b *par.Array[int], buffer []int) {
	par.ForLines2(a, 0, func(j int, line []int) {
		for k := range line {
			buffer[k] = b.Get(k + j) // want `another may overwrite it while one waits at parts.go:34`
		}
	})
	par.ForLines2(a, 0, func(j int, line []int) {
		copy(buffer, line) // want `another may overwrite it while one waits at parts.go:39`
		w.Sync()
		line[0] = buffer[1]
	})
}

func keptLine(a *par.Array2[int], b *par.Array[int], rows [][]int) {
	par.ForLines2(a, 1, func(i int, line []int) { rows[i] = line })
	par.For(b.Domain(), func(i int) { b.Set(i, rows[i][0]) }) // want `the slice that ForLines2 gave a thread is used after`
}

type field struct{ values *par.Array3[int] }

func (f *field) corner() int { return f.values.Get(0, 0, 0) }

func lentArray(w *par.World, a *par.Array2[int], f *field) {
	par.ForLines2(a, 1, func(i int, line []int) {
		if i > 0 {
			line[0] = a.Get(i-1, 0) // want `Get is called on the array whose lines or tiles the threads have`
		}
		par.Add(a.At(i, 0), 1) // want `At is called on the array`
	})
	par.ForTiles3(f.values, 2, 2, 2, func(i, j, k, m0, m1, m2 int, tile []int) {
		tile[0] = f.corner() // want `Get is called on the array.*through f.corner`
		w.Printf("%d\n", i)  // want `Printf`
	})
	par.ForTiles2(a, 4, 1+w.Rank(), func(i, j, m0, m1 int, tile []int) { // want `ForTiles2 is collective outside blocks, but`
		par.ForLines2(a, 0, func(int, []int) {}) // want `ForLines2 starts a block inside a block`
	})
}
