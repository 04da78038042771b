package engine

import (
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// method says how s is to be read, and moves it into shared memory if that is its first time there.
func (s *Share) method(x *Exec, a *arc, ways schedule.Ways) schedule.Method {
	w := s.world
	if x.sweep.Clock == nil {
		x.sweep.Clock = w.trialClock()
	}
	near := ways&schedule.ByMessage == 0 && w.host.Suits(&s.Shard) && a.reader.InPlace(&s.near, !s.view.active)
	if near && !s.near.Shared() {
		w.finishTransfers(func(t *Copy) bool { return t.share == s })
		w.host.Share(&s.near, &s.Shard, len(s.copies) > 0)
	}
	if near = near && s.near.Shared(); near && s.near.Ready == w.monitor.nextFence() {
		w.enterFence(protocol.Verdict{}, controlTag)
	}
	return schedule.Method{Ways: ways, Shared: near, Eager: w.node.Nearby.Eager, Fresh: &a.trial, Clock: x.sweep.Clock}
}

// Read is Wait for the phase whose threads take the values of an inspection from c.
func (c *Copy) Read(in *schedule.Inspection) {
	s, w := c.share, c.share.world
	if c.Wait(); in.Shared {
		w.awaitFence(s.near.Ready, "the other ranks to publish an array")
		c.Whole = s.near.Read()
	}
	w.phase.reads = append(w.phase.reads, read{s, in})
}

// A read is an inspection whose values the threads take in this phase.
type read struct {
	share *Share
	in    *schedule.Inspection
}

// endReads has the next fence cover what the phase has read in place.
func (w *World) endReads() {
	for _, r := range w.phase.reads {
		if r.in.EndUse(); r.in.Shared {
			w.monitor.grant(&r.share.state.Readers)
		}
	}
	clear(w.phase.reads)
	w.phase.reads = w.phase.reads[:0]
}
