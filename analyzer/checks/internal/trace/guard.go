package trace

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A fork is one evaluation of a condition, and what happens on its two sides.
type fork struct {
	site  *Site
	cond  value
	cause *Cause // why ranks may take different sides
	born  int
	armed int // when its first side ended
	loop  bool
	sides [2]side // for false and for true

	settled bool // its function was run to the end
}

// A side lists the calls that all ranks have to make alike.
type side struct {
	calls  []call
	unseen bool // it may make others, or it ends the job
}

// A call of par, as a side remembers it.
type call struct {
	name    string
	access  bool
	site    *Site
	context *context
	outside *Site // what showed it to be outside blocks when it was made
}

// A guard is the side of a fork that the code being run is on.
type guard struct {
	*fork
	outcome bool
	outer   *guard
}

func (g guard) side() *side { return &g.sides[truth(g.outcome)] }

// A skip is a guard that lasts to the end of a scope, because the other side jumped there.
type skip struct {
	*fork
	outcome bool
	until   *scope
}

const maxSkips = 32

func (m *machine) newFork(site *Site, cond value, loop bool) *fork {
	f := &fork{site: site, cond: cond, cause: m.varying(cond.taint), born: m.tick(), loop: loop}
	if f.cause != nil {
		m.forks = append(m.forks, f)
	}
	return f
}

// conditions lists the guards and skips that began after a time.
func (m *machine) conditions(since int) (all []guard) {
	for g := m.guards; g != nil && g.born > since; g = g.outer {
		all = append(all, *g)
	}
	for _, s := range m.skips {
		if s.born > since {
			all = append(all, guard{fork: s.fork, outcome: s.outcome})
		}
	}
	return all
}

// alone reports whether the code runs only in a job of one rank.
func (m *machine) alone() bool {
	return m.context.oneRank || slices.ContainsFunc(m.conditions(0), func(g guard) bool { return g.cond.onlyAlone(g.outcome) })
}

// picked reports whether the conditions since a time may leave one thread, or one key of a map.
func (m *machine) picked(since int) bool {
	return slices.ContainsFunc(m.conditions(since), func(g guard) bool { return g.cond.picks.one(g.outcome) })
}

// together notes a call that all ranks have to make alike. In a block, that is
// Sync, and only conditions on captured values count.
func (m *machine) together(f callee, site *Site) {
	if m.alone() {
		return
	}
	for _, g := range m.conditions(m.context.born) {
		if g.cause == nil || m.context.block != nil && g.cause.born > m.context.born || g.cause.Source == knowledge.MapOrder && m.picked(g.born) {
			continue
		}
		g.side().calls = append(g.side().calls, call{f.name, f.isAccess(), site, m.context, m.outside})
	}
}

// unseen notes that code which is not followed may make collective calls here.
func (m *machine) unseen() {
	for _, g := range m.conditions(0) {
		g.side().unseen = true
	}
}

// lose gives up on the current path.
func (m *machine) lose() {
	m.unseen()
	m.dead = true
}

// conclude reports the forks whose sides make different calls, and what had to
// wait for a sign that it is outside blocks.
func (m *machine) conclude() {
	for _, f := range m.forks {
		if m.fuel >= 0 || f.settled {
			m.compareSides(f, &f.sides[1], &f.sides[0])
			m.compareSides(f, &f.sides[0], &f.sides[1])
		}
	}
	m.concludeContext()
}

func (m *machine) compareSides(f *fork, this, other *side) {
	if other.unseen {
		return
	}
	matched := map[string]bool{}
	for _, c := range other.calls {
		matched[c.name] = true
	}
	var (
		fault  Fault
		sign   *Site
		access bool // the fault is at one
	)
	for _, c := range this.calls {
		outside := cmp.Or(c.outside, c.context.outside)
		if matched[c.name] || c.access && outside == nil {
			continue
		}
		if fault.Site == nil {
			fault = Fault{Kind: Divergent, What: c.name, Site: c.site, At: c.site.seenFrom(f.site), Context: f.site, Cause: f.cause}
			if sign, access = outside, c.access; c.context.block != nil {
				fault.Kind = VaryingSync
			}
		}
		fault.Others = append(fault.Others, c.site)
	}
	if fault.Site == nil {
		return
	}
	// By itself, the package of an access may have been unable to tell that it is outside blocks.
	if access && sign.Home() != fault.Site.Home() {
		m.note(fault, fault.At)
	} else {
		m.note(fault, f.site, f.cause.Site)
	}
}
