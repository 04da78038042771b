package reduce

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// checkEverySplit divides the values between two ranks in every way that keeps their order.
func checkEverySplit[T comparable](t *testing.T, newFold func() Fold, want T, values ...T) {
	t.Helper()
	for cut := range len(values) + 1 {
		first, second := newFold(), newFold()
		first.Add(element.ItemsOf(slices.Clone(values[:cut])))
		second.Add(element.ItemsOf(slices.Clone(values[cut:])))
		second.Merge(first.Bytes(), true)
		second.Commit()
		var got T
		if second.Take(unsafe.Pointer(&got)); got != want {
			t.Errorf("%v, cut at %d: got %v, want %v", values, cut, got, want)
		}
	}
}

func sumOf[T any]() Fold { return Sum(reflect.TypeFor[T]()) }

func TestFoldsDoNotDependOnTheSplit(t *testing.T) {
	checkEverySplit(t, sumOf[float64], 2, 1e100, 1, -1e100, 1)
	checkEverySplit(t, sumOf[complex64], complex64(1+2i), 1e30+1i, 1, -1e30+1i)
	checkEverySplit(t, sumOf[int8], int8(-56), 100, 100)
	checkEverySplit(t, Min[int], -4, 3, -4, 9)
	checkEverySplit(t, Max[float64], math.Inf(-1))
	type c = Candidate[int]
	checkEverySplit(t, ArgMax[int], c{2, 9, true}, c{5, 9, true}, c{2, 9, true}, c{1, 3, true})
}

func TestAVectorBeginsOnceInEachBlock(t *testing.T) {
	var v Vector[float64]
	begun := 0
	partial := v.Init(2, func(int) { begun++ })
	for _, large := range []float64{1e100, -1e100} {
		v.Put(1, large)
		v.Put(1, 1)
		v.EndBlock()
		partial.Commit()
	}
	if got := v.TakeTotals(); begun != 2 || !slices.Equal(got, []float64{0, 2}) {
		t.Errorf("got %v after %d beginnings, want [0 2] after 2", got, begun)
	}
}
