package par

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/reduce"
)

// A Reducer combines the values that threads put into it. Making one sends nothing.
type Reducer[T any] struct {
	batch  []T // values not yet folded; without room outside blocks
	state  *reduce.Reducer[T]
	world  *engine.World
	slowly func(T)
}

func newReducer[T any](w *World, what string, fold reduce.Fold) *Reducer[T] {
	r := &Reducer[T]{state: collective.NewReducer[T](w.engine, what, fold), world: w.engine}
	r.state.Batch, r.slowly = &r.batch, r.state.Put
	return r
}

// NewSum returns a reducer that adds. A floating-point sum is exact, and is
// rounded once, by Take. T is a number or a vector, as for [Add].
func NewSum[T any](w *World) *Reducer[T] {
	return newReducer[T](w, "NewSum", reduce.Sum(reflect.TypeFor[T]()))
}

// NewMin returns a reducer for the least value. Of no values, that is the
// greatest T, which is +Inf for floats.
func NewMin[T Ordered](w *World) *Reducer[T] { return newReducer[T](w, "NewMin", reduce.Min[T]()) }

// NewMax returns a reducer for the greatest value. Of no values, that is the
// least T, which is -Inf for floats.
func NewMax[T Ordered](w *World) *Reducer[T] { return newReducer[T](w, "NewMax", reduce.Max[T]()) }

// NewReducer returns a reducer for op, which must be associative and
// commutative. Floating-point addition is not: use [NewSum].
func NewReducer[T any](w *World, identity T, op func(a, b T) T) *Reducer[T] {
	return newReducer[T](w, "NewReducer", reduce.Of(identity, op))
}

// Put adds a value. It must be called inside a block.
func (r *Reducer[T]) Put(v T) { collect(r, v, r.slowly) }

// collect takes its slow path as a parameter, which keeps Put small enough to be inlined.
func collect[T any](r *Reducer[T], v T, slowly func(T)) {
	if n := len(r.batch); uint(n) < uint(cap(r.batch)) {
		r.batch[:cap(r.batch)][n] = v
		r.batch = r.batch[:n+1]
	} else {
		slowly(v)
	}
}

// Take returns the result on every rank, and resets r. It must be called
// outside blocks. Takes with no block between them share one round of messages.
func (r *Reducer[T]) Take() T {
	collective.PrepareTake(r.world, r.state.ID)
	return r.state.Take()
}
