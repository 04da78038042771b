package par

import "github.com/commopt/commopt/runtime/internal/reduce"

// An Extremum finds the least or the greatest value, and an index that goes with it.
// The value is the one that [NewMin] or [NewMax] would give, so a NaN wins, and -0
// is below +0. Of equal values, that with the least index wins.
type Extremum[T Ordered] struct {
	candidates *Reducer[reduce.Candidate[T]]
}

// NewArgMin returns an Extremum for the least value.
func NewArgMin[T Ordered](w *World) *Extremum[T] {
	return &Extremum[T]{newReducer[reduce.Candidate[T]](w, "NewArgMin", reduce.ArgMin[T]())}
}

// NewArgMax returns an Extremum for the greatest value.
func NewArgMax[T Ordered](w *World) *Extremum[T] {
	return &Extremum[T]{newReducer[reduce.Candidate[T]](w, "NewArgMax", reduce.ArgMax[T]())}
}

// Put offers a value, with any index. It must be called inside a block.
func (e *Extremum[T]) Put(index int, v T) {
	e.candidates.Put(reduce.Candidate[T]{Index: index, Value: v, Real: true})
}

// Take is [Reducer.Take]. If nothing was put, the index is -1.
func (e *Extremum[T]) Take() (index int, v T) {
	best := e.candidates.Take()
	return best.Index, best.Value
}
