package engine

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/digest"
)

// A Share is this rank's part of a distributed array or Lists, whatever its type.
type Share struct {
	*indexSpace
	id      uint64 // the print of its creation, so the same on ranks that agree
	seq     uint64
	version uint64
	readers claim
	arc     *arc   // of its logged updates in this phase
	missArc *arc   // of the misses in this round
	lengths *Share // of the rows, in a Lists

	form    *form
	data    Items
	store   *store
	overlay func(position int) // applies the running thread's updates to seen
	seen    Items              // one element
	cache   cache
	copies  []*Copy // of remote elements, at the current version
	spare   []*Copy
	view    view

	occupancy   occupancy // of a Lists
	elements    any       // of a Lists, as its last ForEach took them
	itineraries keeper    // of schedules whose indices come from it

	announcements int // of updates, in this phase

	// In a closed phase, the ranks that this one may update, and that may update it.
	owners, updaters []int
}

func (s *Share) init(d Domain, what string, f *form, updates *store) {
	w := d.world()
	w.collective(what, d.space.print.Ints(updates.value.size))
	s.store, s.overlay = updates, updates.withOwnUpdates
	s.indexSpace, s.id, s.seq, s.form = d.space, uint64(w.now.print), w.now.seq, f
	s.plans() // which last as long as any array of the layout
	s.data = f.make(s.Share())
	s.register()
}

func (s *Share) register() {
	s.seen = s.form.make(1)
	s.world.mu.Lock()
	s.world.shares.add(s.id, s)
	s.world.answerEarly()
}

// Domain returns all the indices of s.
func (s *Share) Domain() Domain { return Domain{s.indexSpace, s.Whole()} }

func (s *Share) print() digest.Digest { return digest.Digest(s.id) }

// quiesce waits until s may be overwritten.
func (s *Share) quiesce() {
	s.world.finishTransfers(func(t *Copy) bool { return t.share == s })
	s.world.settle(&s.readers)
	if s.lengths != nil {
		s.lengths.quiesce()
	}
}

// publish makes what has been written the next version.
func (s *Share) publish() {
	if s.lengths != nil {
		s.lengths.publish()
	}
	s.outdate()
	s.world.mu.Lock()
	s.version++
	s.world.answerEarly()
}

func (s *Share) outdate() {
	for _, c := range s.copies {
		c.recycle()
	}
	clear(s.copies)
	s.copies = s.copies[:0]
	s.cache.forget()
}

// Get returns an element, as the running thread sees it or, outside blocks, on every rank.
func Get[V any](s *Share, i, j, k int) V { return *(*V)(s.find(i, j, k)) }

func (s *Share) find(i, j, k int) (element unsafe.Pointer) {
	position, t := s.Position(i, j, k), s.world.thread
	if t == nil {
		return s.broadcast(position)
	}
	if s.holds(position) {
		element = s.form.at(s.data, position-s.Base)
	} else {
		element = s.remote(position)
	}
	if t.updated&s.bit() == 0 {
		return element
	}
	s.form.mover.assign(s.seen.first, element)
	s.overlay(position)
	return s.seen.first
}

func (s *Share) holds(position int) bool { return uint(position-s.Base) < uint(s.data.n) }

func (s *Share) bit() uint64 { return 1 << (s.seq % 64) }
