package callsite

import (
	"fmt"
	"slices"
	"strings"
)

const framesShown = 10

// GivenUp stands in for a panic's value when a thread calls Fail.
type GivenUp struct{ Cause error }

// Failure describes a panic in a thread, whose name may be empty. It is called while the thread's stack is still there.
// If that does not have the calls that led to the block, from has them.
func Failure(thread string, value any, from *Origin) error {
	where := ""
	if thread != "" {
		where += " in " + thread
	}
	stack := Here()
	if held, ok := value.(*Panic); ok {
		value, stack = held.Value, held.Stack()
	}
	if from != nil {
		stack = from.under(stack)
	}
	users := stack.Users()
	if len(users) > 0 {
		where += " at " + users[0].Position
	}
	given, gaveUp := value.(GivenUp)
	if gaveUp { // it has no trace but the calls that the thread has made
		if users = stack.ofThread().Users(); len(users) == 1 {
			users = nil
		}
	}
	var trace strings.Builder
	for _, frame := range users[:min(len(users), framesShown)] {
		fmt.Fprintf(&trace, "\n  in %s at %s", frame.Function, frame.Position)
	}
	if gaveUp {
		return fmt.Errorf("failure%s: %w%s", where, given.Cause, trace.String())
	}
	if from != nil && from.depth == 0 {
		trace.WriteString("\n  in a block that ran later, with others of its loop; -disable chain shows the calls that led to it")
	}
	cause, ok := value.(error)
	if !ok {
		cause = fmt.Errorf("%v", value)
	}
	return fmt.Errorf("panic%s: %w%s", where, cause, trace.String())
}

// ofThread leaves out the frames around the running block.
func (s Stack) ofThread() Stack {
	s = s[max(0, slices.IndexFunc(s, Frame.isUsers)):]
	if end := slices.IndexFunc(s, func(f Frame) bool { return strings.HasPrefix(f.Function, Library+"internal/") }); end >= 0 {
		return s[:end]
	}
	return s
}
