package reduce

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// A Reducer combines values. Its operation is commutative, so Put only
// collects them, and they are folded in batches.
type Reducer[T any] struct {
	// Batch has no room until the first Put of a block. A thread appends to it while it has.
	Batch *[]T
	// MakeRoom empties the batch.
	MakeRoom func()
	// Put appends to it after MakeRoom.
	Put func(T)
	// Identity is the result of no values.
	Identity T

	member
	memory element.Pooled[T]
	fold   Fold
	result T
}

const batchBytes = 4096

// NewReducer adds to a set a reducer for a fold of values of type T.
func NewReducer[T any](s *Set, id uint64, f Fold) *Reducer[T] {
	r := &Reducer[T]{fold: f}
	r.MakeRoom = r.makeRoom
	r.Put = func(v T) {
		r.makeRoom()
		*r.Batch = append(*r.Batch, v)
	}
	f.take(unsafe.Pointer(&r.Identity))
	r.join(s, id, f, r.drainBatch)
	return r
}

func (r *Reducer[T]) makeRoom() {
	if r.checkInBlock(); *r.Batch == nil {
		r.memory.Resize(max(1, batchBytes/max(1, element.SizeOf[T]())))
		r.startFilling()
	}
	full := *r.Batch
	*r.Batch = r.memory.Items[:0]
	r.fold.add(element.ItemsOf(full))
}

func (r *Reducer[T]) drainBatch() {
	r.fold.add(element.ItemsOf(*r.Batch))
	*r.Batch = nil
	r.memory.Release()
}

// Take returns the committed result, and resets r.
func (r *Reducer[T]) Take() T {
	r.fold.take(unsafe.Pointer(&r.result))
	return r.result
}
