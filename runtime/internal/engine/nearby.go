package engine

import (
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// method says how s is to be read, and moves it into shared memory if that is its first time there.
func (s *Share) method(a *exchange.Arc, ways schedule.Ways) schedule.Method {
	w := s.world
	r := w.readerOf(a)
	if s.Listed() != nil {
		ways &^= schedule.Indexed // each index would have to be looked up
	}
	near := ways&schedule.ByMessage == 0 && w.host.Suits(&s.Shard) && r.near.InPlace(&s.near, !s.view.active)
	if near && !s.near.Shared() {
		w.finishTransfers(func(t *Copy) bool { return t.share == s })
		w.host.Share(&s.near, &s.Shard, len(s.copies) > 0)
	}
	if near = near && s.near.Shared(); near && s.near.Ready == w.Monitor.NextFence() {
		w.EnterFence(protocol.Verdict{}, exchange.ControlTag)
	}
	return schedule.Method{Ways: ways, Shared: near, Eager: w.Node().Nearby.Eager, Fresh: &r.trial, Clock: w.exec.sweep.Clock}
}

// IsNearby reports whether s lies in shared memory. A new version is then copied over the old, if it is made in a shadow.
func (s *Share) IsNearby() bool { return s.near.Shared() }

// Read is Wait for the phase whose threads take the values of an inspection from c.
func (c *Copy) Read(in *schedule.Inspection) {
	s, w := c.share, c.share.world
	if c.Wait(); in.Shared {
		w.AwaitFence(s.near.Ready, "the other ranks to publish an array")
		c.Whole = s.near.Read(s.Type, w.exec.Threads())
	}
	c.read, w.phase.reads = in, append(w.phase.reads, c)
}

// endReads has the next fence cover what the phase has read in place.
func (w *World) endReads() {
	for _, c := range w.phase.reads {
		if c.read.EndUse(); c.read.Shared {
			w.Monitor.Grant(&c.share.state.Readers)
		}
	}
	clear(w.phase.reads)
	w.phase.reads = w.phase.reads[:0]
}
