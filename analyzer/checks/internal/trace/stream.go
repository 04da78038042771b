package trace

import (
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// inputNames are the paths of standard input.
var inputNames = []int64{sketch.Hash("/dev/stdin"), sketch.Hash("/dev/fd/0"), sketch.Hash("/proc/self/fd/0")}

// standardInput returns a new mention of standard input.
func (m *machine) standardInput(n *sketch.Node) value {
	return m.mark(m.opaque(), m.newPartial(Input, n))
}

// mayPassMessages is false for the standard library, and for Gonum's arithmetic. The
// path is empty for a method of an interface.
func (m *machine) mayPassMessages(path string) bool {
	host, _, _ := strings.Cut(path, "/")
	return path == "" || m.program.Sketched(path) || strings.Contains(host, ".") && host != "gonum.org"
}

// libraryCall stands for a function whose code is not in view, and follows marks through it.
// Unless the table says more, a result has the marks of all the arguments.
func (m *machine) libraryCall(n *sketch.Node, f callee, args []value) value {
	if m.mayPassMessages(f.path) && (f.path != "" || !f.IsAny(knowledge.Decodes|knowledge.ReadOnly)) {
		m.combine(args)
		m.wait()
		result := m.libraryEffects(n, f, args)
		result.ranked, result.ambient = m.marksIn(args...).ranked, true
		return result
	}
	if f.Is(knowledge.ReadsInput) {
		result := m.libraryEffects(n, f, args)
		result.marks = m.standardInput(n).marks
		m.deposit(args, result.marks)
		return result
	}
	given := m.marksIn(args...)
	if last := len(args) - 1; given.partial != nil && f.Is(knowledge.Walks) && args[last].fn != nil {
		m.walk(n, f.path, args[0], args[last], given.partial)
		args = args[:last]
	}
	var into []value // the arguments whose memory gets the marks
	switch {
	case f.Is(knowledge.Prints):
		m.useOutput(n, f, args, written)
	case f.Is(knowledge.Logs) || f.Is(knowledge.Emits) && len(n.Kids) > 1 && n.Kids[1].Name == "os Stderr":
		m.useOutput(n, f, args, remark)
	case len(args) == 0:
	case args[0].constant() && (f.Is(knowledge.Opens) && slices.Contains(inputNames, args[0].n) || f.Is(knowledge.Adopts) && args[0].zero()):
		given = m.standardInput(n).marks
	case f.Is(knowledge.Atomic):
		given = m.atomic(n, f, args)
	case f.Is(knowledge.Collects) || f.Is(knowledge.Emits) && args[0].at != nil:
		into = args[:1]
		m.collect(n, f.name, args[0], m.marksIn(args[1:]...), !f.Is(knowledge.Keyed))
	case f.Is(knowledge.Emits):
		m.useOutput(n, f, args, written)
	case f.Is(knowledge.Decodes):
		if into = args[1:]; len(into) > 0 && into[len(into)-1].at != nil { // its old contents do not count
			given = m.marksIn(args[0])
		}
		for _, arg := range into {
			if arg.at != nil && m.context.block == nil {
				arg.at.cell.usage.clear(arg.at.path)
			}
		}
	case f.Is(knowledge.Reorders):
		into = args[:1]
	case f.Is(knowledge.Clones) && given.partial != nil && args[0].partial == nil: // its length is not partial
		m.useRow(args[0].at, n)
		return m.allocate(m.with(constant(0), []string{anyElement}, m.load(m.elements(args[0]), n)), m.length(args[0]))
	}
	given = m.followProfile(n, f, args, given)
	result := m.libraryEffects(n, f, args)
	m.deposit(into, given)
	result.marks = given
	switch {
	case f.Is(knowledge.Buffers):
		result.at = &place{cell: m.newCell(m.opaque())}
	case f.Is(knowledge.Wraps) && len(args) > 0:
		result.at = args[0].at // it writes to memory if what it wraps does
	}
	return result
}

// walk calls visitor as the body of a loop over a container that holds partial data.
func (m *machine) walk(n *sketch.Node, path string, container, visitor value, data *partial) {
	count := data
	if path == "slices" {
		count = container.partial
	} else if path == "maps" && container.partial == nil {
		count = m.growth(container)
	}
	if count != nil && count.holder != Input {
		data = nil // some are missing, but those that are there are right
	}
	m.loop(n, func() value { return m.mark(m.opaque(), count) }, func() {
		m.invoke(n, visitor, []value{m.mark(m.opaque(), data), m.mark(m.opaque(), data)})
	})
}

// deposit marks the memory to which the values refer, which a call has just overwritten.
func (m *machine) deposit(values []value, given marks) {
	for _, v := range values {
		if given.partial != nil && v.fn == nil && !v.constant() && (v.at != nil || v.partial == nil) {
			p := m.pointee(v)
			m.write(p, m.mark(m.opaque(), given.partial))
		}
	}
}

// collect stands for adding something to a container that has no elements in view, such as
// a channel. Unless it gathers, it stores at a key.
func (m *machine) collect(n *sketch.Node, what string, container value, given marks, gathers bool) {
	if m.context.block == nil {
		return
	}
	p, locked := m.pointee(container), m.locked
	if !gathers && !p.own {
		p.own, p.slot = true, vague
	}
	m.locked = true
	m.noteFill(p, n, what, given, gathers)
	m.locked = locked
}

// atomic stands for a call of sync/atomic, and returns the marks of its result.
func (m *machine) atomic(n *sketch.Node, f callee, args []value) marks {
	p, given := m.pointee(args[0]), m.marksIn(args[1:]...)
	old, locked := m.observe(p, m.opaque()).marks, m.locked
	switch {
	case f.Is(knowledge.Loads):
	case m.context.block != nil:
		m.locked = true
		m.noteFill(p, n, "an atomic "+f.lastName(), given, f.Is(knowledge.Adds))
		m.locked = locked
	case f.Is(knowledge.Stores):
		p.cell.usage.clear(p.path)
	}
	return old
}
