package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// unknownThread is the ID in a loop that does not keep track of its threads.
const unknownThread = -1

const framesShown = 10

// threadFailure describes a panic. It is called while the thread's stack is still there.
func threadFailure(space *indexSpace, thread int, value any) error {
	where := ""
	if thread != unknownThread {
		where += " in " + space.threadName(thread)
	}
	stack := callsite.Here()
	if held, ok := value.(*callsite.Panic); ok {
		value, stack = held.Value, held.Stack()
	}
	users := stack.Users()
	if len(users) > 0 {
		where += " at " + users[0].Position
	}
	if given, ok := value.(givenUp); ok {
		return fmt.Errorf("failure%s: %w", where, given.cause)
	}
	var trace strings.Builder
	for _, frame := range users[:min(len(users), framesShown)] {
		fmt.Fprintf(&trace, "\n  in %s at %s", frame.Function, frame.Position)
	}
	cause, ok := value.(error)
	if !ok {
		cause = fmt.Errorf("%v", value)
	}
	return fmt.Errorf("panic%s: %w%s", where, cause, trace.String())
}

// givenUp stands in for a panic's value when a thread calls Fail.
type givenUp struct{ cause error }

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
	case t.carrier != nil:
		w.node.Fail(threadFailure(t.carrier.batch.space, t.ID, givenUp{cause}))
		panic(errAbandoned)
	case w.exec.inspecting:
		panic(givenUp{cause}) // held back like any other, since no inspector recovers
	}
	// The thread's deferred calls run. If one recovers, the rank stops when the phase ends.
	failure := threadFailure(w.exec.domain.space, t.ID, givenUp{cause})
	w.node.Fail(failure)
	w.exec.noteFailure(&schedule.Inspection{Failure: failure})
	panic(errAbandoned)
}
