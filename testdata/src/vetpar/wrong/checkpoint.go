package wrong

import (
	"fmt"
	"os"
	"time"

	"github.com/commopt/commopt/runtime/checkpoint"
	"github.com/commopt/commopt/runtime/par"
)

func checkpoints() {
	par.Main(func(w *par.World) error {
		a, start := par.NewArray[int](par.Block(w, 100)), time.Now()
		item := checkpoint.Array("a", &a)
		if w.Rank() == 0 {
			fmt.Println(checkpoint.Restore(w, "state", item)) // want `checkpoint.Restore is collective, but whether a rank calls it depends on the rank`
		}
		if time.Since(start) > time.Hour {
			fmt.Println(checkpoint.Save(w, "state", item)) // want `checkpoint.Save is collective.*the clock`
		}
		par.For(a.Domain(), func(int) {
			fmt.Println(checkpoint.Save(w, "state", item)) // want `checkpoint.Save is collective, and is called inside a block`
		})
		return checkpoint.Save(w, os.Args[w.Rank()], item) // want `checkpoint.Save is collective outside blocks, but what it is given depends on the rank`
	})
}

// An item does not set its variable, so what is known of that stays known.
func itemKeepsTheVariable() {
	par.Main(func(w *par.World) error {
		d := par.Block(w, 100)
		a, b := par.NewArray[int](d), par.NewArray[int](d)
		if w.Rank() == 0 {
			a = b
		}
		_ = checkpoint.Array("a", &a)
		fmt.Println(a.Gather()) // want `Gather is collective.*depends on the rank`
		return nil
	})
}
