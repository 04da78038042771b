package trace

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// A cell is a variable, or what new, make or a literal allocated.
type cell struct {
	value   value
	born    int
	row     *row  // if it holds the elements that Row returned
	loan    *cell // how it stands, if it is scratch space
	usage   *usage
	escaped bool // its frame's end is not its own
	exposed bool // a pointer or a slice has referred to it
	guessed bool // it stands for what an unknown pointer points to
	gone    bool
	written bool // on any path
}

// A place is a cell, or a part of one.
type place struct {
	cell    *cell
	path    []string
	own     bool // each thread may be at a different one
	binned  bool // but only by an index that several are likely to have
	indexed bool // by something other than a literal
	shifted bool // its elements are not numbered from 0
	ranked  bool // each rank may be at a different one
	inMap   bool // it is an entry of a map
	entry   bool // of a list, by a subscript that is not computed from the thread's index
	slot    slot
	partial *partial // of the pointer that led here
	chosen  *partial // of a subscript
}

func (p *place) child(key string) *place {
	q := *p
	if q.shifted && isElement(key) {
		key = anyElement
	}
	q.path, q.shifted = append(slices.Clip(p.path), key), false
	return &q
}

func (p *place) same(q *place) bool {
	return p != nil && q != nil && p.cell == q.cell && slices.Equal(p.path, q.path)
}

// untouched reports whether p is an allocation that holds on all paths what it was made with.
func (p *place) untouched() bool {
	return p != nil && !p.cell.written && !p.cell.escaped && p.cell.row == nil
}

// A change is one write. A chain of them is a state of memory, so that to save a
// state costs nothing, and to join two costs only what they differ in.
type change struct {
	cell          *cell
	before, after value
	parent        *change
	depth         int
}

func (c *change) level() int {
	if c == nil {
		return 0
	}
	return c.depth
}

func (m *machine) newCell(v value) *cell { return &cell{value: v, born: m.tick()} }

func (m *machine) expose(c *cell) {
	if !c.exposed {
		c.exposed, m.exposed = true, append(m.exposed, c)
	}
}

func (m *machine) set(c *cell, v value) {
	if v != c.value && !m.dead {
		m.applied = &change{c, c.value, v, m.applied, m.applied.level() + 1}
		m.memory, c.value, c.written = m.applied, v, true
	}
}

// diverge returns the last state that two have in common, and each one's changes since, newest first.
func (m *machine) diverge(a, b *change) (base *change, inA, inB []*change) {
	for a != b {
		if a.level() >= b.level() {
			inA, a = append(inA, a), a.parent
		} else {
			inB, b = append(inB, b), b.parent
		}
	}
	m.fuel -= (len(inA) + len(inB)) / 8
	return a, inA, inB
}

// restore makes the cells hold a state.
func (m *machine) restore(state *change) {
	_, undo, redo := m.diverge(m.applied, state)
	for _, c := range undo {
		c.cell.value = c.before
	}
	for _, c := range slices.Backward(redo) {
		c.cell.value = c.after
	}
	m.applied, m.memory = state, state
}

// changedSince lists the cells that were written after a state, once each.
func (m *machine) changedSince(state *change) (cells []*cell) {
	_, changes, _ := m.diverge(m.applied, state)
	seen := map[*cell]bool{}
	for _, c := range changes {
		if !seen[c.cell] {
			seen[c.cell], cells = true, append(cells, c.cell)
		}
	}
	return cells
}

// target returns where v points, if it has been seen to.
func (v value) target() *place {
	if v.at == nil && v.symbol != nil && v.symbol.pointee != nil {
		return &place{cell: v.symbol.pointee}
	}
	return v.at
}

// pointee returns where v points. What an unknown pointer points to is as old as the pointer.
func (m *machine) pointee(v value) *place {
	if v.target() == nil {
		if v.symbol == nil {
			v = m.opaque()
		}
		contents := m.newSymbol(v.symbol.born).value(taint{spread: v.spread, agreed: v.agreed, sent: v.sent})
		v.symbol.pointee = &cell{value: contents, born: v.symbol.born, usage: v.symbol.usage, guessed: true}
		if from := v.symbol.from; from != nil && v.symbol.usage == nil {
			v.symbol.pointee.usage = from.usage().at(pointed)
		}
	}
	p := *v.target()
	if v.spread != common {
		p.own, p.slot = true, p.slot|cmp.Or(v.slot, vague)
	}
	p.ranked, p.partial = p.ranked || m.byRank(v.taint), v.partial
	return &p
}

func (m *machine) read(p *place) value {
	if p.cell.row != nil {
		return m.received().asKey()
	}
	v := p.cell.value
	for _, key := range p.path {
		v = m.part(v, key)
	}
	return v
}

// load reads a place on behalf of the program.
func (m *machine) load(p *place, n *sketch.Node) value {
	m.useRow(p, n)
	m.readWorkspace(p)
	v := m.read(p)
	if m.shared(p.cell) && slices.ContainsFunc(p.path, isElement) {
		v = m.agree(v, maxValueDepth) // the contents of captured slices may differ
	}
	if p.own {
		if v.constant() {
			v = m.blur(v, maxValueDepth)
		}
		v.spread = mixed
	}
	m.noteRankRead(p)
	return m.observe(p, v)
}

// loadVariable is load for a whole variable, which is seldom more than its value.
func (m *machine) loadVariable(c *cell, n *sketch.Node) value {
	if c.usage == nil && m.context.workspace == nil && c.value.partial == nil && (m.context.process == nil || c.born >= m.context.start) {
		return c.value
	}
	return m.load(&place{cell: c}, n)
}

// agree returns v without any cause to differ between ranks.
func (m *machine) agree(v value, depth int) value {
	if v.cause != nil || depth == 0 {
		v = m.blur(v, depth)
		v.cause = nil
	}
	for _, key := range v.keys() {
		if part := m.agree(v.parts.byKey[key], depth-1); part != v.parts.byKey[key] {
			v = m.with(v, []string{key}, part)
		}
	}
	return v
}

// store writes a place on behalf of the program. The node is an assignment or a call.
func (m *machine) store(p *place, v value, n *sketch.Node, what string) {
	m.noteWrite(p, n, what, v.marks)
	if c := m.context; c.block == nil {
		if c.process != nil && p.cell.born < c.start && !p.ranked && !m.locked {
			m.useOutput(n, callee{name: what}, []value{v}, remark) // it is handed out of Run
		}
		p.cell.usage.clear(p.path)
		if m.marked && p.cell.guessed && p.partial == nil && m.read(p).partial == nil && m.whole(v, 1).sent {
			m.broadcastSomewhere(p.cell.born)
		}
	}
	if v.partial == nil && p.chosen != nil {
		v = m.mark(v, p.chosen)
	}
	m.write(p, v)
}

func (m *machine) write(p *place, v value) {
	if p.cell.row == nil {
		m.set(p.cell, m.with(p.cell.value, p.path, v))
	}
}

// overwrite forgets all that can be reached from v, since unseen code may have written it.
func (m *machine) overwrite(v value, depth int) {
	if m.fuel--; depth == 0 {
		return
	}
	for _, key := range v.keys() {
		m.overwrite(v.parts.byKey[key], depth-1)
	}
	if p := v.target(); p != nil {
		m.overwrite(m.read(p), depth-1)
		m.overwriteWorkspace(p)
		fresh := m.newSymbol(p.cell.born).value(taint{agreed: true, spread: m.opaque().spread})
		fresh.typ = m.read(p).typ
		m.write(p, fresh)
	}
}
