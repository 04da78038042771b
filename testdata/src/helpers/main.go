// Helpers uses generic methods of another package, under names that generated code might want.
package main

import (
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/testdata/src/helpers/mesh"
)

type relaxation struct{ *mesh.Ring[float32] }

func (r relaxation) step(i int) { r.Put(i, r.Smooth(i)) }

func main() {
	par.Main(func(w *par.World) error {
		d := par.Block(w, 10)
		rt, math, x := relaxation{mesh.NewRing[float32](d)}, float32(3), 2
		par.For(d, func(r int) { rt.Put(r, float32(r%x)/math) })
		for range 3 {
			par.For(d, rt.step)
		}
		w.Printf("%v %v\n", rt.At(0), rt.At(9))
		return nil
	})
}
