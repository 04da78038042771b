package schedule

import (
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/element"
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
	Key     digest.Digest
	Pattern span.Pattern
	patches []patchwork // by part
	dense   *Dense      // once it has been asked for

	Relayed bool // somewhere in the job, a rank may pass messages on
	Dropped bool
}

// NotePeers fills in TalksTo and HearsFrom, once the sends and the parts are complete.
func (r *Route) NotePeers() {
	if r.Sends == nil && r.Parts == nil {
		return
	}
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
