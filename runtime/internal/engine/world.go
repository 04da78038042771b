// Package engine runs par programs on one rank, in all three modes. Package par and
// package rt are thin faces of it.
//
// Package exchange does the I/O, and package monitor has the lock. What needs neither is in the packages
// protocol (when to answer, overwrite and wait), message (what travels), element (typed
// memory), schedule (who reads what), update (who changes what) and reduce. The last
// four work on layouts and elements and hand back payloads to send.
//
// # What is kept
//
// Data is sent once for each version. Until an array is next updated, a rank keeps up to 16 halos
// and schedules' values of it, for any block that asks for the same elements. A request that the
// optimizer has raised out of its block is only a prefetch: the block asks again, and gets what is
// under way only if the version and the indices are the same. So an alias that the optimizer missed
// costs a message, and not a wrong result.
//
// Routes and schedules belong to their array or layout, and the engine refers to them weakly, so a
// dropped array takes them along. A schedule whose key has no array goes with the last array or
// domain of its layout. An array that is newer than the last use of such a schedule therefore costs
// a fence, in which the ranks find out whether all still have it.
//
// A layout by owner has a directory: an array in contiguous shares, with the place of each index.
// It never changes, so a rank may ask it at any time, without a fence. It is dropped when the ranks
// find, as they make another such layout, that none of them has this one any more.
//
// # Forecasts
//
// Two forecasts change messages, so each follows only from the blocks so far.
//
// The halos of later blocks join a bundle if their arrays do not change in between. Which those are
// is learned from the two steps before, for shares of at most 32 MB, and afresh whenever an array
// is made. A part of more than 1 MB, rows of a Lists, and a broadcast that ranks pass on travel
// alone.
//
// A reduction starts at the first block after the one that put last the time before, and goes on
// whenever a block ends. If a Put follows after all, the round was in vain. A reduction that has
// started is finished, on all ranks at the same step, before a block that may put and before any
// other collective call that sends.
//
// # Batched and naive mode
//
// A batched thread that misses is parked, and after 512 of them each owner gets one request. Naive
// mode is the same with one thread at a time, no cache, and a barrier for a fence.
package engine

import (
	"cmp"

	"github.com/commopt/commopt/runtime/internal/batch"
	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/memory"
	"github.com/commopt/commopt/runtime/internal/nearby"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/reduce"
	"github.com/commopt/commopt/runtime/internal/scratch"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A World is one rank's state.
type World struct {
	exchange.End
	mode     config.Mode
	registry registry // which the handler uses too

	// The body's own.
	thread      *batch.Thread // the one running; nil outside blocks
	phase       phase
	exec        Exec
	behind      *Exec   // for the blocks that have been put off
	blocks      int     // that have begun
	Backlog     Backlog // once a block may be put off
	Behind      bool    // it holds something, or has arrays
	StandIn     StandIn // for the next block, or the running one
	Tables      Tables  // once one has been made
	directories map[uint64]directory
	inTurns     bool // the running block is a wavefront, whose ranks take turns
	Waves       any  // what package wave has planned
	sites       map[uintptr]*site
	readers     map[*exchange.Arc]*reader
	inFlight    protocol.Transfers[*exchange.Arc, *Copy]
	plans       lookup.Weak[plans]
	schedules   lookup.Recent[digest.Digest, *shelf]
	lastKeep    uint64
	misses      misses
	bundle      bundle
	Reductions  reduce.Set
	lender      scratch.Lender
	host        nearby.Host
	budget      memory.Budget
}

// Tables are a rank's hash tables. Package table has the one implementation.
type Tables interface {
	// BeginBlock comes before one that is not put off, and may make collective calls. Compiled code asks for the tables that it reads.
	BeginBlock(batched, puts bool)
}

// InBlock reports whether a thread is running.
func (w *World) InBlock() bool { return w.thread != nil }

// Run runs body as one rank of n's job.
func Run(n *node.Node, body func(*World) error) error {
	w := &World{mode: n.Config().Mode, sites: make(map[uintptr]*site), readers: make(map[*exchange.Arc]*reader)}
	w.registry.init()
	w.Reductions.InBlock = w.InBlock
	w.lender.Running = w.runningThread
	w.schedules.Limit, w.schedules.Evict = 256, w.dropSchedules
	w.host.Nearby, w.host.Fence, w.exec.sweep.Clock = n.Nearby, w.PassFence, sweep.ClockOf(n.Config(), n.Rank())
	defer w.host.Close()
	if !n.Config().NoMemoryCheck {
		w.budget.Open(cmp.Or(n.OnHost, n.Size()), n.Fail)
		defer w.budget.Close()
	}
	w.Open(n, w.reply)
	defer w.ReportArcs()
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
	w.Recorder.End()
	w.step("the end of the body", 0)
	w.finishTransfers(func(*Copy) bool { return true })
	w.AwaitFence(w.EnterFence(protocol.Verdict{}, node.Uncounted), "its body has returned")
}
