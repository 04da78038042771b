// Package par is the language of commopt: parallel blocks over distributed
// arrays, written as if memory were shared.
//
//	par.Main(func(w *par.World) error {
//		d := par.Block(w, n)
//		u := par.NewArray[float64](d)
//		par.For(d.Slice(1, n-1), func(i int) {
//			u.Set(i, (u.Get(i-1)+u.Get(i+1))/2)
//		})
//		w.Printf("%v\n", u.Get(n/2))
//		return nil
//	})
//
// Every rank runs the body. Outside blocks, the calls that create or touch
// distributed data are collective: all ranks make them in the same order with
// the same arguments.
//
// A block has one thread per index, and runs in phases that end at [World.Sync].
// In a phase, a thread reads the values that the phase began with, plus its own
// updates. When the phase ends, its updates take effect in order of thread
// index. So a program has no data race on an array, and gives the same bits on
// any number of ranks.
//
// An element may be of any type without pointers. docs/reference/rules.md has the full rules.
package par
