package par

import (
	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// An Extremum finds the least or the greatest value, and an index that goes with it.
// The value is the one that [NewMin] or [NewMax] would give, so a NaN wins, and -0
// is below +0. Of equal values, that with the least index wins.
type Extremum[T Ordered] struct {
	state *reduce.Extremum[T]
	world *engine.World
}

// NewArgMin returns an Extremum for the least value.
func NewArgMin[T Ordered](w *World) *Extremum[T] {
	return &Extremum[T]{collective.NewExtremum[T](w.engine, "NewArgMin", false), w.engine}
}

// NewArgMax returns an Extremum for the greatest value.
func NewArgMax[T Ordered](w *World) *Extremum[T] {
	return &Extremum[T]{collective.NewExtremum[T](w.engine, "NewArgMax", true), w.engine}
}

// Put offers a value, with any index. It must be called inside a block.
func (e *Extremum[T]) Put(index int, v T) { offer(e.state, index, v, e.state.Offer) }

// offer takes its slow path as a parameter, which keeps Put small enough to be inlined.
func offer[T Ordered](e *reduce.Extremum[T], index int, v T, slowly func(int, T)) {
	if v < e.Low || v > e.High || v == e.Tie && index > e.After {
		return
	}
	slowly(index, v)
}

// Take is [Reducer.Take]. If nothing was put, the index is -1.
func (e *Extremum[T]) Take() (index int, v T) {
	collective.PrepareTake(e.world, e.state.ID)
	return e.state.Take()
}
