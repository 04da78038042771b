package wrong

import "github.com/commopt/commopt/runtime/par"

type (
	fullName struct{ first, last string }
	weighted struct {
		mass  float64
		count int
	}
)

func keep[V any](a, _ V) V { return a }

func index[K comparable](w *par.World) { par.NewTable[K](w, keep[int]) }

func pairs[K comparable](w *par.World) { index[[2]K](w) }

func sumOf[T any](w *par.World) { par.NewSum[[2]T](w) }

func tableTypes(w *par.World, a *par.Array[weighted]) {
	par.NewTable[fullName](w, keep[int])                                 // want `keys of type fullName, which holds a pointer \(in string\)`
	par.NewTable[string](w, keep[string])                                // want `elements of type string`
	index[*int](w)                                                       // want `index makes a table with keys of type \*int`
	pairs[string](w)                                                     // want `pairs makes distributed elements of type string`
	par.NewTable[string](w, func(a, b float64) float64 { return a + b }) // want `the table's merge adds floats`
	par.NewTable[int](w, plus[float32])                                  // want `merge adds floats`
	par.Add(a.At(0), weighted{})                                         // want `Add adds values of type weighted, which is not made of numbers of one type \(in int\)`
	par.NewSum[string](w)                                                // want `NewSum adds values of type string`
	par.NewSum[struct{}](w)                                              // want `NewSum adds`
	par.NewSum[[0]int](w)                                                // want `NewSum adds`
	par.NewSum[struct{ x, _ int }](w)                                    // want `NewSum adds`
	sumOf[bool](w)                                                       // want `sumOf adds values of type bool`
}

func tableCalls(w *par.World, t *par.Table[string, int], a *par.Array[int], sizes []int) {
	t.Put("a", 1) // want `Put is called outside a block`
	var keys []string
	par.ForEntries(t, func(i int, key string, n int) {
		keys = append(keys, key) // want `captured keys`
		sizes[n]++               // want `captured sizes\[n\]`
		t.Len()                  // want `Len is collective`
		par.Sort(a)              // want `Sort is collective`
	})
	t.Entry(w.Rank()) // want `Entry is collective outside blocks, but`
	if w.Rank() == 0 {
		par.ByOwner(a) // want `ByOwner`
	}
}
