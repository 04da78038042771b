package callsite

import (
	"fmt"
	"strings"
)

const framesShown = 10

// GivenUp stands in for a panic's value when a thread calls Fail.
type GivenUp struct{ Cause error }

// Failure describes a panic in a thread, whose name may be empty. It is called while the thread's stack is still there.
func Failure(thread string, value any) error {
	where := ""
	if thread != "" {
		where += " in " + thread
	}
	stack := Here()
	if held, ok := value.(*Panic); ok {
		value, stack = held.Value, held.Stack()
	}
	users := stack.Users()
	if len(users) > 0 {
		where += " at " + users[0].Position
	}
	if given, ok := value.(GivenUp); ok {
		return fmt.Errorf("failure%s: %w", where, given.Cause)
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
