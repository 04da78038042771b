// Debugged is the program that TestDelve stops in.
package main

import (
	"fmt"
	"os"

	"github.com/commopt/commopt/runtime/par"
)

func main() {
	par.Main(func(w *par.World) error {
		fmt.Printf("rank %d is process %d\n", w.Rank(), os.Getpid())
		d, scale := par.Product(par.Cyclic(w, 8), par.Block(w, 8)), len(os.Args)*50
		u, v := par.NewArray2[int](d), par.NewArray2[int](d)
		owners := par.NewArray[int](par.Block(w, 8))
		owners.Fill(w.Size() - 1)
		rows := par.NewLists[int](par.ByOwner(owners))
		rows.SetRow(3, []int{7, 9})
		par.For2(d, func(i, j int) { u.Set(i, j, 10*i+j+v.Get(i, j)) })
		par.For2(d, func(i, j int) {
			a := u.Get(i, j) + u.Get((i+1)%8, j)
			a += rows.RowLen(i)
			v.Set(i, j, a*scale) // stop here
		})
		w.Printf("v is %d\n", v.Get(3, 4))
		return nil
	})
}
