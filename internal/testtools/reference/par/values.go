package par

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Sums is a reducer for each sum.
type Sums[T Number] struct{ each []*Reducer[T] }

func NewSums[T Number](w *World, n int) *Sums[T] {
	s := &Sums[T]{make([]*Reducer[T], n)}
	for k := range s.each {
		s.each[k] = NewSum[T](w)
	}
	return s
}

func (s *Sums[T]) Len() int       { return len(s.each) }
func (s *Sums[T]) Put(k int, v T) { s.each[k].Put(v) }

func (s *Sums[T]) Take() []T {
	results := make([]T, len(s.each))
	for k, r := range s.each {
		results[k] = r.Take()
	}
	return results
}

// An Extremum finds the value first, and then the least index that came with it.
type Extremum[T Ordered] struct {
	best    *Reducer[T]
	indices []int
}

func NewArgMin[T Ordered](w *World) *Extremum[T] { return &Extremum[T]{best: NewMin[T](w)} }
func NewArgMax[T Ordered](w *World) *Extremum[T] { return &Extremum[T]{best: NewMax[T](w)} }

func (e *Extremum[T]) Put(index int, v T) {
	e.best.Put(v)
	e.indices = append(e.indices, index)
}

func (e *Extremum[T]) Take() (index int, best T) {
	values, indices := e.best.values, e.indices
	best, e.indices = e.best.Take(), nil
	var winners []int
	for k, v := range values {
		if math.IsNaN(float64(v)) || v == best && math.Signbit(float64(v)) == math.Signbit(float64(best)) {
			winners = append(winners, indices[k])
		}
	}
	if winners == nil {
		return -1, best
	}
	return slices.Min(winners), best
}

// A Scratch never reuses memory.
type Scratch[T any] struct{ w *World }

func NewScratch[T any](w *World) *Scratch[T] { return &Scratch[T]{w} }

func (s *Scratch[T]) Make(n int) []T {
	s.w.inside("Make")
	return make([]T, n)
}

func Broadcast[T any](w *World, v T) T { return BroadcastSlice(w, []T{v})[0] }

func BroadcastSlice[T any](w *World, values []T) []T {
	w.outside("Broadcast")
	return append([]T(nil), values...)
}

func (w *World) Barrier() { w.outside("Barrier") }

func (w *World) Clock() time.Duration {
	w.outside("Clock")
	return time.Since(w.began)
}

func (w *World) Fail(err error) {
	w.inside("Fail")
	if w.failed == nil {
		w.failed = fmt.Errorf("failure: %w", err)
	}
	panic(w.failed)
}
