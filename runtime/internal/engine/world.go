// Package engine runs par programs on one rank, in all three modes. Package par and
// package rt are thin faces of it.
//
// The engine does the I/O, and package monitor has the lock. What needs neither is in the packages
// protocol (when to answer, overwrite and wait), message (what travels), element (typed
// memory), schedule (who reads what), update (who changes what) and reduce. The last
// four work on layouts and elements and hand back payloads to send.
//
// Two goroutines touch a World: the body's, with its coroutines, and whichever runs
// the service handler. Both drive the protocol in the same way. For example, a body
// that has overwritten an array does
//
//	w.perform(w.monitor.Publish(&s.state))
//
// The monitor takes the lock and gives the event to the protocol, which may find a
// request that was waiting for this version. With the lock free again, perform packs
// the elements and sends the reply.
package engine

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/commopt/commopt/runtime/internal/batch"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/nearby"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/reduce"
	"github.com/commopt/commopt/runtime/internal/scratch"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A World is one rank's state.
type World struct {
	node       *node.Node
	recorder   *record.Recorder // nil without -stats and -trace
	rank, size int
	mode       config.Mode
	began      time.Time

	// The body's own.
	thread     *batch.Thread // the one running; nil outside blocks
	phase      phase
	exec       Exec
	behind     *Exec   // for the blocks that have been put off
	blocks     int     // that have begun
	Backlog    Backlog // once a block may be put off
	Behind     bool    // it holds something, or has arrays
	StandIn    StandIn // for the next block, or the running one
	sites      map[uintptr]*site
	spaces     map[string]*space
	own        *space
	inFlight   protocol.Transfers[*arc, *Copy]
	plans      lookup.Weak[plans]
	schedules  lookup.Recent[digest.Digest, *shelf]
	lastKeep   uint64
	misses     misses
	bundle     bundle
	Reductions reduce.Set
	lender     scratch.Lender
	host       nearby.Host

	// Shared with the handler.
	monitor    monitor.Monitor
	registry   registry
	fencesDone atomic.Uint64 // what a waiting body polls, without the lock
	credited   atomic.Bool   // likewise
}

// Run runs body as one rank of n's job.
func Run(n *node.Node, body func(*World) error) error {
	w := &World{
		node: n, rank: n.Rank(), size: n.Size(), mode: n.Config().Mode, began: time.Now(),
		sites:  make(map[uintptr]*site),
		spaces: make(map[string]*space),
	}
	w.monitor.Init(w.rank, w.size)
	w.registry.init()
	w.own = w.space("")
	w.Reductions.InBlock = func() bool { return w.thread != nil }
	w.lender.Running = w.runningThread
	w.startRecording()
	w.schedules.Limit, w.schedules.Evict = 256, w.dropSchedules
	w.host.Nearby, w.host.Fence, w.exec.sweep.Clock = n.Nearby, w.passFence, sweep.ClockOf(n.Config(), w.rank)
	defer w.host.Close()
	n.Serve(w.serve)
	n.ShareSteps(w.latestStep, w.compareStep)
	defer w.reportArcs()
	defer Bodies.Add(w)()
	if err := body(w); err != nil {
		return err
	}
	w.leave()
	return nil
}

// leave checks that all ranks made the same calls, which nothing else does for
// calls that send nothing.
func (w *World) leave() {
	w.CatchUp(true)
	w.Reductions.Finish()
	w.recorder.End()
	w.step("the end of the body", 0)
	w.finishTransfers(func(*Copy) bool { return true })
	w.awaitFence(w.enterFence(protocol.Verdict{}, node.Uncounted), "its body has returned")
}

// Rank returns this rank's number.
func (w *World) Rank() int { return w.rank }

// Size returns the number of ranks.
func (w *World) Size() int { return w.size }

// await blocks until ready. If the job fails meanwhile it ends the goroutine,
// which the user's code cannot recover from.
func (w *World) await(ready func() bool, why func() (detail string, peers []int)) {
	if w.node.Await(ready, why) != nil {
		runtime.Goexit()
	}
}

// fail ends the job, and the calling goroutine.
func (w *World) fail(err error) {
	w.node.Fail(err)
	runtime.Goexit()
}
