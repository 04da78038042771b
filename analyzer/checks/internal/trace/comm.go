package trace

import (
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// commCall stands for a function or method of comm.
func (m *machine) commCall(n *sketch.Node, f callee, args []value) value {
	switch {
	case f.Is(knowledge.Local):
		return m.rankOrSize(n, f)
	case f.Is(knowledge.Derived):
		return m.mix(args)
	case f.Role == knowledge.Launch:
		m.launch(n, f.member, args)
		return m.received()
	case m.context.block != nil && f.Role != knowledge.Query && f.Role != knowledge.Option:
		m.noteInBlock(CommInBlock, f.name, m.site(n))
	}
	for _, arg := range args {
		if arg.symbol != nil && arg.fn == nil {
			m.pointee(arg) // so that a buffer that was never read is seen to be agreed on
		}
	}
	m.combine(args)
	if k := f.Recv; k != 0 && !f.Is(knowledge.ToRoot) && k < len(args) && !args[k].zero() && m.context.block == nil {
		m.noteRankWrite(m.elements(args[k]), n, f.name)
	}
	// A message that only some ranks wait for may be a token, by which they take turns.
	m.locked = m.locked || f.Role == knowledge.Transfer && f.To == 0 && m.guardRanks().tested()
	m.wait()
	m.unknownCall(n, args)
	result := m.received()
	if result.ranked = f.Role != knowledge.Collective || f.Differs != ""; result.ranked {
		for _, arg := range args {
			if p := arg.target(); p != nil {
				contents := m.read(p)
				contents.ranked = true
				m.write(p, contents)
			}
		}
	}
	return result
}
