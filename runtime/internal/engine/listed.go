package engine

import (
	"maps"
	"slices"
	"weak"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/exchange"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A directory is an array in contiguous shares that never changes, with the position of each index in a
// layout by owner. Any rank may ask it at any time, so it has to last until no rank has the layout.
type directory struct {
	positions *Share
	layout    weak.Pointer[layout.Listing]
}

// Listed returns a domain of one dimension in which this rank has some indices, and each rank so many.
func (w *World) Listed(counts, own []int, positions *Share) Domain {
	l := layout.NewListed(w.Rank(), counts, own, positions.lookUp)
	if w.directories == nil {
		w.directories = make(map[uint64]directory)
	}
	w.directories[positions.id] = directory{positions, weak.Make(l.Listed())}
	var alive []uint64
	for _, id := range slices.Sorted(maps.Keys(w.directories)) {
		if w.directories[id].layout.Value() != nil {
			alive = append(alive, id)
		}
	}
	alive = w.PassFence(protocol.Verdict{Written: alive}).Written
	maps.DeleteFunc(w.directories, func(id uint64, _ directory) bool { return !slices.Contains(alive, id) })
	return Domain{&indexSpace{Layout: l, world: w, print: positions.Identity()}, l.Whole()}
}

// lookUp returns the elements of a directory at some indices, which ascend.
func (s *Share) lookUp(indices []int) []int {
	w := s.world
	defer w.Recorder.Work().End()
	c, wanted := s.newCopy(w.ArcIn(w.Own, exchange.DirectoryTag), new(schedule.Route), len(indices)), schedule.DemandOf(indices)
	defer c.recycle()
	c.request(&wanted, 0)
	c.Wait()
	return slices.Clone(element.As[int](c.Values.Items)[:len(indices)])
}

// local returns the offset of what Position has returned, if this rank holds that.
func (s *Share) local(position int) (offset int, held bool) {
	if listing := s.Listed(); listing != nil {
		return listing.Offset(position)
	}
	return position - s.Base, s.Holds(position)
}

// resolveLog gives the logged updates their true positions.
func (s *Share) resolveLog() {
	if s.Listed() != nil {
		s.store.Relocate(s.Resolve)
	}
}

// IsRegular reports whether every rank can work out who holds the elements of s, and who runs the threads of x.
func (s *Share) IsRegular(x *Exec) bool { return s.Listed() == nil && x.domain.space.Listed() == nil }

// IsAligned reports whether the threads of x can have a view of their own elements of s.
func (s *Share) IsAligned(x *Exec) bool { return s.IsRegular(x) || s.aligned(x) }
