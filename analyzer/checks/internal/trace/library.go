package trace

import (
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

func (m *machine) newCause(source knowledge.Source, n *sketch.Node) *Cause {
	return &Cause{source, m.site(n), m.tick()}
}

func (m *machine) source(source knowledge.Source, n *sketch.Node) value {
	v := m.opaque()
	v.cause, v.ranked = m.newCause(source, n), source == knowledge.Rank || source == knowledge.Process
	return v
}

// result moves v's cause to its contents, if it is a slice or a pointer.
func (m *machine) result(f callee, v value) value {
	if f.Is(knowledge.Indirect) {
		return m.allocate(v, m.opaque())
	}
	return v
}

// evidentlyDiffers is true if ranks will hardly ever get the same results.
// What goroutines leave in memory may well be the same.
func (m *machine) evidentlyDiffers(f callee) bool {
	return f.Differs != "" && f.Differs != knowledge.Goroutines && !f.Is(knowledge.Fills) && (!f.Is(knowledge.Seedable) || !m.seeded)
}

// libraryEffects does what a function whose code is not in view does to values and memory.
func (m *machine) libraryEffects(n *sketch.Node, f callee, args []value) value {
	switch {
	case m.evidentlyDiffers(f):
		if f.Is(knowledge.Seedable) {
			m.unknownCall(n, args) // Shuffle calls back
		}
		return m.result(f, m.source(f.Differs, n))
	case f.Is(knowledge.Seeds):
		m.seeded = true
	case f.Is(knowledge.Advances) && len(args) > 0:
		m.noteWrite(m.pointee(args[0]), n, f.member, marks{threaded: true})
		m.unknownCall(n, args[1:])
		v := m.opaque()
		v.cause = m.mix(args).cause
		return m.result(f, v)
	case f.Is(knowledge.Derived):
		return m.pureCall(args)
	case f.Is(knowledge.Unordered):
		v := m.opaque()
		v.made = true
		return v
	case f.IsAny(knowledge.Exits | knowledge.FailsTest):
		m.dead = true
	case f.Is(knowledge.Reorders) && len(args) > 0:
		m.noteWrite(m.elements(args[0]), n, f.name, marks{})
	case f.Is(knowledge.NoEffects), f.Is(knowledge.Formats) && !f.Is(knowledge.Emits):
		for _, arg := range args {
			m.useRow(arg.at, n)
		}
		m.unknownCall(n, slices.DeleteFunc(slices.Clone(args), func(v value) bool { return v.fn == nil }))
		return m.opaque()
	case f.Is(knowledge.Locks):
		m.locked = true
	}
	return m.unknownCall(n, args)
}

func (m *machine) pureCall(args []value) value {
	var t taint
	for _, arg := range args {
		t = m.blend(t, m.whole(arg, 2))
	}
	return m.unknown(t)
}
