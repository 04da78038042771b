package trace

import (
	"cmp"
	"go/token"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// eval runs a statement, or returns the value of an expression.
func (m *machine) eval(n *sketch.Node) value {
	if !m.spend() {
		return value{}
	}
	switch n.Op {
	case sketch.None:
		return constant(0)
	case sketch.Const:
		return constant(n.N)
	case sketch.Mix:
		return m.mix(m.evalAll(n.Kids))
	case sketch.Var:
		return m.loadVariable(m.variable(n.N), n)
	case sketch.Global, sketch.Field, sketch.Deref, sketch.Index:
		return m.fetch(n)
	case sketch.Addr:
		p, _ := m.place(n.Kids[0])
		p.cell.escaped = p.cell.escaped || addressable(n.Kids[0])
		m.expose(p.cell)
		return value{at: p}
	case sketch.Named, sketch.Literal, sketch.Method:
		return value{fn: m.function(n)}
	case sketch.Slice:
		return m.slice(n)
	case sketch.Binary:
		if n.Tok == token.LAND || n.Tok == token.LOR {
			return m.logical(n)
		}
		return m.arithmetic(n, m.eval(n.Kids[0]), m.eval(n.Kids[1]))
	case sketch.Not:
		return m.not(m.eval(n.Kids[0]))
	case sketch.Convert:
		return m.convert(n)
	case sketch.Error:
		v := m.eval(n.Kids[0])
		if v.zero() && n.Kids[0].Op == sketch.Const {
			return v
		}
		err := m.opaque() // a rank that fails alone ends the job for all
		err.aware = v.aware || holdsInput(v)
		return err
	case sketch.Struct:
		return m.composite(n)
	case sketch.New:
		contents := m.eval(n.Kids[0])
		return m.allocate(contents, m.eval(n.Kids[1]))
	case sketch.Call:
		fn, args := m.operands(n)
		return m.invoke(n, fn, args)
	case sketch.Builtin:
		return m.builtin(n, m.evalAll(n.Kids))
	case sketch.Receive:
		channel := m.eval(n.Kids[0])
		m.locked = true
		return m.mark(m.received(), m.marksIn(channel).partial)
	case sketch.Seq:
		var last value
		for _, kid := range n.Kids {
			last = m.eval(kid)
		}
		return last
	}
	m.statement(n)
	return value{}
}

func (m *machine) evalAll(nodes []*sketch.Node) []value {
	values := make([]value, len(nodes))
	for k, n := range nodes {
		values[k] = m.eval(n)
	}
	return values
}

// mix returns some function of the values.
func (m *machine) mix(values []value) value {
	var t taint
	for _, v := range values {
		t = m.blend(t, v.taint)
	}
	return m.unknown(t)
}

// received returns a value that another rank or goroutine sent.
func (m *machine) received() value {
	v := m.opaque()
	v.agreed = true
	return v
}

func (m *machine) arithmetic(n *sketch.Node, x, y value) value {
	z := m.binary(n.Tok, n.Flags, x, y)
	floats := n.Is(sketch.Float) || n.Is(sketch.Generic) && m.context.floats
	if floats && n.Tok == token.ADD && x.operands != 0 && y.operands != 0 && z.operands == bothOperands && z.rounded == nil {
		z.rounded = m.site(n)
	}
	return z
}

func (m *machine) convert(n *sketch.Node) value {
	v := m.eval(n.Kids[0])
	if n.Is(sketch.Float) {
		v = m.mix([]value{v})
		v.rounded = nil
	}
	v.typ = n.Name
	return v
}

func (m *machine) composite(n *sketch.Node) value {
	v := constant(0)
	for _, part := range n.Kids {
		key, element := part.Name, m.eval(part.Kids[0])
		if key == "" {
			key = elementKey(m.eval(part.Kids[1]))
		}
		v = m.with(v, strings.Split(key, "."), element)
	}
	return v
}

// allocate returns a pointer, or a slice whose number is its length.
func (m *machine) allocate(contents, length value) value {
	v := value{at: &place{cell: m.newCell(contents)}}
	m.expose(v.at.cell)
	if !length.constant() {
		v.symbol, v.number, v.cause = m.newSymbol(m.tick()), length.number, length.cause
		v.exact, v.marks = false, length.marks
	}
	return v
}

func (m *machine) slice(n *sketch.Node) value {
	kids := m.evalAll(n.Kids)
	whole, low, high := kids[0], kids[1], kids[2]
	if n.Kids[2].Op == sketch.None {
		high = m.length(whole)
	}
	v, p := m.binary(token.SUB, sketch.Integer, high, low), m.pointee(whole)
	if v.symbol == nil {
		v = m.unknown(taint{})
	}
	if low.spread != common {
		p.own, p.slot = true, p.slot|vague
	}
	p.ranked = p.ranked || m.byRank(low.taint)
	p.shifted = p.shifted || !low.zero()
	p.indexed = p.indexed || !low.constant()
	if v.at, v.exact, v.typ, v.spread = p, false, whole.typ, common; !high.zero() {
		v.marks = v.and(whole.marks)
	}
	v.hasRoom = n.Kids[3].Op == sketch.None && (whole.hasRoom || n.Kids[2].Op != sketch.None)
	return v
}

// length returns len(v). A slice's number and cause are those of its length.
func (m *machine) length(v value) value {
	n := m.unknown(taint{marks: v.marks, cause: v.cause, agreed: v.agreed, spread: v.spread})
	if v.symbol != nil {
		n.number = v.number
	}
	if m.context.block != nil {
		n.cause = nil // captured slices may differ
	}
	if v.at != nil && (v.at.own || m.context.block != nil && !m.shared(v.at.cell)) {
		n.spread = mixed
	}
	return n
}

func (m *machine) fetch(n *sketch.Node) value {
	if n.Op == sketch.Field && !addressable(n) {
		return m.part(m.eval(n.Kids[0]), n.Name)
	}
	if n.Op == sketch.Global && n.Name == "os Stdin" {
		return m.standardInput(n)
	}
	p, index := m.place(n)
	v := m.load(p, n)
	if index != nil && v.cause == nil && !v.agreed && m.context.block == nil {
		v = m.blur(v, maxValueDepth)
		v.cause = index
	}
	return v
}

func addressable(n *sketch.Node) bool {
	for n.Op == sketch.Field {
		n = n.Kids[0]
	}
	return n.Op == sketch.Var || n.Op == sketch.Global || n.Op == sketch.Deref || n.Op == sketch.Index
}

// place returns what n names, and why an index on the way differs between ranks.
func (m *machine) place(n *sketch.Node) (p *place, index *Cause) {
	switch n.Op {
	case sketch.Var:
		return &place{cell: m.variable(n.N)}, nil
	case sketch.Global:
		return &place{cell: m.global(n.Name)}, nil
	case sketch.Deref:
		return m.pointee(m.eval(n.Kids[0])), nil
	case sketch.Field:
		p, index = m.place(n.Kids[0])
		return p.child(n.Name), index
	case sketch.Index:
		container, i := m.eval(n.Kids[0]), m.eval(n.Kids[1])
		elements := m.pointee(container)
		p = elements.child(elementKey(i))
		if m.subscripted(p, i); elements.shifted && i.spread != common {
			p.slot |= vague
		}
		p.indexed, p.inMap = p.indexed || n.Kids[1].Op != sketch.Const, n.Is(sketch.Map)
		return p, m.varying(i.taint)
	}
	return &place{cell: m.newCell(m.eval(n))}, nil
}

// subscripted notes that i picks the element p.
func (m *machine) subscripted(p *place, i value) {
	t := m.whole(i, 1)
	if t.spread != common {
		p.own, p.binned, p.slot = true, i.binned && (p.binned || !p.own), p.slot|cmp.Or(subscript(i), vague)
	}
	p.ranked = p.ranked || m.byRank(t)
	p.entry, p.chosen = subscript(i)&^vague == 0 && !i.constant(), cmp.Or(p.chosen, t.partial)
}

func (m *machine) global(name string) *cell {
	if m.globals[name] == nil {
		m.globals[name] = &cell{value: m.newSymbol(0).value(taint{marks: marks{ambient: true}})} // as an init function has left it
	}
	return m.globals[name]
}
