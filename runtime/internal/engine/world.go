// Package engine runs par programs on one rank. It owns the protocol that all
// three modes share, of which package par and package rt are thin faces.
//
// Every rank counts its collective steps, and every array counts the phases
// that may have written it. Four rules keep the ranks consistent:
//
//  1. An owner answers a request when it holds the version asked for, and
//     keeps the request until then.
//  2. A rank enters a fence when it will ask no more, has its replies, and its
//     updates are acknowledged.
//  3. An array is overwritten only when every fence behind a request for it is
//     complete. Until then writes go to a shadow or a log.
//  4. Logged updates are applied after the fence, in thread order.
//
// A closed transfer, whose traffic every rank can derive, needs no request
// and no fence.
//
// The engine has the lock and does the I/O. What needs neither is in the packages
// element (typed memory), schedule (who reads what), update (who changes what) and
// reduce, which work on layouts and elements and hand back payloads to send.
//
// Two goroutines touch a World: the body's, with its coroutines, and whichever
// runs the service handler.
package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/record"
	"github.com/commopt/commopt/runtime/internal/reduce"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A World is one rank's state.
type World struct {
	node       *node.Node
	recorder   *record.Recorder // nil without -stats and -trace
	rank, size int
	mode       config.Mode
	began      time.Time

	// The body's own.
	thread     *Thread // the one running; nil outside blocks
	phase      phase
	exec       Exec
	sites      map[uintptr]*site
	spaces     map[string]*space
	own        *space
	inFlight   []*Copy
	plans      lookup.Weak[plans]
	schedules  lookup.Recent[digest.Digest, *[]*scheduleRef]
	lastKeep   uint64
	unfenced   []*lease
	lastFence  uint64
	replies    []expected
	debts      map[int]*debt
	reductions reduce.Set

	fencesDone atomic.Uint64

	mu          sync.Mutex // guards the rest, which the body alone may read unlocked if it alone writes it
	now         stamp
	history     [remembered]step
	shares      lookup.Weak[Share]
	arcs        map[arcName]*arc
	early       []request // for a version that is yet to come
	inbox       []receivedUpdates
	kept        map[uint64][]schedule.Send             // what readers asked for, of schedules that this rank has yet to make
	open        map[uint64]weak.Pointer[scheduleState] // of those that it has made and not closed
	fenced      []hold
	fences      map[uint64]*fence
	entries     []entry // this rank's, in order, which wait for replies
	spareFences []*fence
	verdict     verdict // of the latest complete fence
	credits     map[int]*atomic.Int64
}

// Run runs body as one rank of n's job.
func Run(n *node.Node, body func(*World) error) error {
	w := &World{
		node: n, rank: n.Rank(), size: n.Size(), mode: n.Config().Mode, began: time.Now(),
		sites:   make(map[uintptr]*site),
		spaces:  make(map[string]*space),
		debts:   make(map[int]*debt),
		arcs:    make(map[arcName]*arc),
		kept:    make(map[uint64][]schedule.Send),
		open:    make(map[uint64]weak.Pointer[scheduleState]),
		fences:  make(map[uint64]*fence),
		credits: make(map[int]*atomic.Int64),
	}
	w.own = w.space("")
	w.reductions.InBlock = func() bool { return w.thread != nil }
	w.startRecording()
	w.schedules.Limit, w.schedules.Evict = 256, w.dropSchedules
	n.Serve(w.serve)
	n.ShareSteps(w.latestStep, w.compareStep)
	defer w.reportArcs()
	if err := body(w); err != nil {
		return err
	}
	w.leave()
	return nil
}

// leave checks that all ranks made the same calls, which nothing else does for
// calls that send nothing.
func (w *World) leave() {
	w.recorder.End()
	w.step("the end of the body", 0)
	w.finishTransfers(func(*Copy) bool { return true })
	w.awaitFence(w.enterFence(verdict{}, node.Uncounted), "its body has returned")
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
