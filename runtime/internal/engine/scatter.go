package engine

import (
	"errors"
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/update"
)

// Log announces that the phase may log updates to s, at any index or only at the threads' own.
func (s *Share) Log(x *Exec, tag int, own bool) {
	if x.announceByProxy(s) {
		return
	}
	x.world.phase.plan(s, x.world.ArcIn(x.space, tag))
	if !own || !s.aligned(x) {
		x.Open()
	} else {
		s.claim = s.store.ClaimOwn(x.domain.box, x.Threads())
	}
}

// LogWithin is Log for updates at the indices of x.Pattern, which it resets.
// Every rank can tell who may update whom, so they need no fence unless they ask for one.
func (s *Share) LogWithin(x *Exec, tag int, fenced bool) {
	if x.announceByProxy(s) {
		return
	}
	x.world.phase.plan(s, x.world.ArcIn(x.space, tag))
	key := s.patternKey(x)
	s.claim = s.space.plans().claims.Get(key, func() *update.Claim {
		return update.NewClaim(key, &x.Pattern, x.domain.space.Layout, x.domain.box, s.Layout)
	})
	if fenced {
		x.world.step("the indices used by the block", key.With(s.id))
		x.Pattern.Reset()
		x.Open()
		return
	}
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

func (w *World) updatesHeader(s *Share) message.Envelope {
	return message.Envelope{Stamp: w.Now(), Kind: message.Updates, Array: s.id, Serial: w.Monitor.NextFence()}
}

// messagesOf returns the messages of s's updates, until it is called again.
func (w *World) messagesOf(s *Share) []update.Message {
	w.phase.messages = s.store.Divide(w.phase.messages[:0])
	header := w.updatesHeader(s)
	for _, m := range w.phase.messages {
		header.Version, header.Flag = uint64(m.Count), uint32(m.Width)
		*message.EnvelopeOf(m.Buffer) = header
	}
	return w.phase.messages
}

// receivedFor returns the phase's messages of updates for s, until it is called again.
func (p *phase) receivedFor(s *Share) []update.Message {
	p.messages = p.messages[:0]
	for _, d := range p.received {
		if e := message.EnvelopeOf(d.Buffer); e.Array == s.id {
			p.messages = append(p.messages, update.Message{Peer: d.From, Buffer: d.Buffer, Count: int(e.Version), Width: int(e.Flag)})
		}
	}
	return p.messages
}

type traffic struct{ to, bytes int }

// exchangeUpdates is the closed way: one message to each owner that may have updates.
func (w *World) exchangeUpdates() {
	p := &w.phase
	p.oneWay = p.oneWay[:0]
	for _, s := range p.logged {
		s.owners, s.updaters = distinct(s.owners), distinct(s.updaters)
		messages := w.messagesOf(s)
		for _, owner := range s.owners {
			var b *buffer.Buffer
			if len(messages) > 0 && messages[0].Peer == owner {
				b, messages = messages[0].Buffer, messages[1:]
			} else {
				b, _ = message.New[byte](w.updatesHeader(s), 0)
			}
			if !slices.Contains(s.updaters, owner) {
				p.oneWay = append(p.oneWay, traffic{owner, len(b.Bytes)})
			}
			w.Post(s.arc, exchange.Unasked, owner, b)
		}
		if len(messages) > 0 {
			panic(errors.New("par: an update is not among those worked out for the block; a number captured into an index must not change during it"))
		}
	}
	for _, s := range p.logged {
		for _, from := range s.updaters {
			b := w.Receive(w.Expect(s.arc, exchange.Unasked, from))
			if p.received = append(p.received, monitor.Inbound{From: from, Buffer: b}); !slices.Contains(s.owners, from) {
				w.Consume(from, len(b.Bytes))
			}
		}
	}
	for _, sent := range p.oneWay {
		w.Spend(sent.to, sent.bytes)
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
		if !s.store.HasUpdates() {
			continue
		}
		p.ids = append(p.ids, s.id)
		for _, out := range w.messagesOf(s) {
			p.acks = append(p.acks, w.Expect(s.arc, exchange.Answer, out.Peer))
			w.Post(s.arc, exchange.Service, out.Peer, out.Buffer)
		}
	}
	for _, ack := range p.acks {
		w.Receive(ack).Release()
	}
	return p.ids
}

// OutboxOf returns the outbox of a share whose updates are of type T. It is called after the
// phase's announcements. If private, no thread reads s in this phase.
func OutboxOf[T any](x *Exec, s *Share, op update.Op, private bool, sites []int) *update.Outbox[T] {
	if x.proxy != nil {
		return nil
	}
	o, direct := update.OpenOutbox[T](s.store, op, update.Phase{
		Domain: x.domain.space.Layout, Threads: x.Threads(), Thread: &x.Thread.ID, Private: private, Repeated: s.announcements > 1, Sites: sites, Claim: s.claim,
	})
	if direct {
		s.Quiesce()
	}
	return o
}
