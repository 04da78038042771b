package engine

import (
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// enterFence returns the number of the fence. If some replies have yet to
// arrive, the handler enters it when they do.
func (w *World) enterFence(v protocol.Verdict, tag int, replies ...Expected) uint64 {
	if w.rank == 0 && tag != node.Uncounted {
		if w.mode == config.Naive {
			w.node.Stats().Barriers.Add(1)
		} else {
			w.node.Stats().Fences.Add(1)
		}
	}
	m := &w.monitor
	ticket, todo := m.Enter(v, tag, len(replies))
	w.perform(todo)
	arrived := 0
	for _, reply := range replies {
		if !reply.receipt.Notify(ticket.Notice) {
			arrived++
		}
	}
	if arrived > 0 {
		w.perform(m.RepliedEarly(ticket.Notice, arrived))
	}
	w.awaitFence(ticket.Behind, "the other ranks to catch up")
	return ticket.Fence
}

func (w *World) awaitFence(number uint64, why string) {
	if w.fencesDone.Load() >= number {
		return
	}
	w.awaitTimed(forFence, func() bool { return w.fencesDone.Load() >= number }, func() (string, []int) {
		return why, w.monitor.HoldingUp(number)
	})
}

// passFence enters a fence and waits for it.
func (w *World) passFence(v protocol.Verdict) protocol.Verdict {
	w.awaitFence(w.enterFence(v, controlTag), "the other ranks to finish the phase")
	return w.monitor.Verdict()
}

// settle waits until no rank can still use l.
func (w *World) settle(l *protocol.Lease) {
	fence, entered := l.Fence()
	if !entered {
		fence = w.enterFence(protocol.Verdict{}, controlTag)
	}
	w.awaitFence(fence, "the other ranks to finish reading an array")
}

// fenceRequests starts a fence for the requests that are in flight, if they have none.
func (w *World) fenceRequests() {
	p, leased := &w.phase, false
	p.replies = p.replies[:0]
	for _, t := range w.inFlight.All() {
		replies, fresh := t.grantLeases()
		p.replies, leased = append(p.replies, replies...), leased || fresh
	}
	if leased {
		w.enterFence(protocol.Verdict{}, controlTag, p.replies...)
	}
}

// raise never lowers a counter, though the body and the handler may each have a fence to report.
func raise(counter *atomic.Uint64, to uint64) {
	for old := counter.Load(); old < to && !counter.CompareAndSwap(old, to); {
		old = counter.Load()
	}
}
