package par

import (
	"reflect"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/wave"
)

// Wavefront2 runs a block in which each thread sees the updates of those before it, as in
//
//	for i := range n0 { for j := range n1 { body(i, j) } }
//
// A step is 1 for a loop that goes up, and -1 for one that goes down. The threads cannot Sync.
//
// Compiled, the ranks run the threads by their first index, whatever the layout of d. A thread may update only
// elements whose first index is its own, plus a number that is the same for all. The ranks work together, in a
// pipeline, if it reads what other rows of threads update only near its own column. It may read any element of other arrays.
func Wavefront2(d Domain2, step0, step1 int, body func(i, j int)) {
	wave.NewOrder(engine.Domain(d), "Wavefront2", step0, step1).InTurns(reflect.ValueOf(body).Pointer(), func(_, i, j int) { body(i, j) })
}

// Wavefront3 is [Wavefront2] in three dimensions. The last index is free.
func Wavefront3(d Domain3, step0, step1, step2 int, body func(i, j, k int)) {
	wave.NewOrder(engine.Domain(d), "Wavefront3", step0, step1, step2).InTurns(reflect.ValueOf(body).Pointer(), body)
}
