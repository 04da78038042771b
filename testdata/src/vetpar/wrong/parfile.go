package wrong

import (
	"fmt"
	"os"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

func files() {
	par.Main(func(w *par.World) error {
		a, err := parfile.ReadNPY[int](w, os.Args[w.Rank()], par.Block) // want `parfile.ReadNPY is collective outside blocks, but what it is given depends on the rank`
		if err != nil {
			return err
		}
		if w.Rank() == 0 {
			fmt.Println(parfile.WriteNPY(w, "a.npy", a)) // want `parfile.WriteNPY is collective, but whether a rank calls it depends on the rank`
		}
		return nil
	})
}

func frames() {
	par.Main(func(w *par.World) error {
		a := par.NewArray[float64](par.Block(w, 9))
		data := parfile.PointData("a", a)
		if w.Rank() == 0 {
			fmt.Println(parfile.WriteVTU(w, "a.vtu", parfile.Points(a), data)) // want `parfile.WriteVTU is collective, but whether a rank calls it depends on the rank`
		}
		fmt.Println(parfile.WriteVTI(w, "a.vti", parfile.Grid{}, data))
		return parfile.AppendPVD(w, "a.pvd", float64(w.Rank()), "a.vti") // want `parfile.AppendPVD is collective outside blocks, but what it is given depends on the rank`
	})
}
