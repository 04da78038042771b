package trace

import (
	"go/token"
	"slices"
)

// A path is the state of one way through the code.
type path struct {
	dead    bool
	memory  *change
	skips   []skip
	outside *Site // a call that was passed, and is never made in a block
	locked  bool  // other threads, or ranks, may have been kept out

	broadcast int      // when the last one was made
	waited    int      // when the ranks may last have waited for each other
	remaining presence // the ranks that have not left the function
}

func (m *machine) resume(p path) {
	m.restore(p.memory)
	m.path = p
}

// join continues with what holds after either path. The condition that chose
// between them has the given taint. Cells born after split exist in only one.
func (m *machine) join(a, b path, cond taint, split int) {
	if a.dead || b.dead {
		if a.dead {
			a = b
		}
		m.resume(a)
		return
	}
	base, inA, inB := m.diverge(a.memory, b.memory)
	m.resume(path{memory: base, skips: union(a.skips, b.skips), locked: a.locked || b.locked,
		broadcast: max(a.broadcast, b.broadcast), waited: max(a.waited, b.waited), remaining: a.remaining.or(b.remaining)})
	if b.outside != nil {
		m.outside = a.outside
	}
	cond.sent = a.broadcast != b.broadcast
	var cells []*cell
	last := map[*cell]*[2]*change{}
	for side, changes := range [][]*change{inA, inB} {
		for _, c := range slices.Backward(changes) {
			if c.cell.gone {
				continue
			} else if last[c.cell] == nil {
				last[c.cell], cells = new([2]*change), append(cells, c.cell)
			}
			last[c.cell][side] = c
		}
	}
	for _, c := range cells {
		m.set(c, m.joinCell(c, last[c], cond, split))
	}
}

func union(a, b []skip) []skip {
	for _, s := range b {
		if len(a) < maxSkips && !slices.Contains(a, s) {
			a = append(slices.Clip(a), s)
		}
	}
	return a
}

// joinCell takes each side's last change, which is nil if it made none.
func (m *machine) joinCell(c *cell, last *[2]*change, cond taint, split int) value {
	// Ranks in one process share what is older than their job, and a thread may test any captured value.
	if c.born < m.context.start || m.context.block != nil {
		cond.cause = nil
	}
	changed, other := last[0], last[1]
	if changed == nil {
		changed, other = other, nil
	}
	switch {
	case c.row != nil:
		return m.joinRow(changed, other)
	case other != nil && m.marked:
		// What one side has from a broadcast, the other side has sent.
		agreed := func(v value) bool { return v.agreed }
		a := m.relieve(changed.after, other.after, func(v value) bool { return v.agreed || cond.failed })
		return m.joinValues(a, m.relieve(other.after, changed.after, agreed), cond, maxValueDepth)
	case other != nil:
		return m.joinValues(changed.after, other.after, cond, maxValueDepth)
	case c.born > split:
		return changed.after
	}
	old := c.value
	if m.whole(changed.after, 1).cause == nil && cond.cause == nil {
		old = m.agree(old, maxValueDepth) // the paths that skip the overwriting may be those that need none
	}
	if m.marked && cond.partial == nil {
		// Standard input stays on the path that skips the overwriting, unless that path has no need of
		// it: it is that of rank 0, of its thread or of an error, or a loop has no elements to overwrite.
		settled := !holdsInput(old) || cond.aware || cond.sent || cond.spread != common ||
			cond.failed && last[0] == nil || cond.looped && changed.after.parts != nil
		old = m.relieve(old, changed.after, func(v value) bool { return settled || v.agreed })
	}
	return m.joinValues(changed.after, old, cond, maxValueDepth)
}

func (m *machine) joinValues(a, b value, cond taint, depth int) value {
	if m.fuel--; a == b {
		return a
	}
	t := m.blend(a.taint, b.taint)
	if t.cause == nil && evidentlyDiffer(a, b) {
		t.cause = m.varying(cond)
	}
	if t.partial == nil && (!a.agreed || !b.agreed || m.context.block != nil) {
		t.partial = cond.partial
	}
	if a.agreed || b.agreed {
		t.cause, t.agreed = nil, true
	}
	if a.spread == unique && b.spread == unique {
		t.spread = unique
	} else if cond.spread != common {
		t.spread = mixed
	}
	v := m.unknown(t)
	if a.symbol != nil && b.symbol != nil {
		v.symbol.born = max(a.symbol.born, b.symbol.born)
	}
	if a.symbol != nil {
		v.symbol.family = a.symbol.family
	}
	if a.lanes != nil && b.lanes != nil && cond.cause == nil && !t.agreed && !a.apply(token.SUB, b.number).differsByRank() {
		v.number = a.apply(token.ADD, v.number) // as a counter that starts at the rank
	}
	// A flag that is set in one thread alone still picks that thread.
	if v.picks = a.picks | b.picks; a.constant() && b.constant() && cond.spread == unique {
		v.picks = oneIfTrue | oneIfFalse
	}
	if a.parts != nil || b.parts != nil {
		v.taint = m.blend(a.taint, b.taint)
		v.parts = m.joinParts(a, b, cond, depth)
	}
	m.joinReferences(&v, a, b)
	if cond.cause != nil && depth > 0 && !t.agreed && v.at == nil && a.at.untouched() && b.at.untouched() {
		// As from a constructor that returns one literal on rank 0 and another elsewhere.
		v.at = &place{cell: m.newCell(m.joinValues(m.read(a.at), m.read(b.at), cond, depth-1))}
	}
	return v
}

// evidentlyDiffer is false for two unrelated unknowns, which may be two ways to one result.
func evidentlyDiffer(a, b value) bool {
	switch {
	case a.constant() && b.constant():
		return a.n != b.n
	case a.constant() || b.constant() || a.made && b.made:
		return true
	}
	return a.symbol != nil && b.symbol != nil && a.symbol != b.symbol && a.symbol.family == b.symbol.family
}

func (m *machine) joinParts(a, b value, cond taint, depth int) *record {
	if depth == 0 {
		return nil
	}
	byKey := map[string]value{}
	for _, key := range slices.Concat(a.keys(), b.keys()) {
		if _, done := byKey[key]; !done {
			byKey[key] = m.joinValues(m.part(a, key), m.part(b, key), cond, depth-1)
		}
	}
	return &record{byKey}
}

// joinReferences keeps what a and b refer to, if that is the same or one is nil.
func (m *machine) joinReferences(v *value, a, b value) {
	if b.zero() {
		a, b = b, a
	}
	if a.zero() && (b.at == nil || b.at.cell.row == nil && b.at.cell.loan == nil) { // a row may be dropped just where it goes stale
		a = b
	}
	if p, q := a.target(), b.target(); p.same(q) {
		v.at = &place{cell: p.cell, path: p.path, own: p.own || q.own, binned: p.binned && q.binned,
			indexed: p.indexed || q.indexed, shifted: p.shifted || q.shifted, ranked: p.ranked || q.ranked, slot: p.slot}
		if p.slot != q.slot {
			v.at.slot = vague
		}
	} else if p != nil || q != nil {
		v.symbol.born = m.tick()
		// Two buffers that change places at each step are filled alike.
		if m.marked && m.context.block == nil && !v.ranked {
			if v.symbol.usage = a.usage(); v.symbol.usage.empty() {
				v.symbol.usage = b.usage()
			}
		}
	}
	if a.layout() == b.layout() {
		v.symbol.layout = a.layout()
	}
	if a.fn == b.fn {
		v.fn = a.fn
	}
	if a.typ == b.typ {
		v.typ = a.typ
	}
}
