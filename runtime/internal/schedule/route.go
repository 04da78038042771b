package schedule

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/span"
)

// A Route says which elements move between which ranks, whatever the array.
type Route struct {
	Size  int // of the table
	Sends []Send
	Parts []Part // in ascending order of owner

	// Own is this rank's part of the table, if it has one.
	Own   element.Selection
	OwnAt int

	// Traffic with a peer that is in only one of these needs credit.
	TalksTo, HearsFrom map[int]bool

	// Of a push.
	Key      digest.Digest
	pattern  span.Pattern
	finder   span.Finder
	interior layout.Box // threads that read nothing remote

	Relayed bool // somewhere in the job, a rank may pass messages on
	Dropped bool
}

// NotePeers fills in TalksTo and HearsFrom, once the sends and the parts are complete.
func (r *Route) NotePeers() {
	r.TalksTo, r.HearsFrom = make(map[int]bool), make(map[int]bool)
	for _, out := range r.Sends {
		r.TalksTo[out.To] = true
	}
	for _, p := range r.Parts {
		r.HearsFrom[p.From] = true
		for _, child := range p.Forward {
			r.TalksTo[child] = true
		}
	}
}

// Release returns the memory of the selections to the pool.
func (r *Route) Release() {
	r.Own.Release()
	for k := range r.Sends {
		r.Sends[k].Release()
	}
}

// A Send is elements that this rank sends without being asked.
type Send struct {
	To int
	element.Selection
}

// A Part is one owner's stretch of a table.
type Part struct {
	Owner   int
	From    int // the owner, or a rank that passes its message on
	Lo, Hi  int
	Forward []int
}

// ClosedRoute works out, with no messages, how the threads in a box get what they read.
func ClosedRoute(key digest.Digest, p *span.Pattern, threads *layout.Layout, box layout.Box, array *layout.Layout) *Route {
	r := &Route{Key: key, pattern: p.Clone(), interior: p.Interior(threads, box, array)}
	var found []span.Segment
	for _, readers := range readerGroups(p, threads, box) {
		r.Relayed = r.Relayed || len(readers) > broadcastFanOut
		needs := p.Needs(threads, box, readers[0])
		if children := newTree(array.Rank, readers).children(0); len(children) > 0 {
			if segments := needs.From(array, array.Rank); len(segments) > 0 {
				for _, child := range children {
					r.Sends = append(r.Sends, Send{To: child, Selection: element.SelectSegments(segments)})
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
			lo := r.Size
			for _, s := range needs.From(array, owner) {
				found = append(found, span.Segment{Flat: s.Flat, Offset: r.Size, N: s.N})
				r.Size += s.N
			}
			if r.Size > lo {
				t := newTree(owner, readers)
				place := t.placeOf(array.Rank)
				r.Parts = append(r.Parts, Part{owner, t.rankAt((place - 1) / broadcastFanOut), lo, r.Size, t.children(place)})
			}
		}
	}
	r.finder = span.NewFinder(found)
	r.NotePeers()
	return r
}

// readerGroups returns the ranks that have threads, in groups that need the
// same elements since they differ only on axes that the pattern ignores.
func readerGroups(p *span.Pattern, threads *layout.Layout, box layout.Box) (groups [][]int) {
	used, index := p.Axes(), make(map[layout.Index]int)
ranks:
	for rank := range threads.Ranks() {
		at := threads.Coord(rank)
		for k, axis := range threads.Axes {
			if axis.Below(at[k], box.Lo[k]) == axis.Below(at[k], box.Hi[k]) {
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
