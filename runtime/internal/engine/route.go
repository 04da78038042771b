package engine

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A route says which elements move between which ranks, whatever the array.
type route struct {
	size      int // of the table
	shipments []shipment
	parts     []part // in ascending order of owner

	// own is this rank's part of the table, if it has one.
	own   element.Selection
	ownAt int

	// Traffic with a peer that is in only one of these needs credit.
	talksTo, hearsFrom map[int]bool

	// Of a push.
	key      routeKey
	pattern  span.Pattern
	finder   span.Finder
	interior layout.Box // threads that read nothing remote

	relayed bool // somewhere in the job, a rank may pass messages on
	dropped bool
}

func (r *route) notePeers() {
	r.talksTo, r.hearsFrom = make(map[int]bool), make(map[int]bool)
	for _, out := range r.shipments {
		r.talksTo[out.to] = true
	}
	for _, p := range r.parts {
		r.hearsFrom[p.from] = true
		for _, child := range p.forward {
			r.talksTo[child] = true
		}
	}
}

func (r *route) release() {
	r.own.Release()
	for k := range r.shipments {
		r.shipments[k].Release()
	}
}

// account counts the one-way traffic of a part that has been received and passed on.
func (w *World) account(r *route, p part, bytes int) {
	if !r.talksTo[p.from] {
		w.consume(p.from, bytes)
	}
	for _, child := range p.forward {
		if !r.hearsFrom[child] {
			w.spend(child, bytes)
		}
	}
}

// A shipment is elements that this rank sends unasked.
type shipment struct {
	to int
	element.Selection
}

// A part is one owner's stretch of a table.
type part struct {
	owner   int
	from    int // the owner, or a rank that passes its message on
	lo, hi  int
	forward []int
}

// A routeKey digests all that a route depends on.
type routeKey = digest.Digest

// broadcastFanOut is how many ranks get a message from one, when many need the same.
const broadcastFanOut = 4

// closedRoute works out, with no messages, how the threads of d get what they read.
func closedRoute(key routeKey, p *span.Pattern, d Domain, array *layout.Layout) *route {
	r := &route{key: key, pattern: p.Clone(), interior: p.Interior(d.space.Layout, d.box, array)}
	var found []span.Segment
	for _, readers := range readerGroups(p, d) {
		r.relayed = r.relayed || len(readers) > broadcastFanOut
		needs := p.Needs(d.space.Layout, d.box, readers[0])
		if children := newTree(array.Rank, readers).children(0); len(children) > 0 {
			if segments := needs.From(array, array.Rank); len(segments) > 0 {
				for _, child := range children {
					r.shipments = append(r.shipments, shipment{child, element.SelectSegments(segments)})
				}
			}
		}
		if _, ok := slices.BinarySearch(readers, array.Rank); !ok {
			continue
		}
		for owner := range array.Ranks() {
			if owner == array.Rank {
				continue
			}
			lo := r.size
			for _, s := range needs.From(array, owner) {
				found = append(found, span.Segment{Flat: s.Flat, Offset: r.size, N: s.N})
				r.size += s.N
			}
			if r.size > lo {
				t := newTree(owner, readers)
				place := t.placeOf(array.Rank)
				r.parts = append(r.parts, part{owner, t.rankAt((place - 1) / broadcastFanOut), lo, r.size, t.children(place)})
			}
		}
	}
	r.finder = span.NewFinder(found)
	r.notePeers()
	return r
}

// readerGroups returns the ranks that have threads, in groups that need the
// same elements since they differ only on axes that the pattern ignores.
func readerGroups(p *span.Pattern, d Domain) (groups [][]int) {
	used, index := p.Axes(), make(map[layout.Index]int)
ranks:
	for rank := range d.space.Ranks() {
		at := d.space.Coord(rank)
		for k, axis := range d.space.Axes {
			if axis.Below(at[k], d.box.Lo[k]) == axis.Below(at[k], d.box.Hi[k]) {
				continue ranks
			}
			if !used[k] {
				at[k] = 0
			}
		}
		group, ok := index[at]
		if !ok {
			group, index[at], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[group] = append(groups[group], rank)
	}
	return groups
}

// A tree has an owner at place 0, and then the other readers from the owner
// on, so that different owners load different ranks.
type tree struct {
	owner   int
	readers []int // ascending
	next    int   // the index of the first reader after the owner
	size    int
}

func newTree(owner int, readers []int) tree {
	next, reads := slices.BinarySearch(readers, owner)
	if reads {
		return tree{owner, readers, next + 1, len(readers)}
	}
	return tree{owner, readers, next, len(readers) + 1}
}

func (t tree) rankAt(place int) int {
	if place == 0 {
		return t.owner
	}
	return t.readers[(t.next+place-1)%len(t.readers)]
}

func (t tree) placeOf(reader int) int {
	k, _ := slices.BinarySearch(t.readers, reader)
	return (k-t.next+len(t.readers))%len(t.readers) + 1
}

func (t tree) children(place int) (ranks []int) {
	for child := place*broadcastFanOut + 1; child < min((place+1)*broadcastFanOut+1, t.size); child++ {
		ranks = append(ranks, t.rankAt(child))
	}
	return ranks
}
