package wrong

import "github.com/commopt/commopt/runtime/par"

func elementBlocks(w *par.World, l *par.Lists[int], sum *par.Reducer[int]) {
	total := 0
	par.ForEach(l, func(i, v int) {
		total += v                        // want `total`
		sum.Take()                        // want `Take is collective`
		par.ForEach(l, func(int, int) {}) // want `ForEach starts a block inside a block`
	})
	mine := w.Rank()
	par.ForEach(l, func(i, v int) { sum.Put(l.RowLen(mine)) }) // want `RowLen`
	l.SetRow(0, []int{mine})                                   // want `SetRow`
	if mine == 0 {
		par.ForEach(l, func(int, int) {}) // want `ForEach`
	}
}

func cutsByRank(w *par.World) {
	par.NewArray[int](par.Cuts(w, 9, w.Rank())) // want `NewArray`
}

func productByRank(w *par.World) {
	cuts := []int{1, 2 + w.Rank()}
	par.NewArray2[int](par.Product(par.Block(w, 9), par.Cuts(w, 9, cuts...))) // want `NewArray2`
}

func bins(l *par.Lists[int], a *par.Array[int], counts []int, rows [][]int) {
	par.ForEach(l, func(i, v int) {
		counts[i]++                  // want `captured counts\[i\]`
		counts[v] += 2               // want `captured counts\[v\]`
		rows[i] = append(rows[i], v) // want `captured rows\[i\]`
	})
	par.For(l.Domain(), func(i int) {
		for _, v := range l.Row(i) {
			counts[v]++ // want `captured counts\[v\]`
		}
		counts[l.RowLen(i)]++               // want `captured counts`
		counts[par.Random(1).IntN(i, 10)]++ // want `captured counts`
		bin := a.Get(i)
		counts[bin] = max(counts[bin], i) // want `captured counts\[bin\]`
	})
}
