package rt

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/reduce"
	"github.com/commopt/commopt/runtime/internal/vector"
	"github.com/commopt/commopt/runtime/par"
)

// A Vector is a value in each of four consecutive threads, or eight for float32. Its
// methods Add, Sub, Mul, Div, Neg, Abs and Sqrt give each thread the bits that it
// would get alone, and Store is the inverse of Load.
type Vector[T float32 | float64] = vector.Of[T]

// Vectors reports whether this build and this processor have vector instructions.
// Without them a Vector works too, but slowly.
func Vectors() bool { return vector.Enabled() }

// EndVectors follows the last use of vectors in a loop.
func EndVectors() { vector.Leave() }

// These make vectors: Load(&s[k]) of the elements from s[k] on, which it does not
// check to exist, and All(v) one value for every thread, whose Load is the vector.
var (
	Float32s vector.Maker[float32]
	Float64s vector.Maker[float64]
)

// reducer is the start of a par.Reducer.
type reducer[T any] struct {
	batch []T
	state *reduce.Reducer[T]
}

// Room returns where to Store a Vector's worth of values that are put into r.
func Room[T float32 | float64](r *par.Reducer[T]) *T {
	inner := (*reducer[T])(unsafe.Pointer(r))
	return room(&inner.batch, vector.Bytes/int(unsafe.Sizeof(T(0))), inner.state.MakeRoom)
}

// room takes its slow path as a parameter, which keeps it small enough to be inlined.
func room[T any](batch *[]T, n int, makeRoom func()) *T {
	if len(*batch)+n > cap(*batch) {
		makeRoom()
	}
	*batch = (*batch)[:len(*batch)+n]
	return &(*batch)[len(*batch)-n]
}
