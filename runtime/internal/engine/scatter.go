package engine

import (
	"errors"
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

// Log announces that the phase may log updates to s, at any index or only at the threads' own.
func (s *Share) Log(x *Exec, tag int, own bool) {
	x.world.phase.plan(s, x.world.arcIn(x.space, tag))
	if !own || !s.aligned(x) {
		x.Open()
	}
}

// LogWithin is Log for updates at the indices of x.Pattern, which it resets.
// Every rank can tell who may update whom, so they need no fence.
func (s *Share) LogWithin(x *Exec, tag int) {
	x.world.phase.plan(s, x.world.arcIn(x.space, tag))
	r := s.patternRoute(x)
	if r.Relayed {
		x.Open() // many ranks may update the same elements
	}
	for _, p := range r.Parts {
		s.owners = append(s.owners, p.Owner)
	}
	for _, from := range r.Sends {
		s.updaters = append(s.updaters, from.To)
	}
}

func (w *World) updatesHeader(s *Share) envelope {
	return envelope{stamp: w.now, kind: updatesKind, share: s.id, serial: w.lastFence + 1}
}

// parcelsOf returns the messages of s's updates, until it is called again.
func (w *World) parcelsOf(s *Share) []parcel {
	w.phase.parcels = s.store.divideUpdates(w.phase.parcels[:0], w.updatesHeader(s))
	return w.phase.parcels
}

type traffic struct{ to, bytes int }

// exchangeUpdates is the closed way: one message to each owner that may have updates.
func (w *World) exchangeUpdates() {
	p := &w.phase
	p.oneWay = p.oneWay[:0]
	for _, s := range p.logged {
		s.owners, s.updaters = distinct(s.owners), distinct(s.updaters)
		parcels := w.parcelsOf(s)
		for _, owner := range s.owners {
			var b *buffer.Buffer
			if len(parcels) > 0 && parcels[0].to == owner {
				b, parcels = parcels[0].message, parcels[1:]
			} else {
				b, _ = newMessage[byte](w.updatesHeader(s), 0)
			}
			if !slices.Contains(s.updaters, owner) {
				p.oneWay = append(p.oneWay, traffic{owner, len(b.Bytes)})
			}
			w.post(s.arc, unasked, owner, b)
		}
		if len(parcels) > 0 {
			panic(errors.New("par: an update is not among those worked out for the block; a number captured into an index must not change during it"))
		}
	}
	for _, s := range p.logged {
		for _, from := range s.updaters {
			b := w.receive(w.expect(s.arc, unasked, from))
			if p.deliveries = append(p.deliveries, delivery{*headerOf[envelope](b), from, b}); !slices.Contains(s.owners, from) {
				w.consume(from, len(b.Bytes))
			}
		}
	}
	for _, message := range p.oneWay {
		w.spend(message.to, message.bytes)
	}
}

func distinct(ranks []int) []int {
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// sendUpdates is the open way. It returns the arrays written, once their owners have the updates.
func (w *World) sendUpdates() (written []uint64) {
	p := &w.phase
	p.ids, p.acks = p.ids[:0], p.acks[:0]
	for _, s := range p.logged {
		if !s.store.hasUpdates() {
			continue
		}
		p.ids = append(p.ids, s.id)
		for _, out := range w.parcelsOf(s) {
			p.acks = append(p.acks, w.expect(s.arc, answer, out.to))
			w.post(s.arc, service, out.to, out.message)
		}
	}
	for _, ack := range p.acks {
		w.receive(ack).Release()
	}
	return p.ids
}

// collectUpdates leaves in the inbox what a faster rank has sent for a later phase.
func (w *World) collectUpdates(ids []uint64) (written []*Share) {
	p := &w.phase
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		if s := w.shares.find(id); s != nil {
			p.written = append(p.written, s)
		}
	}
	w.inbox = slices.DeleteFunc(w.inbox, func(d delivery) bool {
		if d.serial == w.lastFence {
			p.deliveries = append(p.deliveries, d)
		}
		return d.serial == w.lastFence
	})
	return p.written
}
