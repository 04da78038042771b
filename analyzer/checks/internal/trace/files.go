package trace

import (
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// fileCall stands for a function of parfile or checkpoint. Those that are collective
// start with a world and a path.
func (m *machine) fileCall(n *sketch.Node, f callee, args []value) value {
	m.wait()
	switch {
	case f.Is(knowledge.Refers):
		return m.opaque()
	case f.Role != knowledge.Collective || len(args) < 2:
		return m.unknownCall(n, args) // such as a value's item, through which the variable may later change
	}
	m.checkPlace(m.site(n), f, args[:2])
	return m.received()
}
