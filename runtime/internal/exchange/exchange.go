// Package exchange carries the messages of one rank of a par program: on arcs, with the stamp of their
// step, in bundles, within their credits, and through fences. It knows nothing of arrays.
//
// Two goroutines touch an [End]: the body's, with its coroutines, and whichever runs
// the service handler. Both drive package protocol in the same way. For example, a body
// that has overwritten an array does
//
//	end.Perform(end.Monitor.Publish(&state))
//
// The monitor takes the lock and gives the event to the protocol, which may find a
// request that was waiting for this version. With the lock free again, Perform has
// the elements packed and sends the reply.
//
// The handler never runs the user's code. Its answers travel in a matching context of their own, so
// that a later push with the same tag cannot be taken for one.
//
// # Noticing disagreement
//
// A rank digests each collective call, with its arguments, into a running fingerprint that every
// message carries. Two ranks whose fingerprints differ compare their last 128 steps, and the report
// names the first that differs. A last fence, which the statistics leave out, covers the calls that
// send nothing. While some ranks still work, the job's coordinator shows them the fingerprint of
// any rank that has waited for a second.
package exchange

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/record"
)

// An End is one rank's.
type End struct {
	Recorder *record.Recorder // nil without -stats and -trace
	Own      *Space           // the runtime's
	Bundle   Bundle

	node       *node.Node
	rank, size int
	began      time.Time
	spaces     map[string]*Space
	reply      func(array any, request monitor.Inbound) *buffer.Buffer

	// Shared with the handler.
	Monitor    monitor.Monitor
	registry   registry
	fencesDone atomic.Uint64 // what a waiting body polls, without the lock
	credited   atomic.Bool   // likewise
}

// Open starts to serve n's other ranks. Reply answers a request for an array's elements.
func (end *End) Open(n *node.Node, reply func(array any, request monitor.Inbound) *buffer.Buffer) {
	end.node, end.rank, end.size, end.began, end.reply = n, n.Rank(), n.Size(), time.Now(), reply
	end.spaces, end.registry.arcs = make(map[string]*Space), make(map[monitor.Name]*Arc)
	end.Monitor.Init(end.rank, end.size)
	end.Own = end.Space("")
	end.startRecording()
	n.Serve(end.serve)
	n.ShareSteps(end.latestStep, end.compareStep)
}

// Node returns the rank's.
func (end *End) Node() *node.Node { return end.node }

// Rank returns this rank's number.
func (end *End) Rank() int { return end.rank }

// Size returns the number of ranks.
func (end *End) Size() int { return end.size }

// Wait blocks until ready. If the job fails meanwhile it ends the goroutine,
// which the user's code cannot recover from.
func (end *End) Wait(ready func() bool, why func() (detail string, peers []int)) {
	if end.node.Await(ready, why) != nil {
		runtime.Goexit()
	}
}

// Abort ends the job, and the calling goroutine.
func (end *End) Abort(err error) {
	end.node.Fail(err)
	runtime.Goexit()
}
