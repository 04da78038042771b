package engine

import (
	"slices"
	"weak"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
)

// A Gathered is the values of some irregular reads.
type Gathered struct {
	*Copy
	*inspection
}

// Table returns the values that one read's slots lead to.
func (g Gathered) Table(read int) element.Items {
	c, w := g.Copy, &g.wants[read]
	switch {
	case w.windows == 0 && g.inPlace:
		return c.share.Data
	case w.windows == 0:
		return c.table.Items
	}
	for len(c.strips) <= read {
		c.strips = append(c.strips, element.PooledItems{})
	}
	strips := &c.strips[read]
	if strips.Buffer == nil {
		*strips = c.share.Type.Borrow(w.len())
		g.deal(w, strips.Items)
	}
	return strips.Items
}

func (g Gathered) deal(w *Wants, strips element.Items) {
	s, t, stretch := g.share, g.share.Type, w.stretch
	remote, loops := t.Borrow(stretch), stagerFor(t.Size)
	defer remote.Release()
	if w.deals++; w.deals == 2 && g.byPosition {
		w.renumber(&g.wanted, s.Layout)
	}
	loops.deal(&w.staging, strips, func(window int) element.Items {
		switch {
		case !g.byPosition:
			return windowOf(t, g.table.Items, window*stretch, stretch)
		case holdsWindow(s.Layout, window, stretch):
			return windowOf(t, s.Data, window*stretch-s.Base, stretch)
		}
		first := g.wanted.below(window * stretch)
		if w.deals > 1 {
			return windowOf(t, g.table.Items, first, g.wanted.below(min((window+1)*stretch, s.Len()))-first)
		}
		loops.spread(remote.Items, t.From(g.table.Items, first), g.wanted.inWindow(window, stretch))
		return remote.Items
	})
}

// Slots returns one read's slots from its first, at least up to end if there are
// as many. The loop has used those before next, and will use the others now.
func (g Gathered) Slots(read, next, end int) []uint32 {
	g.unweave(read)
	w := &g.wants[read]
	if w.windows == 0 {
		return slices.Clip(w.narrow.Items)
	}
	stretch := w.stretch
	end = min((end+stretch-1)&^(stretch-1), w.len())
	t := g.share.Type
	element.Load(t.Bytes(t.Cut(g.strips[read].Items, next&^(stretch-1), end)))
	return w.narrow.Items[:end:end]
}

// A gather is what an arc has asked for once. Its memory is released when the
// arc runs again or the block ends.
type gather struct {
	inspection
	route route
	copy  *Copy // nil once released
}

func (g *gather) release() {
	if g.copy != nil {
		g.copy.recycle()
		g.inspection.release()
		g.copy, g.route = nil, route{parts: g.route.parts[:0]}
	}
}

// Gather inspects some reads, and sends each owner one request.
func (s *Share) Gather(x *Exec, tag, reads int, inspector func([]Wants)) Gathered {
	a := x.world.arcIn(x.space, tag)
	if a.gather == nil {
		a.gather = new(gather)
	}
	g := a.gather
	if g.copy == nil {
		x.gathers = append(x.gathers, g)
	}
	x.world.finishTransfers(func(t *Copy) bool { return t.arc == a })
	g.release()
	c := s.inspectAndRequest(x, a, &g.inspection, &g.route, 0, reads, inspector)
	g.copy = c
	x.noteFailure(&g.inspection)
	return Gathered{c, &g.inspection}
}

func (s *Share) inspectAndRequest(x *Exec, a *arc, in *inspection, r *route, serial uint64, reads int, inspector func([]Wants)) *Copy {
	in.inspect(x, s.Layout, reads, inspector)
	in.number(s.Layout, s.Type.QuickSize())
	c := s.launch(a, r, in.wanted.n)
	if c.request(&in.wanted, serial); !in.byPosition {
		in.wanted.release()
	}
	return c
}

