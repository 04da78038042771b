package exchange

import (
	"sync/atomic"

	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/protocol"
)

// EnterFence returns the number of the fence. If some replies have yet to
// arrive, the handler enters it when they do.
func (end *End) EnterFence(v protocol.Verdict, tag int, replies ...Expected) uint64 {
	if end.rank == 0 && tag != node.Uncounted {
		if end.node.Config().Mode == config.Naive {
			end.node.Stats().Barriers.Add(1)
		} else {
			end.node.Stats().Fences.Add(1)
		}
	}
	m := &end.Monitor
	ticket, todo := m.Enter(v, tag, len(replies))
	end.Perform(todo)
	arrived := 0
	for _, reply := range replies {
		if !reply.receipt.Notify(ticket.Notice) {
			arrived++
		}
	}
	if arrived > 0 {
		end.Perform(m.RepliedEarly(ticket.Notice, arrived))
	}
	end.AwaitFence(ticket.Behind, "the other ranks to catch up")
	return ticket.Fence
}

// AwaitFence returns when a fence is complete.
func (end *End) AwaitFence(number uint64, why string) {
	if end.fencesDone.Load() >= number {
		return
	}
	end.awaitTimed(forFence, func() bool { return end.fencesDone.Load() >= number }, func() (string, []int) {
		return why, end.Monitor.HoldingUp(number)
	})
}

// PassFence enters a fence and waits for it.
func (end *End) PassFence(v protocol.Verdict) protocol.Verdict {
	end.AwaitFence(end.EnterFence(v, ControlTag), "the other ranks to finish the phase")
	return end.Monitor.Verdict()
}

// Settle waits until no rank can still use l.
func (end *End) Settle(l *protocol.Lease) {
	fence, entered := l.Fence()
	if !entered {
		fence = end.EnterFence(protocol.Verdict{}, ControlTag)
	}
	end.AwaitFence(fence, "the other ranks to finish reading an array")
}

// raise never lowers a counter, though the body and the handler may each have a fence to report.
func raise(counter *atomic.Uint64, to uint64) {
	for old := counter.Load(); old < to && !counter.CompareAndSwap(old, to); {
		old = counter.Load()
	}
}

// Agree passes a fence that the statistics leave out, and returns the words that the ranks bring to it, sorted and each once.
func (end *End) Agree(words ...uint64) []uint64 {
	end.AwaitFence(end.EnterFence(protocol.Verdict{Written: words}, node.Uncounted), "the other ranks to measure the network")
	return end.Monitor.Verdict().Written
}
