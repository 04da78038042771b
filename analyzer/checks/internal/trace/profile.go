package trace

import (
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// followProfile adds to the marks of a library call's result, and notes a profile that goes to a file which all ranks create.
func (m *machine) followProfile(n *sketch.Node, f callee, args []value, given marks) marks {
	own := given.ranked || given.ambient || slices.ContainsFunc(args, func(arg value) bool {
		t := m.whole(arg, 2) // such as the elements of a slice
		return t.ranked || t.ambient || t.cause != nil
	})
	switch {
	case f.Is(knowledge.Creates):
		if given.ambient = own; !own && !m.moved && m.everyRankIsHere() {
			given.file = m.site(n)
		}
	case f.Is(knowledge.Profiles):
		if given.file != nil && m.everyRankIsHere() {
			site := m.site(n)
			m.profiles = append(m.profiles, Fault{Kind: SharedProfile, What: f.name, Site: site, At: site.seenFrom(given.file), Context: given.file})
			m.launched = m.launched || m.context.process != nil
		}
	case f.Is(knowledge.Moves):
		m.moved = true
	default:
		given.ambient = own || !f.IsAny(knowledge.Deterministic|knowledge.Wraps)
	}
	return given
}

// everyRankIsHere is false under any condition that may tell the ranks apart.
func (m *machine) everyRankIsHere() bool {
	return !m.alone() && m.context.block == nil && !m.guardRanks().and(m.remaining).tested() &&
		!slices.ContainsFunc(m.conditions(0), func(g guard) bool { return g.cause != nil || g.cond.ranked || g.cond.ambient })
}

// concludeProfiles is for a program's main, since only there is it known where a file's name comes from.
func (m *machine) concludeProfiles() {
	for _, f := range m.profiles {
		if m.launched {
			m.note(f, f.At)
		}
	}
}
