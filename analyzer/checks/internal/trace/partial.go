package trace

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Some data is only partly there on a rank: Go memory that threads have filled,
// and standard input, which rank 0 alone gets. To hold or read such data is no
// fault, since the program may yet combine or broadcast it. So a mark follows the
// data, and a fault is noted where a marked value is used as if it were whole.

// marks are the part of a taint that also passes through the standard library.
type marks struct {
	partial  *partial
	ranked   bool  // the rank, an owner or another rank's message went into it
	threaded bool  // a thread's index or element went into it
	ambient  bool  // something went into it that each process may have its own of
	file     *Site // it writes to the file that all ranks create there
}

// A Holder says where partial data is.
type Holder int

// The holders.
const (
	Threads     Holder = iota // each rank has what its own threads wrote
	FirstThread               // rank 0 has what thread 0 wrote
	Input                     // rank 0 has standard input
)

// A partial is one origin of partial data.
type partial struct {
	holder Holder
	site   *Site // the write, or the mention of standard input
	start  int   // of the job's context
	fill
	misread *partial // if not nil, this is that data as another thread has read it
}

func (m *machine) newPartial(holder Holder, n *sketch.Node) *partial {
	m.marked = true
	return &partial{holder: holder, site: m.site(n), start: m.context.start}
}

func (p *partial) origin() *partial {
	if p != nil && p.misread != nil {
		return p.misread
	}
	return p
}

// identity tells partial data apart. What threads write is known by the statement,
// which a loop may run again after the ranks have combined what it wrote.
func (p *partial) identity() any {
	if p.holder == Input {
		return p
	}
	return p.site.Node
}

// and keeps the data that has fewer right uses.
func (a marks) and(b marks) marks {
	if a.partial == nil || b.partial != nil && b.partial.holder < a.partial.holder {
		a.partial = b.partial
	}
	a.ranked, a.threaded = a.ranked || b.ranked, a.threaded || b.threaded
	a.ambient, a.file = a.ambient || b.ambient, cmp.Or(a.file, b.file)
	return a
}

// mark gives v and its parts another origin, or none.
func (m *machine) mark(v value, p *partial) value {
	if p != nil && v.symbol == nil {
		v = m.blur(v, maxValueDepth)
	}
	v.partial, v.agreed = p, v.agreed && p == nil
	for _, key := range v.keys() {
		v = v.withPart(key, m.mark(v.parts.byKey[key], p))
	}
	return v
}

// relieve takes the marks from those parts of v that are unmarked and fit in by,
// the value of the same variable on another path.
func (m *machine) relieve(v, by value, fit func(value) bool) value {
	if m.fuel--; v == by {
		return v
	}
	if by.partial == nil && fit(by) {
		if v.partial = nil; by.parts == nil {
			return m.mark(v, nil)
		}
	}
	for _, key := range slices.Concat(by.keys(), v.keys()) {
		old := m.part(v, key)
		if part := m.relieve(old, m.part(by, key), fit); part != old {
			v = v.withPart(key, part)
		}
	}
	return v
}

// holdsInput reports whether v or a part of it came from standard input.
func holdsInput(v value) bool {
	return v.partial != nil && v.partial.holder == Input ||
		slices.ContainsFunc(v.keys(), func(key string) bool { return holdsInput(v.parts.byKey[key]) })
}

// broadcastSomewhere stands for storing a broadcast's result through a pointer that was lost at
// some time. Whatever rank 0 alone had in memory that it may point to, all may now have.
func (m *machine) broadcastSomewhere(lost int) {
	m.fuel -= len(m.exposed) / 8
	for _, c := range m.exposed {
		if c.born > lost || c.gone {
			continue
		}
		m.set(c, withoutRankZero(c.value))
		c.usage.each(func(filled *partial) {
			if filled.holder == FirstThread {
				m.combined[filled.identity()] = true
			}
		})
	}
}

// withoutRankZero returns v as it is once rank 0 has sent what it alone had.
func withoutRankZero(v value) value {
	if v.partial != nil && v.partial.holder != Threads {
		v.partial, v.cause, v.agreed = nil, nil, true
	}
	for _, key := range v.keys() {
		v = v.withPart(key, withoutRankZero(v.parts.byKey[key]))
	}
	return v
}

// visit calls f on v and all that can be reached from it.
func (m *machine) visit(v value, depth int, f func(marks)) {
	if f(v.marks); depth == 0 || !m.marked {
		return
	}
	m.fuel--
	for _, key := range v.keys() {
		m.visit(v.parts.byKey[key], depth-1, f)
	}
	if v.target() == nil && v.usage().empty() {
		return
	}
	p := m.pointee(v)
	f(marks{ranked: p.ranked})
	p.cell.usage.lookup(p.path, func(u *usage) { u.each(func(filled *partial) { f(marks{partial: m.judge(filled, p, false)}) }) })
	m.visit(m.observe(p, m.read(p)), depth-1, func(inner marks) {
		if p.own { // what lies further on is this thread's too
			inner.partial = m.judge(inner.partial, p, false)
		}
		f(inner)
	})
}

