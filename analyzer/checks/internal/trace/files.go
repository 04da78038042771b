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
	shared := 2
	if f.name == "parfile.AppendPVD" {
		shared = len(args) // with the frame's time and files
	}
	m.checkPlace(m.site(n), f, args[:shared])
	return m.received()
}
