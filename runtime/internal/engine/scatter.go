package engine

import (
	"errors"
	"maps"
	"slices"

	"github.com/commopt/commopt/runtime/internal/node"
)

// Log announces that the phase may log updates to s, at any index or only at the threads' own.
func (s *share) Log(x *Exec, tag int, own bool) {
	x.world.phase.plan(s, x.world.arcIn(x.space, tag))
	if !own || !s.aligned(x) {
		x.Open()
	}
}

// LogWithin is Log for updates at the indices of x.Pattern, which it resets.
// Every rank can tell who may update whom, so they need no fence.
func (s *share) LogWithin(x *Exec, tag int) {
	x.world.phase.plan(s, x.world.arcIn(x.space, tag))
	r := s.patternRoute(x)
	if r.relayed {
		x.Open() // many ranks may update the same elements
	}
	for _, p := range r.parts {
		s.owners = append(s.owners, p.owner)
	}
	for _, from := range r.shipments {
		s.updaters = append(s.updaters, from.to)
	}
}

func (w *World) updatesHeader(s *share) envelope {
	return envelope{stamp: w.now, kind: updatesKind, share: s.id, serial: w.lastFence + 1}
}

// exchangeUpdates is the closed way: one message to each owner that may have updates.
func (w *World) exchangeUpdates() (deliveries []delivery) {
	type sent struct{ to, bytes int }
	var oneWay []sent
	for _, s := range w.phase.logged {
		s.owners, s.updaters = distinct(s.owners), distinct(s.updaters)
		messages := s.typed.divideUpdates(w.updatesHeader(s))
		for _, owner := range s.owners {
			b := messages[owner]
			if delete(messages, owner); b == nil {
				b, _ = newMessage[byte](w.updatesHeader(s), 0)
			}
			if !slices.Contains(s.updaters, owner) {
				oneWay = append(oneWay, sent{owner, len(b.Bytes)})
			}
			w.post(s.arc, unasked, owner, b)
		}
		if len(messages) > 0 {
			panic(errors.New("par: an update is not among those worked out for the block; a number captured into an index must not change during it"))
		}
	}
	for _, s := range w.phase.logged {
		for _, from := range s.updaters {
			b := w.receive(w.expect(s.arc, unasked, from))
			if deliveries = append(deliveries, delivery{*headerOf[envelope](b), b}); !slices.Contains(s.owners, from) {
				w.consume(from, len(b.Bytes))
			}
		}
	}
	for _, message := range oneWay {
		w.spend(message.to, message.bytes)
	}
	return deliveries
}

func distinct(ranks []int) []int {
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// sendUpdates is the open way. It returns the arrays written, once their owners have the updates.
func (w *World) sendUpdates() (written []uint64) {
	var acks []expected
	for _, s := range w.phase.logged {
		if s.typed.hasUpdates() {
			written = append(written, s.id)
			acks = append(acks, w.postUpdates(s, s.typed.divideUpdates(w.updatesHeader(s)))...)
		}
	}
	for _, ack := range acks {
		w.receive(ack).Release()
	}
	return written
}

func (w *World) postUpdates(s *share, messages map[int]*node.Buffer) (acks []expected) {
	for _, owner := range slices.Sorted(maps.Keys(messages)) {
		acks = append(acks, w.expect(s.arc, answer, owner))
		w.post(s.arc, service, owner, messages[owner])
	}
	return acks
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
