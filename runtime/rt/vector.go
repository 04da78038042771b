package rt

import (
	"math/bits"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/reduce"
	"github.com/commopt/commopt/runtime/internal/vector"
	"github.com/commopt/commopt/runtime/par"
)

// A vector has a value for each of some consecutive threads: Lanes64 of them, or Lanes32
// in a loop that needs no number of more than 32 bits.
const Lanes64, Lanes32 = vector.Lanes64, vector.Lanes32

// These make vectors, and have the operations that are not a vector's own methods.
// All give each thread the bits that it would get alone.
var (
	Float64s vector.Float64Ops
	Float32s vector.Float32Ops
	Int64s   vector.Int64Ops
	Int32s   vector.Int32Ops
	Masks64  vector.Mask64Ops
	Masks32  vector.Mask32Ops
)

// Vectors reports whether this build and this processor have vectors of at least some bits.
func Vectors(bits int) bool { return 64*Lanes64 >= bits && vector.Enabled() }

// StartVectors makes Go put aside the scalar floats that it has in registers. It would restore them in each trip.
func StartVectors() { vector.Leave() }

// EndVectors follows the last use of vectors in a loop.
func EndVectors() { vector.Leave() }

// Resume returns where to try vectors again, in a run of n threads, if they have stopped at
// thread k. The further they are into the run, the longer they rest, so that few tries are in vain.
func Resume(k, n int) int { return k + min(n-k, k&(1<<30-1)+Lanes64) }

// IndexStep returns how far the last index moves from one of r's threads to the next.
func (r *Run) IndexStep() int { return r.Index(1) - r.Index(0) }

// Address returns that of s[k], which it does not check to exist.
func Address[T any](s []T, k int) vector.Pointer {
	return vector.Pointer{To: unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), k*int(unsafe.Sizeof(s[0])))}
}

// PointerTo is Address for a variable.
func PointerTo[T any](v *T) vector.Pointer { return vector.Pointer{To: unsafe.Pointer(v)} }

// Bits32 returns those of a float32, without a float instruction.
func Bits32(p vector.Pointer) int32 { return *(*int32)(p.To) }

// ShiftCount returns a count that fits any lane, and shifts as n does.
func ShiftCount(n uint64) int32 { return int32(min(n, 64)) }

// Spans reports whether a slice of some length has n elements from first on.
func Spans(length, first, n int) bool { return first >= 0 && first <= length-n }

// SpansStrided is Spans for elements that are stride apart.
func SpansStrided(length, first, stride, n int) bool {
	return uint(first) < uint(length) && uint(stride+length) < uint(2*length) && uint(first+(n-1)*stride) < uint(length)
}

// Apart reports whether two slices share no memory.
func Apart[A ~[]S, B ~[]T, S, T any](a A, b B) bool {
	p, q := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return p+uintptr(len(a))*unsafe.Sizeof(a[0]) <= q || q+uintptr(len(b))*unsafe.Sizeof(b[0]) <= p
}

// Unwrapped reports whether two ints are so far from overflow that they stay in order from lane to lane.
func Unwrapped(a, b int) bool {
	const quarter = 1 << (bits.UintSize - 2)
	return (a+quarter)|(b+quarter) >= 0
}

// IsIndex reports whether an int is not negative, and is far from overflow.
func IsIndex(i int) bool { return uint(i) < 1<<(bits.UintSize-2) }

// IsExact reports whether an integer is small enough for vectors to divide by it as a float.
func IsExact[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr](n T) bool {
	return n >= 0 && uint64(n) < 1<<50 || n < 0 && int64(n) > -1<<50
}

// Bit returns 1 for true, and 0 for false.
func Bit[T ~bool](b T) int {
	if b {
		return 1
	}
	return 0
}

// reducer is the start of a par.Reducer.
type reducer[T any] struct {
	batch []T
	state *reduce.Reducer[T]
}

// Room returns where to store n values that are put into r.
func Room[T any](r *par.Reducer[T], n int) vector.Pointer {
	inner := (*reducer[T])(unsafe.Pointer(r))
	return vector.Pointer{To: unsafe.Pointer(room(&inner.batch, n, inner.state.MakeRoom))}
}

// room takes its slow path as a parameter, which keeps it small enough to be inlined.
func room[T any](batch *[]T, n int, makeRoom func()) *T {
	if len(*batch)+n > cap(*batch) {
		makeRoom()
	}
	*batch = (*batch)[:len(*batch)+n]
	return &(*batch)[len(*batch)-n]
}

// Identity returns what a masked lane puts into r, since it changes nothing.
func Identity[T any](r *par.Reducer[T]) T { return (*reducer[T])(unsafe.Pointer(r)).state.Identity }
