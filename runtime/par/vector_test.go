package par_test

import (
	"errors"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// addsUp adds some vectors in a block, with Add and with a Sum, and then the first once more outside.
func addsUp[T any](w *par.World, values []T, added, summed T) (err error) {
	for _, d := range []par.Domain{par.Block(w, len(values)), scattered(w, len(values))} {
		a, sum := par.NewArray[T](d), par.NewSum[T](w)
		par.For(d, func(i int) {
			par.Add(a.At(1), values[i])
			sum.Put(values[i])
		})
		par.Add(a.At(0), values[0])
		var zero T
		err = errors.Join(err, same("Add", a.Gather()[:2], []T{values[0], added}), same("Sum", sum.Take(), summed), same("next Sum", sum.Take(), zero))
	}
	return err
}

func TestVectorsAddInOrderAndSumExactly(t *testing.T) {
	type force struct{ x, y float32 }
	inEachMode(t, func(w *par.World) error {
		return errors.Join(
			addsUp(w, [][3]float64{{1e100, 1, 1e308}, {1, 2, -1e308}, {-1e100, 3, 5e-324}}, [3]float64{0, 6, 5e-324}, [3]float64{1, 6, 5e-324}),
			addsUp(w, []force{{1, 1e30}, {1e30, -1e30}, {-1e30, 1}}, force{0, 1}, force{1, 1}),
			addsUp(w, [][3]int8{{127, -1, 0}, {1, -1, 2}}, [3]int8{-128, -2, 2}, [3]int8{-128, -2, 2}),
			addsUp(w, [][2]complex128{{1i, 2}, {3, 4i}}, [2]complex128{3 + 1i, 2 + 4i}, [2]complex128{3 + 1i, 2 + 4i}),
			addsUp(w, [][2][1]int{{{1}, {2}}, {{3}, {-4}}}, [2][1]int{{4}, {-2}}, [2][1]int{{4}, {-2}}),
		)
	})
}

func TestThreadReadsItsOwnVectorAdds(t *testing.T) {
	inEachMode(t, func(w *par.World) error {
		a := filled(par.Block(w, 3), func(i int) [2]int { return [2]int{i, -i} })
		seen := filled(a.Domain(), func(i int) [2]int {
			par.Add(a.At(2), [2]int{10, i})
			par.Add(a.At(2), [2]int{10, i})
			return a.Get(2)
		})
		return errors.Join(same("seen", seen.Gather(), [][2]int{{22, -2}, {22, 0}, {22, 2}}), same("total", a.Get(2), [2]int{62, 4}))
	})
}

func TestOnlyVectorsAdd(t *testing.T) {
	type mixed struct {
		count int
		mass  float64
	}
	line := nextLine()
	add := func(a *par.Array[mixed]) { par.Add(a.At(0), mixed{1, 2}) }
	fails(t, func(w *par.World) { add(par.NewArray[mixed](par.Block(w, 3))) }, line, "Add", "mixed")
	fails(t, func(w *par.World) {
		a := par.NewArray[mixed](par.Block(w, 3))
		par.For(a.Domain(), func(int) { add(a) })
	}, line, "Add", "mixed")

	line = nextLine()
	sum := func(w *par.World) { par.NewSum[[2]bool](w) }
	fails(t, sum, line, "NewSum", "[2]bool")
}
