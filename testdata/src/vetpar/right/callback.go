package right

import (
	"sync"

	"github.com/commopt/commopt/runtime/par"
)

func countedByEachRank(w *par.World, d par.Domain) {
	var seen sync.Map
	par.For(d, func(i int) { seen.Store(i, i) })
	count, sum := 0, par.NewSum[int](w)
	seen.Range(func(_, _ any) bool { count++; return true })
	par.For(par.Block(w, w.Size()), func(int) { sum.Put(count) })
	w.Printf("%d\n", sum.Take())
}
