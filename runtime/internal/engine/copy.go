package engine

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A Copy is a table of an array's elements at one version, and the transfer that fills it.
type Copy struct {
	schedule.Table
	share    *Share
	arc      *exchange.Arc
	expected []exchange.Expected // by part
	sent     []int               // bytes, by send
	block    int                 // the last that has pushed it
	waited   bool
	closed   bool
	foreseen bool                 // no block has asked for it yet
	leased   bool                 // a fence covers its requests
	schedule *scheduleRef         // that its requests establish
	read     *schedule.Inspection // whose threads take its values
}

// maxCopies bounds the tables that are kept of an array that does not change.
const maxCopies = 16

func (s *Share) newCopy(a *exchange.Arc, r *schedule.Route, size int) *Copy {
	var c *Copy
	if last := len(s.spare) - 1; last >= 0 {
		c, s.spare = s.spare[last], s.spare[:last]
	} else {
		c = new(Copy)
	}
	*c = Copy{Table: c.Table, share: s, arc: a, expected: c.expected[:0], sent: c.sent[:0]}
	c.Reset(&s.Shard, r)
	r.Size = size
	return c
}

// recycle is release for a copy that nothing refers to any more.
func (c *Copy) recycle() {
	c.Release()
	c.Route, c.schedule, c.read, c.share.spare = nil, nil, nil, append(c.share.spare, c)
}

// launch returns a new copy that counts as in flight, once the arc's last has arrived, unless it is in the same bundle.
func (s *Share) launch(a *exchange.Arc, r *schedule.Route, size int) *Copy {
	c := s.newCopy(a, r, size)
	if slices.Contains(s.world.bundle.arcs, a) {
		s.world.inFlight.Join(a, c)
	} else {
		s.world.inFlight.Begin(a, c, (*Copy).Wait)
	}
	return c
}

// keep lets later readers of this version use c. A copy that makes way may
// still be in use, so its memory is left to the collector.
func (s *Share) keep(c *Copy) {
	s.copies = slices.DeleteFunc(s.copies, func(old *Copy) bool {
		if old.Route.Dropped {
			old.Release()
		}
		return old.Route.Dropped
	})
	if len(s.copies) == maxCopies {
		s.copies = slices.Delete(s.copies, 0, 1)
	}
	s.copies = append(s.copies, c)
}

func (s *Share) keptCopy(r *schedule.Route) *Copy {
	for _, c := range s.copies {
		if c.Route == r || r.Key != 0 && c.Route.Key == r.Key { // a closed route may have been made anew
			return c
		}
	}
	return nil
}

func (w *World) finishTransfers(selected func(*Copy) bool) {
	for {
		k := slices.IndexFunc(w.inFlight.All(), selected)
		if k < 0 {
			return
		}
		w.inFlight.All()[k].Wait()
	}
}

// push starts the closed transfer of a route, unless this version has made it already.
func (s *Share) push(a *exchange.Arc, r *schedule.Route) *Copy {
	defer s.world.Recorder.Work().End()
	if c := s.keptCopy(r); c != nil {
		return c
	}
	w, b := s.world, &s.world.bundle
	if r.Relayed {
		w.sendBundle()
	}
	c := s.launch(a, r, r.Size)
	if b.open && !r.Relayed {
		b.arcs = append(b.arcs, a)
	}
	c.closed, c.expected = true, slices.Grow(c.expected, len(r.Parts))[:len(r.Parts)]
	c.sent = slices.Grow(c.sent, len(r.Sends))[:len(r.Sends)]
	// A peer sends its own elements before any that it passes on.
	for _, passedOn := range [2]bool{false, true} {
		for k, p := range r.Parts {
			switch {
			case passedOn != (p.From != p.Owner), c.InPieces(p.Hi - p.Lo):
			case c.bundles(p.Hi - p.Lo):
				w.Bundle.Expect(a, p.From, &c.expected[k])
			default:
				c.expected[k] = w.Expect(a, exchange.Unasked, p.From)
			}
		}
	}
	for k, out := range r.Sends {
		if c.InPieces(out.N) {
			c.sent[k] = 0
		} else if c.bundles(out.N) {
			w.Bundle.Post(a, out.To, c.pack(k))
		} else {
			w.Post(a, exchange.Unasked, out.To, c.pack(k))
		}
	}
	c.Open()
	c.ExchangePieces(message.StampSize, c.sendPiece, c.receivePiece)
	s.keep(c)
	return c
}

