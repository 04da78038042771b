package trace

import "github.com/commopt/commopt/analyzer/checks/internal/sketch"

const checkpointPath = "github.com/commopt/commopt/runtime/checkpoint"

// checkpointCall stands for a function of package checkpoint.
func (m *machine) checkpointCall(n *sketch.Node, member string, args []value) value {
	name := "checkpoint." + member
	switch member {
	case "Array", "Array2", "Array3", "Lists":
		return m.opaque() // Restore fills what the variable holds, and never sets the variable
	}
	if roles[name] == anywhere || len(args) < 2 {
		return m.unknownCall(n, args) // a value's item, through which the variable may later change
	}
	m.checkPlace(m.site(n), name, args[:2])
	return m.received()
}
