package callsite

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control"
)

// A Census counts the threads of the blocks that are put off, by their origins, so that a profile can name their callers.
type Census struct {
	mu      sync.Mutex
	threads map[putOff]int64
}

type putOff struct {
	code uintptr
	Origin
}

// Counting is the process's Census, while it takes a CPU profile.
var Counting atomic.Pointer[Census]

// Count notes a run of some code.
func (c *Census) Count(code uintptr, from *Origin, threads int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.threads == nil {
		c.threads = make(map[putOff]int64)
	}
	c.threads[putOff{code, *from}] += int64(threads)
}

// Origins returns what has been counted.
func (c *Census) Origins() (all []control.Origin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for run, threads := range c.threads {
		origin, stack := control.Origin{Function: runtime.FuncForPC(run.code).Name(), Entry: uint64(run.code), Threads: threads}, At(run.pcs[:run.depth])
		for _, frame := range stack[max(0, slices.IndexFunc(stack, Frame.isUsers)):] {
			colon := strings.LastIndexByte(frame.Position, ':')
			line, _ := strconv.Atoi(frame.Position[colon+1:]) // At has printed it
			origin.Calls = append(origin.Calls, control.Call{Function: frame.Function, File: frame.Position[:colon], Line: line})
		}
		all = append(all, origin)
	}
	return all
}
