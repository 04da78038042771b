package right

import "github.com/commopt/commopt/runtime/par"

func elementBlocks(w *par.World, l *par.Lists[int], sum *par.Reducer[int]) {
	par.ForEach(l, func(i, v int) {
		l.SetRow(v, l.Row(i))
		w.Sync()
		sum.Put(v + l.RowLen(i))
	})
}

func cutsBySize(w *par.World, n int) *par.Array2[int] {
	cuts := make([]int, w.Size()-1)
	for k := range cuts {
		cuts[k] = n * k * k / (w.Size() * w.Size())
	}
	return par.NewArray2[int](par.Product(par.Cuts(w, n, cuts...), par.Cuts(w, n)))
}

func slotsOfTheirOwn(l *par.Lists[int], slots []int, rows [][]int) {
	par.ForEach(l, func(i, v int) { slots[v] = i })
	par.For(l.Domain(), func(i int) {
		for _, v := range l.Row(i) {
			rows[i][v]++
			rows[i] = append(rows[i], v)
		}
	})
}
