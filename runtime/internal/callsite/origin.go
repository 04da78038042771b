package callsite

import (
	"runtime"
	"slices"
	"strings"
)

// An Origin is the calls that led to a block whose threads run later, or in other goroutines. The zero Origin is unknown.
type Origin struct {
	pcs   [64]uintptr
	depth int
}

// Capture makes o the caller's.
func (o *Origin) Capture() { o.depth = runtime.Callers(2, o.pcs[:]) }

// resumer is in the name of each function that runs a block which has been put off.
const resumer = Library + "internal/engine.(*Kernel)."

// under returns a thread's stack with o in place of the calls that happened to run its block.
func (o *Origin) under(thread Stack) Stack {
	start := max(0, slices.IndexFunc(thread, Frame.isUsers))
	if end := slices.IndexFunc(thread[start:], func(f Frame) bool { return strings.HasPrefix(f.Function, resumer) }); end >= 0 {
		thread = thread[:start+end]
	}
	if o.depth == 0 {
		return thread
	}
	return slices.Concat(thread, At(o.pcs[:o.depth]))
}