func (c *Copy) pack(send int) *buffer.Buffer {
	b := message.Pack(c.share.world.Now(), &c.share.Shard, c.Route.Sends[send].Selection)
	c.sent[send] = len(b.Bytes)
	return b
}

func (c *Copy) sendPiece(to int, piece element.Selection) {
	w := c.share.world
	w.Post(c.arc, exchange.Unasked, to, message.Pack(w.Now(), &c.share.Shard, piece))
	c.spend(to, message.StampSize+piece.N*c.share.Type.Size)
}

func (c *Copy) receivePiece(p schedule.Part) *buffer.Buffer {
	w := c.share.world
	b := w.Receive(w.Expect(c.arc, exchange.Unasked, p.From))
	w.account(c.Route, p, len(b.Bytes))
	return b
}

func (c *Copy) spend(to, bytes int) {
	if bytes > 0 && !c.Route.HearsFrom[to] {
		c.share.world.Spend(to, bytes)
	}
}

// request asks the owners for what is in demand, and records the route. A serial
// number tells them to keep the lists.
func (c *Copy) request(d *schedule.Demand, serial uint64) {
	s, r := c.share, c.Route
	w := s.world
	header := message.Envelope{Stamp: w.Now(), Kind: message.Request, Array: s.id, Version: s.state.Version(), Serial: serial}
	for lo := 0; lo < d.N; {
		p, b, how := d.Request(s.Layout, message.EnvelopeSize, lo)
		if lo = p.Hi; p.Owner == w.Rank() {
			r.Own, r.OwnAt = schedule.SelectionIn(b, message.EnvelopeSize, how), p.Lo
			continue
		}
		header.Flag = uint32(how)
		*message.EnvelopeOf(b) = header
		r.Parts = append(r.Parts, p)
		c.expected = append(c.expected, w.Expect(c.arc, exchange.Answer, p.Owner))
		w.Post(c.arc, exchange.Service, p.Owner, b)
	}
	if c.Open(); serial == 0 {
		r.Own.Release()
	}
}

// Wait returns when the table is complete.
func (c *Copy) Wait() {
	defer c.share.world.Recorder.Work().End()
	if c.waited {
		return
	}
	c.waited = true
	w, r := c.share.world, c.Route
	for k, p := range r.Parts {
		if c.InPieces(p.Hi - p.Lo) {
			continue
		}
		b := w.Receive(c.expected[k])
		for _, child := range p.Forward {
			w.Post(c.arc, exchange.Unasked, child, buffer.Clone(b.Bytes))
		}
		if c.closed {
			w.account(r, p, len(b.Bytes))
		}
		c.Fill(p, b, message.StampSize)
	}
	for k, bytes := range c.sent {
		c.spend(r.Sends[k].To, bytes)
	}
	if w.inFlight.End(c) {
		c.grantLeases()
	}
}

// Find returns an element of the shard or of a pushed table, once that is complete.
func (c *Copy) Find(i, j, k int) unsafe.Pointer {
	if !c.waited {
		c.Wait()
	}
	return c.Element(i, j, k)
}

// grantLeases has the next fence cover c's requests, and reports whether none did before.
func (c *Copy) grantLeases() (replies []exchange.Expected, fresh bool) {
	if c.closed || c.leased {
		return nil, false
	}
	w := c.share.world
	c.leased = true
	w.Monitor.Grant(&c.share.state.Readers)
	if c.schedule != nil {
		w.Monitor.Grant(&c.schedule.lists)
	}
	return c.expected, true
}

// account counts the one-way traffic of a part that has been received and passed on.
func (w *World) account(r *schedule.Route, p schedule.Part, bytes int) {
	if !r.TalksTo[p.From] {
		w.Consume(p.From, bytes)
	}
	for _, child := range p.Forward {
		if !r.HearsFrom[child] {
			w.Spend(child, bytes)
		}
	}
}
