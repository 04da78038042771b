package trace

import (
	"go/ast"
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A Kind is a way to break the rules.
type Kind int

// The kinds of fault, each with what its Context is.
const (
	SharedWrite       Kind = iota // the block; Also is where a thread waits, if it is a workspace
	RowWrite                      // the call of Row
	StaleRow                      // the call of Row or Make, or the block that lends; Also is what ended its life
	Divergent                     // the condition
	VaryingArgument               // none
	VaryingIndex                  // the block
	VaryingSync                   // the condition
	NestedBlock                   // the outer block
	CollectiveInBlock             // the block
	CommInBlock                   // the block
	LentAccess                    // the block, over lines or tiles
	PrintfInBlock                 // the block
	OutsideBlock                  // a call that shows the code to be outside blocks
	FloatAddition                 // the call of NewReducer or NewTable
	PartialRead                   // the threads' write; Also is the block that reads, if one does
	UnsharedInput                 // the mention of standard input; Also likewise
	RanksWrite                    // the call of Run
	RankRace                      // the call of Run; one rank writes and another reads
	SharedProfile                 // the call that creates the file
)

// A Fault is one breach of the rules.
type Fault struct {
	Kind    Kind
	What    string // the call's name, such as "Take", or the text of what is written
	Site    *Site  // where it happens, perhaps deep in helpers
	At      *Site  // where to report it: Site or one of its callers, in this package
	Context *Site
	Also    *Site
	Cause   *Cause  // why something differs between ranks
	Others  []*Site // for Divergent, all the calls under the condition
	Memory  Memory  // what is written

	partial *partial
	reader  *context // the block that Also starts
}

// Faults are those of one package.
type Faults []Fault

// Of returns the faults of some kinds.
func (all Faults) Of(kinds ...Kind) []Fault {
	return slices.DeleteFunc(slices.Clone(all), func(f Fault) bool { return !slices.Contains(kinds, f.Kind) })
}

// A Cause says how a value came to differ between ranks.
type Cause struct {
	Source knowledge.Source
	Site   *Site
	born   int
}

// A Site is a node, and the calls through which it was reached.
type Site struct {
	Node   *sketch.Node
	File   string
	Caller *Site

	within *sketch.Func // the declaration that holds Node
}

// Syntax returns nil if the site is in another package.
func (s *Site) Syntax() ast.Node { return s.Node.Syntax() }

func (s *Site) foreign() bool { return s.Syntax() == nil }

// Home returns the nearest of s and its callers that is in this package, or nil.
func (s *Site) Home() *Site {
	for s != nil && s.foreign() {
		s = s.Caller
	}
	return s
}

// chain lists the calls from the root down to s.
func (s *Site) chain() (sites []*Site) {
	for ; s != nil; s = s.Caller {
		sites = append(sites, s)
	}
	slices.Reverse(sites)
	return sites
}

// seenFrom returns the step on the way to s that is written in the same
// declaration as the context, or as one of the context's callers. A helper that
// is called from the wrong place is not at fault; the call is.
func (s *Site) seenFrom(context *Site) *Site {
	above := context.chain()
	for at := s; at != nil; at = at.Caller {
		if !at.foreign() && slices.ContainsFunc(above, func(c *Site) bool { return c.within == at.within }) {
			return at
		}
	}
	return s.Home()
}

func (m *machine) site(n *sketch.Node) *Site {
	return &Site{Node: n, File: m.frame.code.File, Caller: m.frame.site, within: m.frame.within}
}

// note records a fault, unless all its evidence lies in another package, whose
// own findings have it.
func (m *machine) note(f Fault, evidence ...*Site) {
	if f.At == nil {
		f.At = f.Site.Home()
	}
	own := func(s *Site) bool { return s != nil && !s.foreign() }
	if f.At != nil && (own(f.Site) || slices.ContainsFunc(evidence, own)) {
		m.faults = append(m.faults, f)
	}
}

// distinct keeps one fault per kind and place. Of two places for one fault, it
// keeps the one nearer to where it happens.
func distinct(all []Fault) (kept Faults) {
	type key struct {
		kind     Kind
		at, site *sketch.Node
	}
	noted, taken := map[key]bool{}, map[key]bool{}
	for _, f := range all {
		noted[key{f.Kind, f.At.Node, f.Site.Node}] = true
	}
	for _, f := range all {
		nearer := false
		for s := f.Site; s != nil && s.Node != f.At.Node; s = s.Caller {
			nearer = nearer || noted[key{f.Kind, s.Node, f.Site.Node}]
		}
		if k := (key{kind: f.Kind, at: f.At.Node}); !nearer && !taken[k] {
			taken[k], kept = true, append(kept, f)
		}
	}
	return kept
}
