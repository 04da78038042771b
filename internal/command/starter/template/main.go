// This program lets heat spread along a rod. Run it with: commopt run -n 4 .
package main

import (
	"flag"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

func main() {
	n := flag.Int("n", 1000, "points on the rod")
	steps := flag.Int("steps", 500, "time steps")
	out := flag.String("o", "", "write the rod to this `file`, for NumPy")
	flag.Parse()

	// Every rank runs this function.
	par.Main(func(w *par.World) error {
		rod := par.Block(w, *n) // each rank owns a stretch of the indices
		u := par.NewArray[float64](rod)
		u.Set(0, 100)

		for range *steps {
			// A thread for each index. All read u as it was before the step.
			par.For(rod.Slice(1, *n-1), func(i int) {
				u.Set(i, (u.Get(i-1)+u.Get(i+1))/2)
			})
		}

		heat := par.NewSum[float64](w)
		par.For(rod, func(i int) { heat.Put(u.Get(i)) })
		w.Printf("heat %v on %d ranks\n", heat.Take(), w.Size())
		if *out != "" {
			return parfile.WriteNPY(w, *out, u)
		}
		return nil
	})
}
