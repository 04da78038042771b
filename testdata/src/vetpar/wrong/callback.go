package wrong

import (
	"slices"
	"sync"

	"github.com/commopt/commopt/runtime/par"
)

func calledBack(w *par.World, d par.Domain) {
	var seen sync.Map
	squares := make([]int, 8)
	par.For(d, func(i int) {
		seen.Store(i, i)
		squares[i] = i * i
	})
	count, ranged, total := 0, 0, 0
	seen.Range(func(_, _ any) bool { count++; return true })
	for range seen.Range {
		ranged++
	}
	slices.IndexFunc(squares, func(v int) bool { total += v; return false })
	w.Printf("%d\n", count)  // want `Printf`
	w.Printf("%d\n", ranged) // want `Printf`
	w.Printf("%d\n", total)  // want `Printf`
}
