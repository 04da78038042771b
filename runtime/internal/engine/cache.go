package engine

import (
	"slices"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/config"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A cache holds the remote elements that threads have missed, at the current version.
type cache struct {
	values lookup.Table // by position
	missed []int
	coming *Copy // of those
}

// cacheLimit is how many elements outlast the round that fetched them. A wavefront waits for each miss, so it keeps up to a share.
const cacheLimit = 1 << 16

// readAround is how many elements on either side come with a miss of a wavefront, whose threads cannot miss together.
const readAround = 128

func (c *cache) forget() { c.values = lookup.Table{} }

// misses lists the arrays with elements to fetch.
type misses struct {
	round protocol.Round[*exchange.Arc, *Share]
}

// fetch is one round: a request and a reply per array and owner, all in flight at once.
func (m *misses) fetch() {
	reads := m.round.Take()
	for _, read := range reads {
		read.Array.requestMissed(read.Tag)
	}
	for _, read := range reads {
		read.Array.cacheMissed()
	}
	clear(reads)
}

// miss adds an element to the next round. The arc is nil if the read has none.
func (s *Share) miss(a *exchange.Arc, position int) {
	c, w := &s.cache, s.world
	if len(c.missed) == 0 {
		w.misses.round.Add(s, a, func(place int) *exchange.Arc { return w.ArcIn(w.Own, exchange.FirstMissTag+place) })
	}
	c.missed = append(c.missed, position)
}

func (s *Share) requestMissed(a *exchange.Arc) {
	defer s.world.Recorder.Work().End()
	c := &s.cache
	slices.Sort(c.missed)
	c.missed = slices.Compact(c.missed)
	positions := c.missed
	if s.Listed() != nil { // the replies come in the order of the true positions
		positions = slices.Clone(c.missed)
		s.Resolve(positions)
		indexAt := make(map[int]int, len(positions))
		for k, position := range positions {
			indexAt[position] = c.missed[k]
		}
		slices.Sort(positions)
		for k, position := range positions {
			c.missed[k] = indexAt[position]
		}
	}
	c.coming = s.newCopy(a, new(schedule.Route), len(positions))
	missed := schedule.DemandOf(positions)
	c.coming.request(&missed, 0)
}

func (s *Share) cacheMissed() {
	defer s.world.Recorder.Work().End()
	c := &s.cache
	c.coming.Wait()
	if c.values.Len() > cacheLimit && (!s.world.inTurns || c.values.Len() > s.Data.N) {
		c.forget()
	}
	c.values.Grow(len(c.missed))
	values := s.Type.Make(len(c.missed))
	s.Type.Copy(values, 0, c.coming.Values.Items, 0, values.N)
	for k, position := range c.missed {
		c.values.Set(position, s.Type.At(values, k))
	}
	c.coming.recycle()
	c.missed, c.coming = c.missed[:0], nil
}

// remote returns another rank's element, and parks the thread if it is not at hand.
func (s *Share) remote(position int) unsafe.Pointer {
	v := s.cache.values.Get(position)
	if v != nil {
		return v
	}
	w := s.world
	c := w.thread.Carrier
	if c == nil {
		panic(errUnplanned)
	}
	s.miss(nil, position)
	if w.inTurns && w.mode != config.Naive && s.Listed() == nil && s.Type.Row == nil {
		owner, _ := s.Holder(position)
		for near := max(position-readAround, s.Bases()[owner]); near < min(position+readAround, s.Bases()[owner+1]); near++ {
			s.miss(nil, near)
		}
	}
	c.Park()
	v = s.cache.values.Get(position)
	if w.mode == config.Naive {
		s.cache.values.Set(position, nil)
	}
	return v
}

// AtHand reports whether Get can return an element now. If not, Fetch brings it.
func (s *Share) AtHand(x *Exec, tag, i, j, k int) bool {
	position := s.Position(i, j, k)
	if _, held := s.local(position); held || s.cache.values.Get(position) != nil {
		return true
	}
	s.miss(s.world.ArcIn(x.space, tag), position)
	return false
}

// Fetch brings the elements that were not at hand.
func (x *Exec) Fetch() {
	x.Thread.ID = unknownThread
	x.world.misses.fetch()
}
