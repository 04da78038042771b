package rt

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/reduce"
	"github.com/commopt/commopt/runtime/internal/vector"
	"github.com/commopt/commopt/runtime/par"
)

// stateOf relies on a Sums starting with a pointer to its state.
func stateOf[T par.Number](s *par.Sums[T]) *reduce.Vector[T] {
	return *(**reduce.Vector[T])(unsafe.Pointer(s))
}

// Queued reports whether vectors of floats can be put into s.
func Queued[T par.Number](s *par.Sums[T]) bool { return s != nil && stateOf(s).IsQueued() }

// HasSum reports whether k is in range.
func HasSum[T par.Number](s *par.Sums[T], k int) bool { return s != nil && uint(k) < uint(s.Len()) }

// RoomInSum returns where to store n values that are put into sum k.
func RoomInSum[T par.Number](s *par.Sums[T], k, n int) vector.Pointer {
	return vector.Pointer{To: unsafe.Pointer(stateOf(s).Room(k, n))}
}

// PutsNothing says so of the block, before it starts. The messages of a reduction may then travel while it runs.
func (x *Exec) PutsNothing() { x.engine.Puts = false }
