// Shift rotates an array by one place.
package main

import (
	"os"

	"github.com/commopt/commopt/runtime/par"
)

func main() {
	par.Main(func(w *par.World) error {
		const n = 6
		d := par.Block(w, n)
		a := par.NewArray[int](d)
		par.For(d, func(i int) {
			a.Set(i, i*i) // the source
			w.Sync()
			a.Set(i, a.Get((i+1)%n)) // the sink
		})
		w.Printf("%v on %d ranks %q\n", a.Gather(), w.Size(), os.Args[1:])
		return nil
	})
}
