package engine

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/number"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// maxSums keeps the accumulators, which every rank has all of, within a few GiB.
const maxSums = 1 << 20

// Sums is a vector of sums. It takes part in the reducers' rounds.
type Sums[T number.Number] struct {
	reduce.Vector[T]
	reducer
}

// NewSums returns n sums that do not round.
func NewSums[T number.Number](w *World, n int) *Sums[T] {
	if n < 0 || n > maxSums {
		panic(fmt.Errorf("par: NewSums takes a length from 0 to %d, not %d; for more, Add to an array", maxSums, n))
	}
	w.collective("NewSums", digest.Digest(element.SizeOf[T]()).Ints(n))
	s := new(Sums[T])
	s.reducer = reducer{world: w, id: w.now.seq, partial: s.Init(n, s.beginPutting), drain: s.EndBlock}
	w.reductions.all.Add(s.id, &s.reducer)
	return s
}

func (s *Sums[T]) beginPutting(k int) {
	w := s.world
	if w.thread == nil {
		panic(errors.New("par: Put must be called inside a block"))
	}
	if uint(k) >= uint(s.Len()) {
		panic(fmt.Errorf("par: index %d out of range with length %d", k, s.Len()))
	}
	w.reductions.filling = append(w.reductions.filling, &s.reducer)
	s.markPending()
}

// Take returns the sums on every rank, and resets them.
func (s *Sums[T]) Take() []T {
	s.world.collective("Take", digest.Digest(s.id))
	s.world.settleReductions()
	return s.TakeTotals()
}
