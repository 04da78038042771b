package engine

import (
	"errors"

	"github.com/commopt/commopt/runtime/internal/batch"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// unknownThread is the ID in a loop that does not keep track of its threads.
const unknownThread = -1

// failure describes a panic of the running thread. It is called while the thread's stack is still there.
func (x *Exec) failure(value any) error {
	if x.Thread.ID == unknownThread {
		return callsite.Failure("", value, x.origin)
	}
	return callsite.Failure(x.domain.space.threadName(x.Thread.ID), value, x.origin)
}

// Fail ends the job on behalf of the running thread, whether or not that recovers.
func (w *World) Fail(cause error) {
	t := w.thread
	if t == nil {
		panic(errors.New("par: Fail must be called inside a block; outside, return the error"))
	}
	if cause == nil {
		cause = errors.New("par: Fail was given a nil error")
	}
	switch {
	case t.Carrier != nil:
		t.Carrier.Fail(cause)
	case w.exec.inspecting:
		panic(callsite.GivenUp{Cause: cause}) // held back like any other, since no inspector recovers
	}
	// The thread's deferred calls run. If one recovers, the rank stops when the phase ends.
	failure := w.exec.failure(callsite.GivenUp{Cause: cause})
	w.Node().Fail(failure)
	w.exec.noteFailure(&schedule.Inspection{Failure: failure})
	panic(batch.ErrAbandoned)
}
