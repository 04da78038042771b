package chain

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
)

// findInteriors gives each link the threads that can run ahead, and the memory that they use. It reports whether there are any.
func (c *Chain) findInteriors(links []*link) (some bool) {
	if c.world.Reductions.IsCombining() && slices.ContainsFunc(links, func(l *link) bool { return l.kernel.Puts }) {
		return false
	}
	for k := range c.arrays {
		r := &c.arrays[k]
		if r.written && !r.share.Seize() {
			return false
		}
		r.valid, r.free, r.data = unbounded(r.share.Layout), unbounded(r.share.Layout), r.share.Data
	}
	for _, l := range links {
		if !l.opaque {
			l.interior = c.interiorOf(l)
		}
		if l.interior.Empty() || !l.isPoint() && !c.prepare(l) {
			l.interior = layout.Box{}
			c.leaveWhole(l)
		} else if !l.isPoint() {
			c.leaveRim(l)
			some = true
		} else {
			l.accesses[0].shard.Data = c.arrayOf(l.point.Share).data
		}
	}
	return some
}

// unbounded returns a rank's share, without the sides at which the array ends.
func unbounded(l *layout.Layout) layout.Box {
	b := l.Mine
	for axis := 0; axis < len(b.Lo) && !l.Mine.Empty(); axis++ {
		if b.Lo[axis] == 0 {
			b.Lo[axis] = -far
		}
		if b.Hi[axis] == l.Size[axis] {
			b.Hi[axis] = far
		}
	}
	return b
}

// within returns the indices that stay in a box under all shifts from lo to hi.
func within(b layout.Box, lo, hi layout.Index) layout.Box {
	for axis := 0; axis < len(lo) && !b.Empty(); axis++ {
		b.Lo[axis], b.Hi[axis] = b.Lo[axis]-lo[axis], b.Hi[axis]-hi[axis]
	}
	return b
}

func negated(by layout.Index) layout.Index { return layout.Index{-by[0], -by[1], -by[2]} }

// avoiding returns b with the one side cut back that loses the least of a share, and leaves out another box.
func avoiding(b, other layout.Box, l *layout.Layout) (best layout.Box) {
	if b.Meet(other).Empty() {
		return b
	}
	for axis := range b.Lo {
		before, after := b, b
		before.Hi[axis], after.Lo[axis] = other.Lo[axis], other.Hi[axis]
		for _, part := range [...]layout.Box{before, after} {
			if part.Meet(l.Mine).Len() > best.Meet(l.Mine).Len() {
				best = part
			}
		}
	}
	return best
}

func (c *Chain) interiorOf(l *link) layout.Box {
	if l.isPoint() {
		r := c.arrayOf(l.point.Share)
		return l.accesses[0].boxes[0].Meet(r.valid).Meet(r.free)
	}
	domain := l.layout()
	b := unbounded(domain)
	for _, a := range l.accesses {
		switch r := c.arrayOf(a.share); {
		case c.isAtHand(a):
		case !a.isShift:
			return layout.Box{}
		case a.writes:
			b = b.Meet(r.valid).Meet(r.free)
		default:
			b = b.Meet(within(r.valid, a.lo, a.hi))
			for _, s := range a.far {
				b = avoiding(b, s.Threads, domain)
			}
		}
	}
	return b
}

// isAtHand reports whether all that a halo has is here, and stays as it is.
func (c *Chain) isAtHand(a *access) bool {
	return a.isHalo && !c.arrayOf(a.share).written && (a.route.Size == 0 || a.share.Received(a.route) != nil)
}

// prepare points a link's accesses at their memory, and reports whether its interior can do with that.
func (c *Chain) prepare(l *link) bool {
	d, tables := l.kernel.Domain, uint64(0)
	for _, a := range l.accesses {
		r := c.arrayOf(a.share)
		if a.aside {
			// Only a large view takes the share's place. A small one is copied back, and so is one in shared memory.
			if a.share.Domain().LayoutKey() != d.LayoutKey() || !isLarge(l, a) || a.share.IsNearby() {
				return false
			} else if r.shadow.N == 0 {
				r.shadow = a.share.Shadow()
			}
		}
		a.point(d.Layout(), a.share.Layout, &r.data, &r.shadow)
		var received *engine.Copy
		if c.isAtHand(a) {
			received = a.share.Received(a.route)
			for k, need := range l.needs {
				if need.Halo == &a.halo.Table {
					tables |= 1 << k
				}
			}
		}
		a.halo.Lend(a.share, &a.shard, a.route, received)
	}
	if l.sweeps == 0 {
		return true
	}
	l.options.Joined = false
	l.plan = d.Plan(l.needs, l.options)
	return l.plan.IsInPlace(d.Layout().Local(l.interior), tables) && !d.Layout().Local(l.interior).Empty()
}

func isLarge(l *link, a *access) bool {
	return a.share.SwapsFor(a.share.Local(l.kernel.Domain.Box()))
}

// leaveRim keeps later interiors from what the threads outside a link's own, on any rank, have yet to read and write.
func (c *Chain) leaveRim(l *link) {
	for _, a := range l.accesses {
		r := c.arrayOf(a.share)
		if !r.written {
			continue
		}
		r.free = r.free.Meet(within(l.interior, negated(a.hi), negated(a.lo)))
		for _, s := range a.far {
			r.free = avoiding(r.free, within(s.Threads, negated(s.By), negated(s.By)), a.share.Layout)
		}
		if a.writes {
			r.valid = r.valid.Meet(l.interior)
		}
		if a.aside {
			r.data, r.shadow = r.shadow, r.data
		}
	}
}

// leaveWhole is leaveRim for a link without an interior.
func (c *Chain) leaveWhole(l *link) {
	for _, a := range l.accesses {
		r, boxes := c.arrayOf(a.share), l.footprint(a)
		if a.aside && isLarge(l, a) {
			boxes = []layout.Box{a.share.Whole()}
		}
		for _, b := range boxes {
			if r.free = avoiding(r.free, b, a.share.Layout); a.writes {
				r.valid = avoiding(r.valid, b, a.share.Layout)
			}
		}
	}
}

// hull returns the least box around a rank's part of the interiors, each moved by its skew.
func (c *Chain) hull(links []*link) layout.Box {
	c.boxes = c.boxes[:0]
	for _, l := range links {
		if b := l.interior.Meet(l.layout().Mine); !b.Empty() {
			c.boxes = append(c.boxes, within(b, negated(l.skew), negated(l.skew)))
		}
	}
	return around(c.boxes)
}
