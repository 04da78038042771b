package chain

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/schedule"
	"github.com/commopt/commopt/runtime/internal/span"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A link is a block, the requests that were hoisted out of one, or an update outside blocks.
type link struct {
	kernel engine.Kernel
	point  engine.Point // instead, if it has a Share

	anyRank   bool
	described bool
	accesses  []*access // in the order of the kernel's calls
	needs     []sweep.Need
	options   sweep.Options
	sweeps    int
	opaque    bool // it runs only as an ordinary block

	interior layout.Box
	skew     layout.Index
	plan     *sweep.Plan
}

// An access is a halo, a view, or some updates through an outbox or the log.
type access struct {
	share *engine.Share
	*reach
	isHalo, writes bool
	tag            int
	key            digest.Digest // of the route
	twin           *access       // the earlier view of the same array
	member         *member       // in an episode
	route          *schedule.Route
	aside          bool // it writes a shadow, which then takes the share's place
	sets           bool // each thread sets its element, and has not read it
	fillsRest      bool

	// What the kernel gets.
	halo  engine.Copy
	shard element.Shard
	view  engine.View
}

// A reach says where some threads find their elements.
type reach struct {
	isShift bool
	lo, hi  layout.Index // the least and the greatest of the short shifts
	far     []span.Shift // as at an edge that wraps
	boxes   []layout.Box // that hold all the elements
	inRange bool         // they are no shift, and no index can lie outside the array

	// The longest shifts on the axes that have several ranks, where one may go round the end.
	across margin
	wraps  [3]bool
}

// longestShort is the greatest shift that is worth a skew.
const longestShort = 16

var ownIndex = reach{isShift: true}

func reachOf(p *span.Pattern, d engine.Domain, array *layout.Layout) *reach {
	needs, anywhere := p.NeedsOf(span.LatticeOf(d.Box())), layout.Box{Lo: layout.Index{-far, -far, -far}, Hi: layout.Index{far, far, far}}
	r := &reach{isShift: d.Layout().Dims == array.Dims, boxes: needs.Boxes(array.Whole())}
	r.inRange = !r.isShift && slices.Equal(r.boxes, needs.Boxes(anywhere))
	include := func(by layout.Index) {
		for axis, n := range by {
			r.lo[axis], r.hi[axis] = min(r.lo[axis], n), max(r.hi[axis], n)
		}
	}
	isShort := func(by layout.Index) bool { return max(slices.Max(by[:]), -slices.Min(by[:])) <= longestShort }
	for read := 0; read < len(p.Reads) && r.isShift; read++ {
		shifts, ok := p.Shifts(read, d.Box(), array.Size)
		if !ok {
			most, known := p.Distances(read)
			r.isShift = known && isShort(most) && !slices.Contains(p.Reads[read][3-array.Dims:], span.Zero)
			shifts = []span.Shift{{By: most}, {By: layout.Index{-most[0], -most[1], -most[2]}}}
		}
		for _, s := range shifts {
			if r.cross(s.By, array, ok); isShort(s.By) {
				include(s.By)
			} else {
				r.far = append(r.far, s)
			}
		}
	}
	return r
}

// cross adds a shift to r.across, the shorter way round if it is a single one and not the end of a range.
func (r *reach) cross(by layout.Index, array *layout.Layout, single bool) {
	for axis, n := range by {
		if size := array.Size[axis]; array.Axes[axis].Ranks > 1 {
			if single && 2*n > size {
				n, r.wraps[axis] = n-size, true
			} else if single && 2*n < -size {
				n, r.wraps[axis] = n+size, true
			}
			r.across[0][axis], r.across[1][axis] = max(r.across[0][axis], -n), max(r.across[1][axis], n)
		}
	}
}

func (l *link) isPoint() bool { return l.point.Share != nil }

func (l *link) layout() *layout.Layout {
	if l.isPoint() {
		return l.point.Share.Layout
	}
	return l.kernel.Domain.Layout()
}

// reset lets go of the link's arrays, and keeps its memory.
func (l *link) reset() {
	for _, a := range l.accesses {
		a.halo.Lend(nil, nil, nil, nil)
		*a = access{halo: a.halo}
	}
	clear(l.needs)
	*l = link{accesses: l.accesses[:0], needs: l.needs[:0]}
}

func (l *link) note(s *engine.Share, r *reach) *access {
	n := len(l.accesses)
	if l.accesses = slices.Grow(l.accesses, 1)[:n+1]; l.accesses[n] == nil {
		l.accesses[n] = new(access)
	}
	a := l.accesses[n]
	a.share, a.reach, a.shard = s, r, s.Shard
	l.opaque = l.opaque || !s.Contiguous()
	return a
}

// A describer is the proxy that notes what a kernel asks for, and gives it no threads.
type describer struct {
	*Chain
	*link
}

var noThreads sweep.Plan

