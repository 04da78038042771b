package par_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// The compiled wavefronts are tested among the whole programs and the random ones.
func TestWavefrontSeesEarlierThreads(t *testing.T) {
	onRanks(t, func(_ *par.World, deal func(int) par.Domain) error {
		d := par.Product(deal(4), deal(5))
		paths := par.NewArray2[int](d)
		paths.Fill(1)
		par.Wavefront2(d.Slice(0, 3, 1, 5), -1, 1, func(i, j int) { paths.Set(i, j, paths.Get(i+1, j)+paths.Get(i, j-1)) })
		if got, want := paths.Gather(), []int{1, 4, 10, 20, 35, 1, 3, 6, 10, 15, 1, 2, 3, 4, 5, 1, 1, 1, 1, 1}; !slices.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
}

func TestWavefrontTakesItsThreadsInOrder(t *testing.T) {
	onRanks(t, func(w *par.World, deal func(int) par.Domain) error {
		d, count := par.Block3(w, 2, 3, 2), par.NewArray[int](deal(2))
		order := par.NewArray3[int](d)
		par.Wavefront3(d, 1, -1, -1, func(i, j, k int) {
			order.Set(i, j, k, count.Get(1))
			par.Add(count.At(1), 1)
		})
		if got, want := order.Gather(), []int{5, 4, 3, 2, 1, 0, 11, 10, 9, 8, 7, 6}; !slices.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
}

func TestMisuseOfWavefronts(t *testing.T) {
	fails(t, func(w *par.World) { par.Wavefront2(par.Block2(w, 3, 3), 1, 2, func(int, int) {}) }, "Wavefront2 needs steps of 1 or -1, not 2", "wavefront_test.go:")
	fails(t, func(w *par.World) { par.Wavefront2(par.Block2(w, 3, 3), 1, 1, func(int, int) { w.Sync() }) }, "cannot Sync", "wavefront_test.go:")
	fails(t, func(w *par.World) {
		a := par.NewArray3[int](par.Block3(w, 3, 3, 3))
		par.Wavefront3(a.Domain(), -1, -1, 1, func(i, j, k int) { a.Get(i-1, j, k) })
	}, "thread (0, 2, 0)", "out of range", "wavefront_test.go:")
}
