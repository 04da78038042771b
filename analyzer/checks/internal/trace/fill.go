package trace

import (
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// Memory describes what threads have filled.
type Memory struct {
	Name     string // as the write has it
	Elements bool   // the threads write different elements
	Gathered bool   // they add or append to what is there
	Bins     bool   // they do so at an element that they pick by their data
}

// A fill says how threads have written some Go memory.
type fill struct {
	memory Memory
	usage  *usage
	slot   slot
	block  *context
	pooled bool // they took turns, under a lock or as those of lines and tiles do
	grows  bool // it is an entry of a map, so a rank lacks the others' entries
}

// noteFill records a write that a thread may rightly make to its rank's memory.
func (m *machine) noteFill(p *place, n *sketch.Node, what string, v marks, gathers bool) {
	c := m.context
	if !m.shared(p.cell) || p.cell.born < c.start || m.dead || m.alone() {
		return // ranks in one process fill what is older than their job between them
	}
	holder, byThread := Threads, v.threaded || gathers
	if c.first {
		holder = FirstThread
	}
	for _, g := range m.conditions(c.born) {
		byThread = byThread || g.cond.threaded
		if g.cond.picks.one(g.outcome) && g.cond.picks&first != 0 {
			holder = FirstThread
		}
	}
	// Each rank may be making a table for itself, the same as the others'.
	if !p.own && (c.perRank || !byThread && !c.oneThread || m.guardRanks().tested()) {
		return
	}
	u, filled := p.usage(), m.newPartial(holder, n)
	filled.fill = fill{Memory{what, p.own, gathers, gathers && p.binned}, u, p.slot, c, m.locked || c.workspace != nil, p.inMap}
	if before := u.filled; before != nil && c.filled[u] {
		filled.holder = min(holder, before.holder)
		if before.slot != p.slot {
			filled.slot = vague
		}
	}
	u.filled, c.filled[u] = filled, true
}

// observe gives v, which the program has read at p, the marks of that place.
func (m *machine) observe(p *place, v value) value {
	if p.own {
		v.slot, v.threaded = p.slot, true
	}
	v.ranked = v.ranked || p.ranked && !v.constant()
	if s := v.symbol; s != nil && s.from == nil && len(p.path) > 0 {
		s.from, s.derivation.entry = p, p.own && p.entry && m.shared(p.cell)
	}
	if !m.marked {
		return v
	}
	if v.partial != nil && m.shared(p.cell) {
		v = m.mark(v, m.judge(v.partial, p, false))
	} else if v.partial == nil && p.partial != nil && !v.agreed {
		v = m.mark(v, m.judge(p.partial.origin(), p, true))
	}
	p.cell.usage.lookup(p.path, func(u *usage) { v = m.markFilled(v, u, p) })
	if v.partial == nil && p.chosen != nil {
		v = m.mark(v, p.chosen)
	}
	return v
}

// markFilled marks the parts of v that threads have filled.
func (m *machine) markFilled(v value, u *usage, p *place) value {
	if filled := m.judge(u.filled, p, false); filled != nil {
		return m.mark(v, filled)
	}
	for _, key := range u.keys() {
		if key != pointed && !u.parts[key].empty() {
			v = v.withPart(key, m.markFilled(m.part(v, key), u.parts[key], p))
		} else if key == pointed && v.symbol != nil && v.symbol.usage == nil {
			v.symbol.usage = u.parts[key]
		}
	}
	return v
}

// judge returns the mark that a read of partial data at p gets, which is nil if the
// reader is on the rank that has it. With inside, the data is what points to p.
func (m *machine) judge(data *partial, p *place, inside bool) *partial {
	c := m.context
	switch {
	case data == nil || data.start != c.start:
		return nil
	case data.holder == Input || data.misread != nil:
		return data
	case c.block == nil:
		if data.slot&ownAxes != 0 && !p.indexed && slices.Contains(p.path, elementKey(constant(0))) && !slices.ContainsFunc(p.path, isLaterElement) {
			return nil // thread 0 is on rank 0
		}
		return data
	case p.ranked || m.guardRanks().tested() || !m.readsOthers(data, p, inside):
		return nil
	}
	misread := *data
	misread.misread = data
	return &misread
}

// readsOthers reports whether the thread that reads p evidently wants what others wrote.
func (m *machine) readsOthers(data *partial, p *place, inside bool) bool {
	c, axes := m.context, data.slot&ownAxes
	switch {
	case !p.own: // unless a test picks out the thread's own element, as one did for the write
		return !p.indexed || !m.picked(c.born) && (data.memory.Elements || !m.divided())
	case p.slot&vague != 0 && axes != 0:
		return false
	case axes != 0:
		return axes&^p.slot != 0 && data.block.starter == c.starter || data.block.layout.differs(c.layout)
	}
	return data.pooled && data.memory.Gathered && !inside && data.slot&vague == 0 // bins
}

// growth returns the mark of a map to which threads have added entries, or nil.
func (m *machine) growth(v value) *partial {
	if !m.marked {
		return nil
	}
	if u := v.usage(); u != nil && u.parts[anyElement] != nil {
		if filled := u.parts[anyElement].filled; filled != nil && filled.grows {
			return m.judge(filled, m.pointee(v), false)
		}
	}
	return nil
}

func isLaterElement(key string) bool { return isElement(key) && key != elementKey(constant(0)) }
