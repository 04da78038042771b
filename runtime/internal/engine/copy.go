package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A transfer is a Copy, whatever its type.
type transfer interface {
	Wait()
	source() *share
	carrier() *arc
}

// A Copy is a table of an array's elements, at one version.
type Copy[V any] struct {
	Table []V

	share    *Share[V]
	route    *route
	arc      *arc
	memory   pooled[V]
	expected []expected // by part
	sent     []int      // bytes, by shipment
	waited   bool
	closed   bool
	schedule *schedule // that its requests establish
}

// maxCopies bounds the tables that are kept of an array that does not change.
const maxCopies = 16

func (s *Share[V]) newCopy(a *arc, r *route, size int) *Copy[V] {
	c := &Copy[V]{share: s, route: r, arc: a}
	if r.size = size; s.rows != nil {
		c.Table = make([]V, size)
	} else {
		c.memory.resize(size)
		c.Table = c.memory.items
	}
	return c
}

func (c *Copy[V]) source() *share { return &c.share.share }
func (c *Copy[V]) carrier() *arc  { return c.arc }

func (c *Copy[V]) release() {
	c.Table = nil
	c.memory.release()
}

// launch returns a new copy that counts as in flight. Messages with one tag
// are told apart only by their order, so an arc has one such copy at a time.
func (s *Share[V]) launch(a *arc, r *route, size int) *Copy[V] {
	w := s.world
	w.finishTransfers(func(t transfer) bool { return t.carrier() == a })
	c := s.newCopy(a, r, size)
	w.inFlight = append(w.inFlight, c)
	return c
}

// keep lets later readers of this version use c. A copy that makes way may
// still be in use, so its memory is left to the collector.
func (s *Share[V]) keep(c *Copy[V]) {
	s.copies = slices.DeleteFunc(s.copies, func(old *Copy[V]) bool {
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

func (s *Share[V]) keptCopy(r *route) *Copy[V] {
	for _, c := range s.copies {
		if c.route == r {
			return c
		}
	}
	return nil
}

func (w *World) finishTransfers(selected func(transfer) bool) {
	for {
		k := slices.IndexFunc(w.inFlight, selected)
		if k < 0 {
			return
		}
		w.inFlight[k].Wait()
	}
}

// push starts the closed transfer of a route, unless this version has made it already.
func (s *Share[V]) push(a *arc, r *route) *Copy[V] {
	if c := s.keptCopy(r); c != nil {
		return c
	}
	w, c := s.world, s.launch(a, r, r.size)
	c.closed, c.expected, c.sent = true, make([]expected, len(r.parts)), make([]int, len(r.shipments))
	// A peer sends its own elements before any that it passes on.
	for _, passedOn := range [2]bool{false, true} {
		for k, p := range r.parts {
			if passedOn == (p.from != p.owner) {
				c.expected[k] = w.expect(a, unasked, p.from)
			}
		}
	}
	for k, out := range r.shipments {
		b := s.pack(w.now, out.selection)
		c.sent[k] = len(b.Bytes)
		w.post(a, unasked, out.to, b)
	}
	pick(c.Table[r.ownAt:], s.data, r.own)
	s.keep(c)
	return c
}

// request asks the owners for distinct positions in ascending order, and
// records the route. A serial number tells them to keep the lists.
func (c *Copy[V]) request(positions []int, serial uint64) {
	s, r := c.share, c.route
	w := s.world
	for lo := 0; lo < len(positions); {
		owner, _ := s.Holder(positions[lo])
		base, end := s.Bases()[owner], s.Bases()[owner+1]
		n, _ := slices.BinarySearch(positions[lo:], end)
		asked := positions[lo:][:n]
		if owner == w.rank {
			r.ownAt = lo
			if serial != 0 {
				r.own = compressed(asked, base)
			}
		} else {
			r.parts = append(r.parts, part{owner: owner, from: owner, lo: lo, hi: lo + n})
			c.expected = append(c.expected, w.expect(c.arc, answer, owner))
			header := envelope{stamp: w.now, kind: requestKind, share: s.id, version: s.version, serial: serial}
			if int64(end-base) > maxNarrow {
				header.flag = 1
				w.post(c.arc, service, owner, offsetsMessage[int](header, asked, base))
			} else {
				w.post(c.arc, service, owner, offsetsMessage[uint32](header, asked, base))
			}
		}
		lo += n
	}
	for k := r.ownAt; k < len(positions) && uint(positions[k]-s.Base) < uint(len(s.data)); k++ {
		c.Table[k] = s.data[positions[k]-s.Base]
	}
}

func offsetsMessage[O int | uint32](header envelope, positions []int, base int) *node.Buffer {
	b, offsets := newMessage[O](header, len(positions))
	for k, position := range positions {
		offsets[k] = O(position - base)
	}
	return b
}

// compressed selects ascending positions, as one segment if they have no gaps.
func compressed(positions []int, base int) (s selection) {
	if n := len(positions); positions[n-1]-positions[0] == n-1 {
		return selection{segments: []span.Segment{{Offset: positions[0] - base, N: n}}}
	}
	s.wide = make([]int, len(positions))
	for k, position := range positions {
		s.wide[k] = position - base
	}
	return s
}

// Wait returns when the table is complete.
func (c *Copy[V]) Wait() {
	if c.waited {
		return
	}
	c.waited = true
	s, r := c.share, c.route
	w := s.world
	for k, p := range r.parts {
		b := w.receive(c.expected[k])
		for _, child := range p.forward {
			w.post(c.arc, unasked, child, clone(b))
		}
		s.unpack(c.Table[p.lo:p.hi], b)
		if c.closed {
			w.account(r, p, len(b.Bytes))
		}
		b.Release()
	}
	for k, bytes := range c.sent {
		if to := r.shipments[k].to; !r.hearsFrom[to] {
			w.spend(to, bytes)
		}
	}
	if k := slices.Index(w.inFlight, transfer(c)); k >= 0 {
		w.inFlight = slices.Delete(w.inFlight, k, k+1)
		if !c.closed {
			w.stake(&s.readers)
		}
		if c.schedule != nil {
			w.stake(&c.schedule.lists)
		}
	}
}
