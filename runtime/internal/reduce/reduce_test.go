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
		first.add(element.ItemsOf(slices.Clone(values[:cut])))
		second.add(element.ItemsOf(slices.Clone(values[cut:])))
		second.merge(first.bytes(), true)
		second.commit()
		var got T
		if second.take(unsafe.Pointer(&got)); got != want {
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
}

func TestARoundCombinesAllThatAnyRankHasPut(t *testing.T) {
	inBlock := func() bool { return true }
	mine, theirs := &Set{InBlock: inBlock}, &Set{InBlock: inBlock}
	both, their := NewVector[float64](mine, 1, 2), NewVector[float64](theirs, 1, 2)
	idle, busy := NewVector[int](mine, 2, 1), NewVector[int](theirs, 2, 1)
	for _, large := range []float64{1e100, -1e100} {
		both.Put(1, large)
		their.Put(1, 1)
		busy.Put(0, 7)
		mine.EndBlock()
		theirs.EndBlock()
		mine.Merge(theirs.Encode(0).Bytes, false, false)
		mine.commit()
		theirs.commit()
	}
	if floats, ints := both.Take(), idle.Take(); !slices.Equal(floats, []float64{0, 2}) || ints[0] != 14 {
		t.Errorf("got %v and %v, want [0 2] and [14]", floats, ints)
	}
}

func TestQueuesHoldUpNoTerm(t *testing.T) {
	for _, n := range []int{3, mostQueues + 1} {
		set := &Set{InBlock: func() bool { return true }}
		sums, want := NewVector[complex64](set, 1, n), make([]complex64, n)
		for m := range 5*queueLength + 1 {
			k, v := m%2, complex(float32(m), -1)
			if want[k] += v; k < len(sums.Queues) && len(sums.Queues[k]) < cap(sums.Queues[k]) {
				sums.Queues[k] = append(sums.Queues[k], v)
			} else {
				sums.Put(k, v)
			}
		}
		set.EndBlock()
		set.commit()
		if got := sums.Take(); !slices.Equal(got, want) {
			t.Errorf("of %d sums, the first are %v, want %v", n, got[:3], want[:3])
		}
	}
}
