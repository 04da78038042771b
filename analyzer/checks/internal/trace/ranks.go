package trace

import "github.com/commopt/commopt/analyzer/internal/knowledge"

// A rankSet has a bit for each lane.
type rankSet uint32

var rankZeroLanes = lanesWhere(func(k int) bool { return rankLanes[k] == 0 && sizeLanes[k] > 1 })

func lanesWhere(holds func(lane int) bool) (set rankSet) {
	for k := range rankLanes {
		if holds(k) {
			set |= 1 << k
		}
	}
	return set
}

// lanesOfJob returns those of the job that comes nearest to a size without exceeding it.
// A size that is not known may be 2.
func lanesOfJob(size value) rankSet {
	nearest := 2
	for _, n := range jobSizes {
		if size.constant() && int64(n) <= size.n {
			nearest = n
		}
	}
	return lanesWhere(func(k int) bool { return sizeLanes[k] == int64(nearest) })
}

// A presence says which ranks run some code.
type presence struct {
	absent  rankSet // these evidently do not
	divided bool    // a test of the rank that is not understood may keep others away
}

func (p presence) tested() bool { return p != presence{} }

func (p presence) and(q presence) presence {
	return presence{p.absent | q.absent, p.divided || q.divided}
}

func (p presence) or(q presence) presence {
	return presence{p.absent & q.absent, p.tested() && q.tested() && (p.divided || q.divided)}
}

// excludes returns the ranks on which a bool evidently does not have an outcome.
func (v value) excludes(outcome bool) rankSet {
	switch {
	case v.exact && v.differsByRank():
		return lanesWhere(func(k int) bool { return (v.lanes[k] != 0) != outcome })
	case v.symbol != nil:
		return v.symbol.excludes[truth(outcome)]
	}
	return 0
}

// presence returns the ranks that take one side of a fork.
func (f *fork) presence(outcome bool) presence {
	if here, there := f.cond.excludes(outcome), f.cond.excludes(!outcome); here|there != 0 {
		return presence{absent: here}
	}
	return presence{divided: f.cond.ranked && !f.cond.exact || f.cause != nil && f.cause.Source == knowledge.Rank && f.cond.partial == nil}
}

// guardRanks returns the ranks that the conditions around the current code let through.
func (m *machine) guardRanks() (all presence) {
	for _, g := range m.conditions(m.context.start) {
		all = all.and(g.presence(g.outcome))
	}
	return all
}
