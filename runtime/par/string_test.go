package par_test

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func TestPrintingShowsTypeShapeAndLayout(t *testing.T) {
	err := par.Run(4, func(w *par.World) error {
		d := par.Block(w, 100)
		owners := par.NewArray[int](d)
		cases := []struct {
			value any
			want  string
		}{
			{d, "par.Domain(100, block over 4 ranks)"},
			{par.Cyclic(w, 100).Slice(1, 99), "par.Domain([1:99] of 100, cyclic over 4 ranks)"},
			{par.Cuts(w, 9, 1, 2, 3), "par.Domain(9, cuts over 4 ranks)"},
			{par.Block2(w, 8, 8).Slice(1, 7, 0, 8), "par.Domain2([1:7, 0:8] of 8x8, block over 2x2 ranks)"},
			{par.Slabs(w, 4, 5, 6, 0), "par.Domain3(4x5x6, block over 4x1x1 ranks)"},
			{par.NewArray[float64](d.Slice(1, 2)), "par.Array[float64](100, block over 4 ranks)"},
			{par.NewArray2[[3]float32](par.Product(d, par.BlockCyclic(w, 100, 8))), "par.Array2[[3]float32](100x100, block x block-cyclic(8) over 2x2 ranks)"},
			{par.NewArray3[bool](par.Pencils(w, 4, 4, 4, 2)), "par.Array3[bool](4x4x4, block over 2x2x1 ranks)"},
			{par.NewLists[int32](par.ByOwner(owners)), "par.Lists[int32](100, by owner over 4 ranks)"},
			{par.NewTable[string](w, func(a, b int) int { return a + b }), "par.Table[string,int](hashed over 4 ranks)"},
			{par.Domain2{}, "par.Domain2(zero)"},
			{new(par.Array[int]), "par.Array[int](zero)"},
			{new(par.Table[int, int]), "par.Table[int,int](zero)"},
			{(*par.Lists[int])(nil), "par.Lists[int](nil)"},
			{(*par.Table[int, int])(nil), "par.Table[int,int](nil)"},
		}
		check := func() {
			for _, c := range cases {
				if got := fmt.Sprint(c.value); got != c.want {
					t.Errorf("rank %d prints %s, want %s", w.Rank(), got, c.want)
				}
			}
		}
		if w.Rank() == 1 {
			check()
		}
		par.For(d.Slice(98, 100), func(int) { check() })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
