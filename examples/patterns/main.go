// Patterns runs the six functions of docs/guide/patterns.md on data small enough to check by hand.
package main

import "github.com/commopt/commopt/runtime/par"

func run(w *par.World) error {
	plate := par.NewArray2[float64](par.Block2(w, 5, 5))
	plate.Set(2, 2, 16)
	diffuse(plate, 2)
	w.Printf("stencil: %v\n", plate.GatherSlice(plate.Domain().Slice(1, 3, 1, 4)))

	const n = 4
	ring := par.Block(w, n)
	a, x, y := par.NewLists[entry](ring), par.NewArray[float64](ring), par.NewArray[float64](ring)
	cells, moved, edges := par.NewLists[particle](ring), par.NewLists[particle](ring), par.NewLists[int](ring)
	par.For(ring, func(i int) {
		a.SetRow(i, []entry{{i, 2}, {(i + 1) % n, -1}})
		x.Set(i, float64(i))
		cells.Append(i, particle{x: float64(i), v: 0.25 * float64(i)})
		edges.Append(i, (i+1)%n)
	})
	dot := multiply(w, a, x, y)
	w.Printf("sparse: %v %v\n", y.Gather(), dot)

	push(cells, moved, y)
	w.Printf("particles: %v\n", y.Gather())

	waves := par.NewArray2[complex128](par.Block2(w, 2, 2))
	waves.Set(1, 1, 1)
	transform(waves)
	w.Printf("spectral: %v\n", waves.Gather())

	w.Printf("wavefront: %d\n", common(w, "GATTACA", "TACKLE"))
	w.Printf("graph: %v\n", search(w, edges, 2).Gather())
	return nil
}

func main() { par.Main(run) }
