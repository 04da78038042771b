package schedule

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// ClosedRoute works out, with no messages, how the threads in a box get what they read.
func ClosedRoute(key digest.Digest, p *span.Pattern, threads *layout.Layout, box layout.Box, array *layout.Layout) *Route {
	r := &Route{Key: key, Pattern: p.Clone()}
	if array.Ranks() == 1 {
		return r
	}
	g := groups{threads, box, p.Axes()}
	r.Relayed = g.exceed(broadcastFanOut)
	for _, place := range p.Readers(threads, box, array) {
		readers := g.around(place)
		if children := newTree(array.Rank, readers).children(0); len(children) > 0 {
			r.addSends(children, p.Needs(threads, box, readers[0], array).From(array, array.Rank), array)
		}
	}
	if !threads.Local(box).Empty() {
		needs, readers := p.Needs(threads, box, threads.Rank, array), g.around(threads.Place())
		for _, owner := range needs.Owners(array) {
			if owner != array.Rank && p.IsReader(threads, box, array, owner) {
				r.addPart(newTree(owner, readers), array.Rank, needs.From(array, owner))
			}
		}
	}
	r.NotePeers()
	return r
}

func (r *Route) addSends(ranks []int, needed []span.Lattice, array *layout.Layout) {
	var selection element.Selection
	for _, l := range needed {
		offsets, extent, apart := layout.Linear{}, layout.Once, 1
		for axis, s := range slices.Backward(l[:]) {
			offsets.First += s.First * apart
			offsets.Step[axis], extent[axis], apart = s.Step*apart, s.N, apart*array.Count[axis]
		}
		selection.Add(offsets, extent)
	}
	for _, to := range ranks {
		if selection.N > 0 {
			r.Sends = append(r.Sends, Send{to, selection})
		}
	}
}

func (r *Route) addPart(t tree, reader int, needed []span.Lattice) {
	if needed == nil {
		return
	}
	lo, place := r.Size, t.placeOf(reader)
	r.patches = append(r.patches, r.newPatches(needed))
	r.Parts = append(r.Parts, Part{t.owner, t.rankAt((place - 1) / broadcastFanOut), lo, r.Size, t.children(place)})
}

// groups divides the ranks that have threads. Those of a group need the same elements,
// since they differ only on axes that the pattern ignores.
type groups struct {
	threads *layout.Layout
	box     layout.Box
	used    [3]bool
}

// exceed reports whether a group has more than so many ranks.
func (g groups) exceed(most int) bool {
	size := 1
	for k, axis := range g.threads.Axes {
		if g.used[k] {
			continue
		}
		n := 0
		for range axis.Holders(g.box.Lo[k], g.box.Hi[k]) {
			if n++; n > most {
				break
			}
		}
		size *= n
	}
	return size > most
}

// around returns the group of the rank at a place, in ascending order.
func (g groups) around(place layout.Index) (ranks []int) {
	var on [3][]int
	for k, axis := range g.threads.Axes {
		if on[k] = []int{place[k]}; !g.used[k] {
			on[k] = slices.Collect(axis.Holders(g.box.Lo[k], g.box.Hi[k]))
		}
	}
	for _, i := range on[0] {
		for _, j := range on[1] {
			for _, k := range on[2] {
				ranks = append(ranks, g.threads.RankAt(layout.Index{i, j, k}))
			}
		}
	}
	slices.Sort(ranks)
	return ranks
}
