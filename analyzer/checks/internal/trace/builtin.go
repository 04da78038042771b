package trace

import "github.com/commopt/commopt/analyzer/checks/internal/sketch"

func (m *machine) builtin(n *sketch.Node, args []value) value {
	if m.dead {
		return value{}
	}
	switch n.Name {
	case "len", "cap":
		length := m.length(args[0])
		length.marks = length.and(marks{partial: m.growth(args[0])})
		return length
	case "min", "max", "real", "imag", "complex":
		return m.mix(args)
	case "panic":
		m.dead = true
	case "send":
		if given := m.marksIn(args[1:]...); given.threaded { // and not a mere token
			m.collect(n, "a channel", args[0], given, true)
		}
		m.locked = true
	case "close":
		m.locked = true
	case "print", "println":
		m.useOutput(n, callee{name: n.Name}, args, remark)
	case "append":
		return m.append(n, args)
	case "copy":
		if len(args) == 2 {
			m.store(m.elements(args[0]), m.load(m.elements(args[1]), n), n, n.Name)
		}
	case "clear":
		m.store(m.elements(args[0]), m.unknown(taint{}), n, n.Name)
	case "delete":
		p := m.elements(args[0])
		m.subscripted(p, args[len(args)-1])
		p.inMap, p.binned = true, false
		m.noteWrite(p, n, n.Name, marks{})
	default: // package unsafe, after which anything may be written
		return m.unknownCall(n, args)
	}
	return m.opaque()
}

func (m *machine) elements(v value) *place {
	p := m.pointee(v).child(anyElement)
	p.indexed, p.entry = true, true
	return p
}

func (m *machine) append(n *sketch.Node, args []value) value {
	old, contents := args[0], constant(0)
	if len(args) == 1 {
		return old
	}
	if p := m.elements(old); old.hasRoom && p.cell.row != nil {
		m.noteWrite(p, n, n.Name, marks{})
	} else if !old.zero() {
		contents = m.load(p, n)
	}
	length := m.length(old)
	for _, added := range args[1:] {
		if n.Is(sketch.Spread) {
			length = m.mix([]value{length, m.length(added)})
			added = m.load(m.elements(added), n)
		}
		contents = m.joinValues(contents, added, taint{}, maxValueDepth)
	}
	v := m.allocate(m.with(constant(0), []string{anyElement}, contents), m.mix([]value{length}))
	if v.typ = old.typ; old.symbol != nil {
		v.symbol.family = old.symbol.family
	}
	return v
}
