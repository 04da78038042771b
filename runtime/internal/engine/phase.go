package engine

import (
	"errors"
	"slices"
)

// A phase is what must be completed when the threads have reached their Syncs.
type phase struct {
	site *site // of the block, until it ends

	// open says that some rank may ask for or update elements in a way that
	// the others cannot know of, so that the phase ends by waiting for a fence.
	open bool

	logged []*share // have, or may have, logged updates
	viewed []*share
}

// errUnplanned is for compiled code whose helpers have since been edited.
var errUnplanned = errors.New("par: compiled code met an access or Sync that it was not generated for; " +
	"restore the block's original form and rewrite it again")

// logTo notes the first update to s on this rank.
func (p *phase) logTo(s *share) {
	if s.arc == nil {
		if !p.open {
			panic(errUnplanned)
		}
		p.plan(s, s.ownArc())
	}
}

func (p *phase) plan(s *share, a *arc) {
	if s.arc == nil {
		s.arc, p.logged = a, append(p.logged, s)
	}
}

func (w *World) beginBlock(d Domain, body uintptr) {
	if w.thread != nil {
		panic(errors.New("par: blocks do not nest"))
	}
	w.phase.site = w.siteAt(body)
	w.step("the block", d.print().With(uint64(w.phase.site.print)))
}

func (w *World) endBlock() {
	w.thread, w.phase.site = nil, nil
	w.reductions.endBlock()
}

// endPhase makes the phase's updates take effect. In an open phase it reports
// whether any rank has a thread alive.
func (w *World) endPhase(alive bool) bool {
	p := &w.phase
	written := p.logged
	var deliveries []delivery
	if p.open {
		v := w.passFence(verdict{alive, w.sendUpdates()})
		alive = v.alive
		written, deliveries = w.collectUpdates(v.written)
	} else if len(w.unfenced) > 0 {
		w.enterFence(verdict{}, controlTag)
	}

	for _, s := range p.viewed {
		s.typed.commitView()
	}
	for _, s := range written {
		s.quiesce()
		s.typed.applyUpdates(deliveries)
		s.publish()
	}
	for _, d := range deliveries {
		d.message.Release()
	}
	for _, s := range p.logged {
		s.arc = nil
	}
	clear(p.logged)
	clear(p.viewed)
	p.open, p.logged, p.viewed = false, p.logged[:0], p.viewed[:0]
	return alive
}

// sendUpdates returns the arrays written, once their owners have the updates.
func (w *World) sendUpdates() (written []uint64) {
	var acks []expected
	for _, s := range w.phase.logged {
		if s.typed.hasUpdates() {
			written = append(written, s.id)
			acks = s.typed.sendUpdates(acks)
		}
	}
	for _, ack := range acks {
		w.receive(ack).Release()
	}
	return written
}

// collectUpdates leaves in the inbox what a faster rank has sent for a later phase.
func (w *World) collectUpdates(ids []uint64) (written []*share, deliveries []delivery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		if s := w.shares.find(id); s != nil {
			written = append(written, s)
		}
	}
	w.inbox = slices.DeleteFunc(w.inbox, func(d delivery) bool {
		if d.serial != w.lastFence {
			return false
		}
		deliveries = append(deliveries, d)
		return true
	})
	return written, deliveries
}
