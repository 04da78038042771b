package right

import "github.com/commopt/commopt/runtime/par"

type (
	word  string
	force struct {
		at   [3]float64
		spin float64
	}
)

func counter[K comparable](w *par.World) *par.Table[K, int] {
	return par.NewTable[K](w, func(a, b int) int { return a + b })
}

func tables(w *par.World, d par.Domain, words []word) {
	counts, peaks := counter[word](w), par.NewTable[[2]int](w, func(a, b float64) float64 { return max(a, b) })
	mine, seen := w.Rank(), map[word]int{}
	par.For(d, func(i int) {
		counts.Put(words[i], 1)
		peak, _ := peaks.Get([2]int{mine, i})
		peaks.Put([2]int{i, i}, peak)
	})
	par.ForEntries(counts, func(_ int, key word, n int) { seen[key] += n })
	for i := range counts.Len() {
		key, n := counts.Entry(i)
		w.Printf("%s %d\n", key, n)
	}
}

func vectors(w *par.World, a *par.Array[force], edges *par.Lists[int]) {
	par.SortBy(a, func(f force) float64 { return f.spin })
	d := par.ByAdjacency(edges, func(j int) int { return j })
	moved, forces, sum := par.NewLists[int](d), par.NewArray[force](d), par.NewSum[[2]force](w)
	moved.Copy(edges)
	par.ForEach(moved, func(i, j int) {
		par.Add(forces.At(j), a.Get(i))
		sum.Put([2]force{a.Get(i)})
	})
}
