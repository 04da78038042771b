package par_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func TestProductsHoldTheSameArray(t *testing.T) {
	for _, columns := range layouts {
		expect(t, 4, []int{0, 0, 0, 0, 0, 0, 0, 22, 23, 24, 0, 0, 32, 33, 34, 0, 0, 0, 0, 0, 22, 23, 24, 32, 33, 34}, func(w *par.World, rows par.Domain) []int {
			d := par.Product(rows.Slice(1, 3), columns(w, 5).Slice(2, 9))
			a, b := par.NewArray2[int](d), par.NewArray2[int](d)
			par.For2(a.Domain(), func(i, j int) { a.Set(i, j, 10*i+j) })
			par.For2(d, func(i, j int) { b.Set(i, j, a.Get(i+1, j)) })
			moved := par.NewArray2[int](par.Product(columns(w, 4), par.Cyclic(w, 5)))
			moved.Copy(b)
			return append(moved.Gather(), b.GatherSlice(d)...)
		})
	}
}

func TestUncutColumnsKeepARowWithItsVector(t *testing.T) {
	expect(t, 9, true, func(w *par.World, d par.Domain) bool {
		byRows, byColumns := par.Product(d, par.Cuts(w, 4)), par.Product(par.Cuts(w, 4), d)
		for i := range 9 {
			for j := range 4 {
				if byRows.Owner(i, j) != d.Owner(i) || byColumns.Owner(j, i) != d.Owner(i) {
					return false
				}
			}
		}
		return true
	})
}

func TestBlockCyclicProductDealsOverAGrid(t *testing.T) {
	err := par.Run(6, func(w *par.World) error {
		d := par.Product(par.BlockCyclic(w, 20, 2), par.BlockCyclic(w, 20, 3))
		for i := range 20 {
			for j := range 20 {
				if got, want := d.Owner(i, j), i/2%3+j/3%2*3; got != want {
					return fmt.Errorf("(%d, %d) is on rank %d, want %d", i, j, got, want)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestCutsAreCopied(t *testing.T) {
	err := par.Run(3, func(w *par.World) error {
		cuts := []int{1, 3}
		d := par.Cuts(w, 4, cuts...)
		clear(cuts)
		if got := []int{d.Owner(0), d.Owner(1), d.Owner(2), d.Owner(3)}; !slices.Equal(got, []int{0, 1, 1, 2}) {
			return fmt.Errorf("the owners are %v", got)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for want, layout := range map[string]func(w *par.World){
		"cuts[1] is 11, which is outside 0..10": func(w *par.World) { par.Cuts(w, 10, 2, 11) },
		"cuts[0] is -1, which is outside 0..10": func(w *par.World) { par.Cuts(w, 10, -1) },
		"cuts[2] is 4, after 5":                 func(w *par.World) { par.Cuts(w, 10, 2, 5, 4) },
		"negative length -3":                    func(w *par.World) { par.Cuts(w, -3, 1) },
		"zero Domain":                           func(w *par.World) { par.Product(par.Block(w, 3), par.Domain{}) },
		"a domain holds at most":                func(w *par.World) { par.Product(par.Block(w, 1<<40), par.Cyclic(w, 1<<40)) },
		"the ranks disagree":                    func(w *par.World) { par.NewArray[int](par.Cuts(w, 10, w.Rank())) },
	} {
		err := par.Run(2, func(w *par.World) error { layout(w); return nil })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
