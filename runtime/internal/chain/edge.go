package chain

import (
	"slices"
	"time"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/update"
)

// An edge is a block over a line or a plane that sets the boundary of a grid, in an episode. One thread may serve
// opposite sides, so no rank has all that it reads. A rank that holds some of the boundary runs all the
// threads, as they were written, and keeps the updates that fall on its copies. Those depend only on elements near
// them. What it lacks reads as anything, and the optimizer has seen to it that this does no harm.
type edge struct {
	*Chain
	block  *link
	onGrid link // its accesses to the grid, as if its threads were the grid's
	reach  reach
	extent margin
	goesOn bool

	profiles []profile
	updates  []edgeUpdate
	own      int      // the first of those that the running thread has made
	values   []uint64 // theirs
	seen     []uint64
}

// A profile is all of an array that an edge reads, and that has fewer dimensions than the grid.
type profile struct {
	share *engine.Share
	key   engine.Key
	items element.Items
}

type edgeUpdate struct {
	share *engine.Share
	at    layout.Index
	op    update.Op
	value int
}

// An edge is slow for each element, so its threads may update only a few on average, and read only small profiles.
const mostEdgeUpdates, mostProfileBytes = 64, 1 << 20

// admitEdge is admit for a link with some shifts, if it is an edge. The engine then gives the edge the block's body.
func (c *Chain) admitEdge(l *link, shifts []engine.Shift) bool {
	e := &c.edge
	if l.kernel.IsPrefetch() || len(shifts) == 0 {
		return false
	}
	c.describe(l)
	if e.Chain, e.block = c, l; !e.project(shifts) || !c.admit(&e.onGrid) {
		e.forget()
		return false
	}
	e.extent, e.goesOn = c.enter(&e.onGrid)
	for _, a := range l.accesses {
		if a.share.Dims < e.onGrid.layout().Dims {
			e.gather(a.share)
		}
	}
	c.world.StandIn = e
	return true
}

// project describes the block as one over the grid, and reports whether it can run as an edge.
func (e *edge) project(shifts []engine.Shift) bool {
	l, updates := e.block, 0
	first := slices.IndexFunc(l.accesses, func(a *access) bool { return a.writes })
	if first < 0 {
		return false
	}
	grid := l.accesses[first].share
	e.reach = reachAlong(shifts, grid.Layout)
	e.onGrid.kernel, e.onGrid.anyRank, e.onGrid.described = l.kernel, true, true
	e.onGrid.kernel.Domain = grid.Domain()
	for _, a := range l.accesses {
		switch s := a.share; {
		case !a.inRange && (a.reach != &ownIndex || l.kernel.Domain.Box().Meet(s.Whole()) != l.kernel.Domain.Box()):
			return false
		case s.Dims < grid.Dims:
			if s.Len()*s.Type.Size > mostProfileBytes {
				return false
			}
		default:
			on := e.onGrid.note(s, &e.reach)
			on.writes, on.tag, on.key = a.writes, a.tag, a.key
		}
		for k := 0; a.writes && k < len(a.boxes); k++ {
			updates += a.boxes[k].Len()
		}
	}
	return 0 < updates && updates <= mostEdgeUpdates*l.kernel.Domain.Box().Len()
}

// reachAlong adds up the longest shifts of each step.
func reachAlong(shifts []engine.Shift, grid *layout.Layout) reach {
	r, before := reach{isShift: true}, margin{}
	sum := func(a, b int) int { return a + b }
	for k, s := range shifts {
		if k > 0 && s.Step != shifts[k-1].Step {
			before, r.across = before.with(r.across, sum), margin{}
		}
		r.cross(s.By, grid, true)
	}
	r.across = before.with(r.across, sum)
	return r
}

func (e *edge) gather(s *engine.Share) {
	e.profiles = slices.DeleteFunc(e.profiles, func(p profile) bool { return p.share == s && p.key != s.Key() })
	if !slices.ContainsFunc(e.profiles, func(p profile) bool { return p.share == s }) {
		e.world.Behind = false // the episode goes on
		e.profiles = append(e.profiles, profile{s, s.Key(), collective.GatherAll(s)})
	}
}

// Run is that of an [engine.StandIn].
func (e *edge) Run(body func(i, j, k int)) {
	l, recorder, began := e.block, e.world.Node().Recorder(), time.Now()
	defer recorder.Deep(l.kernel.Line, recorder.Now())
	var threads layout.Box
	for _, a := range l.accesses {
		if a.writes && slices.ContainsFunc(a.boxes, func(b layout.Box) bool { return !b.Meet(e.episode.memberOf(a.share).plate.Mine).Empty() }) {
			threads = l.kernel.Domain.Box()
		}
	}
	failure := l.kernel.RunAsWritten(threads, func(i, j, k int) {
		e.own = len(e.updates)
		body(i, j, k)
	})
	if e.world.StandIn = nil; failure != nil {
		l.kernel.Fail(failure)
	}
	for _, u := range e.updates {
		if to := e.episode.memberOf(u.share).find(u.at); to != nil {
			u.share.Apply(to, u.op, unsafe.Pointer(&e.values[u.value]))
		}
	}
	e.episode.spent += time.Since(began)
	e.onGrid.commit(nil, e.extent)
	e.forget()
	e.release(l)
	e.leave(e.goesOn)
}

func (e *edge) forget() {
	e.onGrid.reset()
	clear(e.updates)
	e.block, e.updates, e.values = nil, e.updates[:0], e.values[:0]
}

func wordsOf(s *engine.Share) int { return s.Type.Size/8 + 1 }

// Find is that of an [engine.StandIn].
func (e *edge) Find(s *engine.Share, at layout.Index) unsafe.Pointer {
	m := e.episode.memberOf(s)
	if m == nil {
		p := &e.profiles[slices.IndexFunc(e.profiles, func(p profile) bool { return p.share == s })]
		return s.Type.At(p.items, s.Flat(at[0], at[1], at[2]))
	}
	e.seen = slices.Grow(e.seen[:0], wordsOf(s))[:wordsOf(s)]
	seen := unsafe.Pointer(&e.seen[0])
	if found := m.find(at); found != nil {
		s.Type.Mover.Assign(seen, found)
	}
	for _, u := range e.updates[e.own:] {
		if u.at == at && u.share == s {
			s.Apply(seen, u.op, unsafe.Pointer(&e.values[u.value]))
		}
	}
	return seen
}

// Update is that of an [engine.StandIn].
func (e *edge) Update(s *engine.Share, at layout.Index, op update.Op) unsafe.Pointer {
	first := len(e.values)
	e.updates, e.values = append(e.updates, edgeUpdate{s, at, op, first}), slices.Grow(e.values, wordsOf(s))[:first+wordsOf(s)]
	return unsafe.Pointer(&e.values[first])
}
