package par

import (
	"time"

	"github.com/commopt/commopt/runtime/internal/collective"
)

// Broadcast returns rank 0's v on every rank. It is collective, but for v, which
// the other ranks ignore. T holds no pointer.
//
// Use it for what only rank 0 has, such as standard input. The optimizer knows that the result is
// the same on all ranks, so it may also enter an index at no cost.
func Broadcast[T any](w *World, v T) T { return collective.Broadcast(w.engine, "Broadcast", []T{v})[0] }

// BroadcastSlice is [Broadcast] for a slice, whose length only rank 0 need know.
// It returns a copy, which is nil if it is empty.
func BroadcastSlice[T any](w *World, values []T) []T {
	return collective.Broadcast(w.engine, "BroadcastSlice", values)
}

// Barrier returns when every rank has called it. It orders files and other effects
// outside the program; distributed data never needs it.
func (w *World) Barrier() { w.engine.Barrier() }

// Clock is a [World.Barrier] that returns the time since the body began. That is
// the same on every rank, so it may decide when a loop of blocks stops.
func (w *World) Clock() time.Duration { return collective.Clock(w.engine) }

// Fail ends the job with an error that wraps err and names the thread and the line.
// It does not return, and recover does not undo it. It must be called inside a block.
func (w *World) Fail(err error) { w.engine.Fail(err) }
