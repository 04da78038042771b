package engine

import (
	"errors"

	"github.com/commopt/commopt/runtime/internal/batch"
	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// unknownThread is the ID in a loop that does not keep track of its threads.
const unknownThread = -1

// threadFailure describes a panic. It is called while the thread's stack is still there.
func threadFailure(space *indexSpace, thread int, value any) error {
	if thread == unknownThread {
		return callsite.Failure("", value)
	}
	return callsite.Failure(space.threadName(thread), value)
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
	failure := threadFailure(w.exec.domain.space, t.ID, callsite.GivenUp{Cause: cause})
	w.Node().Fail(failure)
	w.exec.noteFailure(&schedule.Inspection{Failure: failure})
	panic(batch.ErrAbandoned)
}
