package trace

import (
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

var (
	// The argument into which all the ranks that make a call receive.
	receiveBuffers = map[string]int{
		"Recv": 1, "Irecv": 1, "Bcast": 1, "Sendrecv": 4,
		"Allreduce": 2, "Allgather": 2, "Allgatherv": 2, "Alltoall": 2, "Alltoallv": 3, "Scatter": 2, "Scatterv": 3, "Scan": 2, "Exscan": 2,
	}
	// These give every rank the same.
	unanimous = []string{"Bcast", "Allreduce", "Allgather", "Allgatherv"}
)

// commCall stands for a function or method of comm.
func (m *machine) commCall(n *sketch.Node, member string, args []value) value {
	name := strings.TrimPrefix(member, "Comm.")
	switch name {
	case "Rank", "Size":
		return m.rankOrSize(n, name)
	case "Sum", "Product", "Min", "Max":
		return m.mix(args)
	case "Main", "Run":
		m.launch(n, name, args)
		return m.received()
	case "Unexpected":
	default:
		if m.context.block != nil && !strings.HasPrefix(name, "With") {
			m.noteInBlock(CommInBlock, "comm."+member, m.site(n))
		}
	}
	for _, arg := range args {
		if arg.symbol != nil && arg.fn == nil {
			m.pointee(arg) // so that a buffer that was never read is seen to be agreed on
		}
	}
	m.combine(args)
	if k, ok := receiveBuffers[name]; ok && k < len(args) && !args[k].zero() && m.context.block == nil {
		m.noteRankWrite(m.elements(args[k]), n, "comm."+name)
	}
	// A message that only some ranks wait for may be a token, by which they take turns.
	m.locked = m.locked || (name == "Recv" || name == "RecvNew") && m.guardRanks().tested()
	m.wait()
	m.unknownCall(n, args)
	result := m.received()
	if result.ranked = !slices.Contains(unanimous, name); result.ranked {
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
