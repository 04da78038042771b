package par

import (
	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// Sums is a vector of sums, each like that of [NewSum].
type Sums[T Number] struct {
	state *reduce.Vector[T]
	world *engine.World
}

// NewSums returns n sums of zero. Every rank holds all of them, at about 600
// bytes for each float, so n is at most 1<<20.
func NewSums[T Number](w *World, n int) *Sums[T] {
	return &Sums[T]{collective.NewSums[T](w.engine, n), w.engine}
}

// Put adds v to sum k. It must be called inside a block.
func (s *Sums[T]) Put(k int, v T) { addTo(s.state, k, v, s.state.Put) }

// addTo takes its slow path as a parameter, which keeps Put small enough to be inlined.
func addTo[T Number](s *reduce.Vector[T], k int, v T, slowly func(int, T)) {
	if uint(k) < uint(len(s.Cells)) {
		s.Cells[k] += v
	} else if uint(k) < uint(len(s.Queues)) && len(s.Queues[k]) < cap(s.Queues[k]) {
		s.Queues[k] = append(s.Queues[k], v)
	} else {
		slowly(k, v)
	}
}

// Take is [Reducer.Take]. The slice is the caller's.
func (s *Sums[T]) Take() []T {
	collective.PrepareTake(s.world, s.state.ID)
	return s.state.Take()
}

// Len returns the number of sums.
func (s *Sums[T]) Len() int { return s.state.Len() }
