package par

import (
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
	return &Sums[T]{engine.NewSums[T](w.engine, n), w.engine}
}

// Put adds v to sum k. It must be called inside a block.
func (s *Sums[T]) Put(k int, v T) { s.state.Put(k, v) }

// Take is [Reducer.Take]. The slice is the caller's.
func (s *Sums[T]) Take() []T {
	s.world.PrepareTake(s.state.ID)
	return s.state.Take()
}

// Len returns the number of sums.
func (s *Sums[T]) Len() int { return s.state.Len() }
