// Demo has an arc of each shape, and text that a page must not take for markup.
package main

import (
	"demo/grid"

	"github.com/commopt/commopt/runtime/par"
)

func main() {
	par.Main(func(w *par.World) error {
		const n = 60
		d := par.Block(w, n)
		a, b, counts := par.NewArray[int](d), par.NewArray[int](d), par.NewArray[int](par.Cyclic(w, n))
		par.For(d, func(i int) { a.Set(i, i*i) })
		w.Printf("</code></pre><script>document.title = 'run'</script><img src=x onerror=alert(1)> &amp; {{.}}\n")
		par.For(d, func(i int) {
			// </style><b id="planted">
			b.Set(i, grid.Right(a, i, n)+len("<i>"))
		})
		par.For(d, func(i int) {
			j := b.Get(i) % n
			par.Add(counts.At(a.Get(j)%n), 1)
		})
		total := par.NewSum[int](w)
		par.For(d, func(i int) {
			total.Put(descend(counts, i, 1))
		})
		par.For(d, func(i int) { total.Put(counts.Get(i)) })
		rows := par.NewLists[int](d)
		rows.Append(0, 1)
		par.ForEach(rows, func(i, v int) { total.Put(i + v) })
		w.Printf("%d\n", total.Take())
		h := par.NewArray2[int](par.Block2(w, 9, 4))
		par.Wavefront2(h.Domain().Slice(1, 9, 0, 4), 1, 1, func(i, j int) {
			h.Set(i, j, h.Get(i-1, j)+1)
		})
		par.ForLines2(h, 0, func(_ int, line []int) { clear(line) })
		return nil
	})
}

func descend(a *par.Array[int], i, depth int) int {
	if depth == 0 {
		return a.Get(i)
	}
	return descend(a, i, depth-1)
}
