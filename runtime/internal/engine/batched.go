package engine

import (
	"errors"
	"runtime"

	"github.com/commopt/commopt/internal/job/control/trace"
	"github.com/commopt/commopt/runtime/internal/batch"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// Batched runs a block whose body is at the code address site.
func Batched(d Domain, site uintptr, body func(i, j, k int)) {
	w := d.World()
	if w.StandIn != nil && w.thread == nil {
		w.StandIn.Run(body)
		return
	}
	w.beginBlock(d.Key(), site, true, true)
	w.Recorder.Enter()
	if !d.box.Empty() {
		block := batch.Block{Node: w.Node(), Running: &w.thread, Runs: d.runs(), Body: body, Name: d.space.threadName, Fetch: w.misses.fetch}
		block.Phases(func(run func() bool) {
			for alive := true; alive; alive = w.endPhase(run()) {
				w.phase.open = true
			}
		})
	}
	runtime.KeepAlive(body) // other ranks have read the closure's arrays until now
	w.endBlock()
	w.Recorder.Leave(trace.Batched)
}

// InTurns runs a block with one thread on each rank, which has a name and sees all its own updates. It ends a phase with endTurn.
func (w *World) InTurns(site uintptr, name func() string, body func(endTurn func())) {
	d := w.Dealt(layout.Deal{N: w.Size()}).Named(func(int) string { return name() })
	Batched(d, site, func(_, _, _ int) {
		w.inTurns = true
		body(w.thread.Carrier.Sync)
		w.inTurns = false
	})
}

// ReusesScratch reports whether each thread of the running block is done with its memory before the next one runs.
func (w *World) ReusesScratch() bool { return w.lender.Reused }

// Sync ends the running thread's phase.
func (w *World) Sync() {
	if w.thread == nil {
		panic(errors.New("par: Sync must be called inside a block"))
	} else if w.inTurns {
		panic(errors.New("par: a wavefront has no phases, so its threads cannot Sync"))
	} else if w.thread.Carrier == nil {
		panic(errUnplanned)
	}
	w.thread.Carrier.Sync()
}
