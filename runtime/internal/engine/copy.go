package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/buffer"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A Copy is a table of an array's elements, at one version.
type Copy struct {
	Lanes []Lane // by read, in a sweep

	table    element.PooledItems
	share    *Share
	route    *route
	arc      *arc
	strips   []element.PooledItems // by read, if it is staged
	expected []expected            // by part
	sent     []int                 // bytes, by shipment
	waited   bool
	closed   bool
	staked   bool      // a fence covers its requests
	schedule *schedule // that its requests establish
}

// maxCopies bounds the tables that are kept of an array that does not change.
const maxCopies = 16

func (s *Share) newCopy(a *arc, r *route, size int) *Copy {
	var c *Copy
	if last := len(s.spare) - 1; last >= 0 {
		c, s.spare = s.spare[last], s.spare[:last]
	} else {
		c = new(Copy)
	}
	*c = Copy{Lanes: c.Lanes, strips: c.strips, share: s, route: r, arc: a, expected: c.expected[:0], sent: c.sent[:0]}
	r.size = size
	return c
}

func (c *Copy) release() {
	for k := range c.Lanes {
		c.Lanes[k].Row = element.Items{}
	}
	for k := range c.strips {
		c.strips[k].Release()
	}
	c.table.Release()
}

// recycle is release for a copy that nothing refers to any more.
func (c *Copy) recycle() {
	c.release()
	c.route, c.schedule, c.share.spare = nil, nil, append(c.share.spare, c)
}

// launch returns a new copy that counts as in flight. Messages with one tag
// are told apart only by their order, so an arc has one such copy at a time.
func (s *Share) launch(a *arc, r *route, size int) *Copy {
	w := s.world
	w.finishTransfers(func(t *Copy) bool { return t.arc == a })
	c := s.newCopy(a, r, size)
	w.inFlight = append(w.inFlight, c)
	return c
}

// keep lets later readers of this version use c. A copy that makes way may
// still be in use, so its memory is left to the collector.
func (s *Share) keep(c *Copy) {
	s.copies = slices.DeleteFunc(s.copies, func(old *Copy) bool {
		if old.route.dropped {
			old.release()
		}
		return old.route.dropped
	})
	if len(s.copies) == maxCopies {
		s.copies = slices.Delete(s.copies, 0, 1)
	}
	s.copies = append(s.copies, c)
}

func (s *Share) keptCopy(r *route) *Copy {
	for _, c := range s.copies {
		if c.route == r || r.key != 0 && c.route.key == r.key { // a closed route may have been made anew
			return c
		}
	}
	return nil
}

func (w *World) finishTransfers(selected func(*Copy) bool) {
	for {
		k := slices.IndexFunc(w.inFlight, selected)
		if k < 0 {
			return
		}
		w.inFlight[k].Wait()
	}
}

// push starts the closed transfer of a route, unless this version has made it already.
func (s *Share) push(a *arc, r *route) *Copy {
	if c := s.keptCopy(r); c != nil {
		return c
	}
	w, c := s.world, s.launch(a, r, r.size)
	c.closed, c.expected = true, slices.Grow(c.expected, len(r.parts))[:len(r.parts)]
	// A peer sends its own elements before any that it passes on.
	for _, passedOn := range [2]bool{false, true} {
		for k, p := range r.parts {
			if passedOn == (p.from != p.owner) {
				c.expected[k] = w.expect(a, unasked, p.from)
			}
		}
	}
	for _, out := range r.shipments {
		b := s.pack(w.now, out.Selection)
		c.sent = append(c.sent, len(b.Bytes))
		w.post(a, unasked, out.to, b)
	}
	c.openTable()
	s.keep(c)
	return c
}

// request asks the owners for what is in demand, and records the route. A serial
// number tells them to keep the lists.
func (c *Copy) request(d *demand, serial uint64) {
	s, r := c.share, c.route
	w := s.world
	header := envelope{stamp: w.now, kind: requestKind, share: s.id, version: s.version, serial: serial}
	var hi int
	for lo := 0; lo < d.n; lo = hi {
		owner, _ := s.Holder(d.at(lo))
		base, end := s.Bases()[owner], s.Bases()[owner+1]
		hi = d.below(end)
		b := d.request(header, lo, hi, base, end)
		if owner == w.rank {
			r.own, r.ownAt = selectionIn(b), lo
			continue
		}
		r.parts = append(r.parts, part{owner: owner, from: owner, lo: lo, hi: hi})
		c.expected = append(c.expected, w.expect(c.arc, answer, owner))
		w.post(c.arc, service, owner, b)
	}
	if c.openTable(); serial == 0 {
		r.own.Release()
	}
}

// isOneMessage reports whether the table needs no memory but that of the message that brings it.
func (c *Copy) isOneMessage() bool {
	parts := c.route.parts
	return len(parts) == 1 && parts[0].hi-parts[0].lo == c.route.size && c.share.Type.Row == nil
}

// openTable makes room for the parts, and fills in this rank's own.
func (c *Copy) openTable() {
	if s, r := c.share, c.route; !c.isOneMessage() {
		c.table = s.Type.Borrow(r.size)
		s.Pick(s.Type.From(c.table.Items, r.ownAt), &r.own)
	}
}

// Wait returns when the table is complete.
func (c *Copy) Wait() {
	if c.waited {
		return
	}
	c.waited = true
	s, r := c.share, c.route
	w := s.world
	for k, p := range r.parts {
		b := w.receive(c.expected[k])
		for _, child := range p.forward {
			w.post(c.arc, unasked, child, buffer.Clone(b.Bytes))
		}
		if c.closed {
			w.account(r, p, len(b.Bytes))
		}
		if c.isOneMessage() {
			c.table = element.PooledItems{Items: itemsIn(b, s.Type, r.size), Buffer: b}
		} else {
			s.Type.Decode(s.Type.Cut(c.table.Items, p.lo, p.hi), payloadOf[byte, stamp](b))
			b.Release()
		}
	}
	for k, bytes := range c.sent {
		if to := r.shipments[k].to; !r.hearsFrom[to] {
			w.spend(to, bytes)
		}
	}
	if k := slices.Index(w.inFlight, c); k >= 0 {
		w.inFlight = slices.Delete(w.inFlight, k, k+1)
		c.stake()
	}
}

// stake has the next fence cover c's requests, and reports whether none did before.
func (c *Copy) stake() (replies []expected, fresh bool) {
	if c.closed || c.staked {
		return nil, false
	}
	w := c.share.world
	c.staked = true
	w.stake(&c.share.readers)
	if c.schedule != nil {
		w.stake(&c.schedule.lists)
	}
	return c.expected, true
}
