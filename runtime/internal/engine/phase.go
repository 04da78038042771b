package engine

import (
	"errors"
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/monitor"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/update"
)

// A phase is what must be completed when the threads have reached their Syncs.
type phase struct {
	site *site // of the block, until it ends

	// open says that some rank may ask for or update elements in a way that
	// the others cannot know of, so that the phase ends by waiting for a fence.
	open bool

	logged []*Share // have, or may have, logged updates
	viewed []*Share
	reads  []*Copy // of gathers and schedules

	// What a phase works with, kept for the next.
	replies  []exchange.Expected
	messages []update.Message
	acks     []exchange.Expected
	oneWay   []traffic
	received []monitor.Inbound
	ids      []uint64
	written  []*Share
}

var errUnplanned = errors.New("par: compiled code met an access or Sync that it was not generated for; report this as a bug in commopt")

// logTo notes the first update to s on this rank.
func (p *phase) logTo(s *Share) {
	if s.arc == nil {
		if !p.open {
			panic(errUnplanned)
		}
		p.plan(s, s.world.ArcIn(s.world.Own, exchange.UpdatesTag))
	}
}

func (p *phase) plan(s *Share, a *exchange.Arc) {
	if s.announcements++; s.arc == nil {
		s.arc, p.logged = a, append(p.logged, s)
	}
}

func (w *World) beginBlock(domain digest.Digest, body uintptr, batched, puts bool) {
	if w.thread != nil {
		panic(errors.New("par: blocks do not nest"))
	}
	if w.CatchUp(true); w.Tables != nil {
		w.Tables.BeginBlock(batched, puts)
	}
	w.phase.site = w.siteAt(body)
	w.step("the block", domain.With(uint64(w.phase.site.print)))
	w.Reductions.BeginBlock(w.phase.site.print, puts)
}

func (w *World) endBlock() {
	w.thread, w.phase.site, w.lender.Reused = nil, nil, false
	w.Reductions.EndBlock()
	w.host.Tidy()
}

// endPhase makes the phase's updates take effect. In an open phase it reports
// whether any rank has a thread alive.
func (w *World) endPhase(alive bool) bool {
	defer w.Recorder.Work().End()
	p := &w.phase
	w.endReads()
	written := p.logged
	for _, s := range p.logged {
		s.resolveLog()
		w.Node().CountLogged(s.store.Logged())
	}
	if p.open {
		v := w.PassFence(protocol.Verdict{Alive: alive, Written: w.sendUpdates()})
		w.Monitor.Collect(v.Written, func(s any) { p.written = append(p.written, s.(*Share)) }, func(in monitor.Inbound) { p.received = append(p.received, in) })
		alive, written = v.Alive, p.written
	} else {
		if w.Monitor.Unfenced() {
			w.EnterFence(protocol.Verdict{}, exchange.ControlTag)
		}
		w.exchangeUpdates()
	}

	for _, s := range p.viewed {
		s.commitView()
	}
	if len(p.received) > 1 {
		slices.SortStableFunc(p.received, func(a, b monitor.Inbound) int { return a.From - b.From })
	}
	for _, s := range written {
		s.Quiesce()
		s.store.Apply(s.state.Version(), p.receivedFor(s))
		s.Publish()
	}
	for _, d := range p.received {
		d.Buffer.Release()
	}
	for _, s := range p.logged {
		s.store.EndPhase()
		s.arc, s.announcements, s.claim, s.owners, s.updaters = nil, 0, nil, s.owners[:0], s.updaters[:0]
	}
	clear(p.messages[:cap(p.messages)])
	clear(p.received)
	clear(p.written)
	p.received, p.written = p.received[:0], p.written[:0]
	clear(p.logged)
	clear(p.viewed)
	p.open, p.logged, p.viewed = false, p.logged[:0], p.viewed[:0]
	return alive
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
		w.EnterFence(protocol.Verdict{}, exchange.ControlTag, p.replies...)
	}
}