func (c *Chain) describe(l *link) {
	if l.described {
		return
	}
	if l.described = true; l.isPoint() {
		at := l.point.At
		l.note(l.point.Share, &reach{isShift: true, boxes: []layout.Box{{Lo: at, Hi: layout.Index{at[0] + 1, at[1] + 1, at[2] + 1}}}}).writes = true
		return
	}
	c.describer = describer{c, l}
	if failure := l.kernel.RunBy(&c.describer); failure != nil {
		l.opaque, l.accesses = true, l.accesses[:0] // it will fail again, and nothing follows it
		l.sweeps = -1
	}
	l.opaque = l.opaque || l.sweeps != 1 && !l.kernel.IsPrefetch() || !l.kernel.Domain.Layout().Contiguous()
}

func (d *describer) reachIn(s *engine.Share, key digest.Digest) *reach {
	return d.reaches.Get(key, func() *reach { return reachOf(d.kernel.Pattern(), d.kernel.Domain, s.Layout) })
}

func (d *describer) Push(s *engine.Share, tag int) *engine.Copy {
	key := d.kernel.Key(s)
	a := d.note(s, d.reachIn(s, key))
	a.isHalo, a.tag, a.key, a.route = true, tag, key, d.kernel.Route(s, key)
	a.halo.Lend(s, &a.shard, a.route, nil)
	return &a.halo
}

func (d *describer) View(s *engine.Share, w engine.Opening) engine.View {
	at := slices.IndexFunc(d.accesses, func(a *access) bool { return a.share == s && a.reach == &ownIndex && (a.writes || w.Writes) })
	a := d.note(s, &ownIndex)
	if at >= 0 { // two views of one array are one
		a.twin = d.accesses[at]
		a.twin.sets, a.twin.fillsRest, d.opaque = false, false, d.opaque || !a.twin.writes || w.Region
	}
	if !w.Writes || a.twin != nil && !w.Region {
		return engine.View{}
	}
	a.writes, a.sets, a.fillsRest = true, w.Overwrites, w.FillsRest
	if p := d.kernel.Pattern(); w.Region {
		region := sweep.RegionOf(p, d.kernel.Domain.Box(), s.Layout, w.Adjacent)
		region.Describe(p)
		a.reach, d.opaque = d.reachIn(s, d.kernel.Key(s)), true
	} else {
		a.aside = w.Aside
	}
	return engine.View{}
}

func (d *describer) Update(s *engine.Share) {
	r := &reach{boxes: []layout.Box{s.Whole()}}
	if len(d.kernel.Pattern().Reads) > 0 {
		r = d.reachIn(s, d.kernel.Key(s))
	}
	d.note(s, r).writes, d.opaque = true, true
}

func (d *describer) Plan(needs []sweep.Need, opts sweep.Options) *sweep.Plan {
	d.sweeps, d.needs, d.options = d.sweeps+1, append(d.needs[:0], needs...), opts
	return &noThreads
}

// footprint returns boxes that hold all the elements of an access.
func (l *link) footprint(a *access) []layout.Box {
	if a.reach == &ownIndex {
		return []layout.Box{l.kernel.Domain.Box()}
	}
	return a.boxes
}

// A player is the proxy that gives a kernel the memory which its accesses name, and some of its threads.
type player struct {
	accesses []*access
	plan     *sweep.Plan
}

func (p *player) next() *access {
	a := p.accesses[0]
	p.accesses = p.accesses[1:]
	return a
}

func (p *player) Push(*engine.Share, int) *engine.Copy         { return &p.next().halo }
func (p *player) Update(*engine.Share)                         { p.next() }
func (p *player) Plan([]sweep.Need, sweep.Options) *sweep.Plan { return p.plan }

func (p *player) View(*engine.Share, engine.Opening) engine.View {
	a := p.next()
	return cmp.Or(a.twin, a).view
}

// play runs the threads of a link's plan that lie in some boxes of local indices.
func (c *Chain) play(l *link, boxes ...layout.Box) (failure error) {
	c.clipped.Clip(l.plan, boxes...)
	c.player = player{l.accesses, &c.clipped}
	return l.kernel.RunBy(&c.player)
}

// point has an access use the two buffers of its array, in a layout.
func (a *access) point(domain, array *layout.Layout, data, shadow *element.Items) {
	a.shard.Layout, a.shard.Data, a.view = array, *data, engine.View{Items: *data}
	if !a.isHalo && array.Mine != domain.Mine {
		a.view.Layout = sweep.ViewIn(domain, array)
	}
	if a.aside {
		if a.view.Items = *shadow; a.fillsRest {
			a.view.Old = *data
		}
	}
}

// fill gives a shadow those elements of a box of local indices that the threads may not set.
func (a *access) fill(box, threads layout.Box) {
	if !a.sets && !a.fillsRest {
		threads = layout.Box{}
	}
	a.shard.CopyOutside(a.view.Items, a.shard.Data, box, threads)
}