// marksIn returns the marks of the values, and of all that can be reached from them.
func (m *machine) marksIn(values ...value) (all marks) {
	for _, v := range values {
		m.visit(v, maxValueDepth, func(found marks) {
			if found.partial != nil && found.partial.start != m.context.start {
				found.partial = nil // of another job, or from before ranks that share it
			}
			all = all.and(found)
		})
	}
	return all
}

// combine notes that the values go to code that may put the ranks' parts together.
func (m *machine) combine(values []value) {
	for _, v := range values {
		m.visit(v, maxValueDepth, func(found marks) {
			if found.partial != nil {
				m.combined[found.partial.identity()] = true
			}
		})
	}
}

// decidedBy returns the partial data that decides whether the current code runs, or nil.
func (m *machine) decidedBy() *partial {
	var conditions marks
	for _, g := range m.conditions(m.context.born) {
		conditions = conditions.and(g.cond.marks)
	}
	if p := conditions.partial; p != nil && p.start == m.context.start {
		return p
	}
	return nil
}

// usePar looks at a call of par, which takes what it is given to be the same
// whatever the number of ranks.
func (m *machine) usePar(n *sketch.Node, f callee, args []value) {
	c := m.context
	if !m.marked || m.alone() || c.oneThread || c.block != nil && m.picked(c.born) || m.guardRanks().tested() {
		return // a thread that stands for its rank is how ranks put in their parts
	}
	given := m.marksIn(args...)
	if p := given.partial; p != nil && p.holder == Threads {
		// To put in a rank's best does no harm, however many of its threads do.
		extreme := f.Role == knowledge.Update && f.Is(knowledge.Extreme) || args[0].symbol != nil && args[0].symbol.extreme
		if given.ranked || c.block != nil && extreme && !p.memory.Elements {
			return
		}
	}
	if given.partial == nil && (c.block != nil || f.Role == knowledge.Block || f.isAccess()) {
		given.partial = m.decidedBy()
	}
	if p := given.partial; p != nil && (!f.Is(knowledge.Broadcasts) || p.holder == Threads) {
		m.notePartial(n, f.name, p)
	}
}

// An output is a way for values to leave the job.
type output int

const (
	written output = iota // to standard output or a file
	printed               // by rank 0 alone
	remark                // such as a line of a log, which is about its own rank if every rank makes it
)

// useOutput looks at code that prints or saves some values.
func (m *machine) useOutput(n *sketch.Node, f callee, args []value, kind output) {
	if m.context.block != nil && len(args) > 0 {
		m.usePar(n, f, args)
		return
	}
	if !m.marked || m.alone() {
		return
	}
	ranks, given := m.guardRanks(), m.marksIn(args...)
	if ranks.divided || ranks.absent&rankZeroLanes != 0 || given.ranked {
		return // the program knows which rank has what
	}
	decided := m.decidedBy()
	switch {
	case kind == printed || ranks.absent != 0:
		given = given.and(marks{partial: decided})
	case kind == remark || decided != nil: // each rank picks out its own
		return
	}
	if p := given.partial; p != nil && p.holder == Threads {
		m.notePartial(n, f.name, p)
	}
}

func (m *machine) notePartial(n *sketch.Node, name string, p *partial) {
	p = p.origin()
	site := m.site(n)
	f := Fault{Kind: PartialRead, What: name, Site: site, At: site.seenFrom(p.site), Context: p.site, Memory: p.memory, partial: p}
	if p.holder == Input {
		f.Kind = UnsharedInput
	}
	evidence := []*Site{p.site}
	if c := m.context; c.block != nil {
		f.At, f.Also, f.reader, evidence = site.seenFrom(c.body), c.block, c, append(evidence, c.ownCode(site))
	}
	// Another package is not at fault if this one carries the data from one of its calls to another.
	if p.site.Home() != site.Home() {
		evidence = append(evidence, f.At)
	}
	m.note(f, evidence...)
}

// excused reports whether what came after a use of partial data has shown it to be right.
func (m *machine) excused(f Fault) bool {
	p := f.partial
	if p == nil {
		return false
	}
	// Threads that take turns to read and write are keeping a cache or a pool.
	return m.combined[p.identity()] || p.pooled && f.reader != nil && f.reader.filled[p.usage]
}

// withoutEchoes drops the faults that say less well what an UnsharedInput says.
func withoutEchoes(all []Fault) []Fault {
	input := map[*sketch.Node]bool{}
	for _, f := range all {
		input[f.Site.Node] = input[f.Site.Node] || f.Kind == UnsharedInput
	}
	return slices.DeleteFunc(all, func(f Fault) bool {
		return (f.Kind == VaryingArgument || f.Kind == VaryingIndex) && input[f.Site.Node]
	})
}