// A Key digests what some indices depend on.
type Key struct {
	Identity digest.Digest // numbers, and which arrays
	State    digest.Digest // the versions of those arrays

	newest *Share // of those arrays
}

// With returns the key of two things together.
func (k Key) With(other Key) Key {
	if k.newest == nil || other.newest != nil && other.newest.seq > k.newest.seq {
		k.newest = other.newest
	}
	return Key{k.Identity.With(uint64(other.Identity)), k.State.With(uint64(other.State)), k.newest}
}

// Key returns the key of s's present contents.
func (s *Share) Key() Key { return Key{s.print(), digest.Digest(s.version), s} }

// A schedule is a gather whose owners have kept the requests, so that it can
// be repeated as a closed transfer.
type schedule struct {
	itinerary weak.Pointer[itinerary]
	used      uint64 // the step
	key       Key    // without its array
	arc       *arc
	serial    uint64
	lists     claim // the owners have all the requests once this is settled
	closed    bool
}

// schedulesPerArc is how many sets of indices an arc may take turns with, on one layout.
const schedulesPerArc = 4

// Schedule is Gather for indices that depend only on key, which changes on all ranks alike.
func (s *Share) Schedule(x *Exec, tag, reads int, key Key, inspector func([]Wants)) Gathered {
	w, a := x.world, x.world.arcIn(x.space, tag)
	place := x.print.With(uint64(s.space.print)).With(uint64(a.context)).Ints(tag, s.Type.QuickSize())
	key = x.withThreads(key)
	known := w.schedules.get(place, func() *[]*schedule { return new([]*schedule) })
	k := slices.IndexFunc(*known, func(p *schedule) bool { return p.key.Identity == key.Identity })

	var p *schedule
	var it *itinerary
	var c *Copy
	if k >= 0 && (*known)[k].key.State == key.State {
		p = (*known)[k]
		w.step("the indices used by the block", s.print().With(p.serial))
		it = s.itineraryOf(p, key)
	}
	if it != nil {
		if c = s.keptCopy(&it.route); c == nil {
			w.close(p)
			c = s.push(a, &it.route)
		}
	} else {
		w.step("the indices used by the block", s.print())
		if k < 0 && len(*known) == schedulesPerArc {
			k = 0
		}
		if k >= 0 {
			if old := w.retire((*known)[k]); old != nil {
				old.release()
				old.route.release()
				old.route.dropped = true
			}
		}
		w.lastKeep++
		p = &schedule{key: Key{Identity: key.Identity, State: key.State}, arc: a, serial: w.lastKeep}
		it = s.newItinerary(p, key)
		c = s.inspectAndRequest(x, a, &it.inspection, &it.route, p.serial, reads, inspector)
		c.schedule = p
		s.keep(c)
	}
	if k >= 0 {
		*known = slices.Delete(*known, k, k+1)
	}
	*known, p.used = append(*known, p), w.now.seq
	x.noteFailure(&it.inspection)
	return Gathered{c, &it.inspection}
}

// close completes p's route with the requests that this rank has answered.
func (w *World) close(p *schedule) {
	w.finishTransfers(func(t *Copy) bool { return t.arc == p.arc })
	if p.closed {
		return
	}
	w.settle(&p.lists)
	w.mu.Lock()
	p.closed = true
	delete(w.open, p.serial)
	w.mu.Unlock()
	if it := p.itinerary.Value(); it != nil {
		it.route.shipments, it.asked = it.asked, nil
		it.route.notePeers()
	}
}

// retire returns p's itinerary, if it still has one, which nothing keeps any more.
func (w *World) retire(p *schedule) *itinerary {
	w.close(p)
	it := p.itinerary.Value()
	if it != nil {
		delete(it.keeper, p.serial)
	}
	return it
}

func (w *World) dropSchedules(known *[]*schedule) {
	for _, p := range *known {
		w.retire(p)
	}
}
