package trace

import (
	"go/token"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// parCall stands for a function or method of par. A receiver is the first argument.
func (m *machine) parCall(n *sketch.Node, f callee, args []value) value {
	if len(args) == 0 {
		return m.opaque()
	}
	placed := f.isAccess() || f.isCollective() || f.isForThreads() || f.Role == knowledge.Block
	if placed {
		m.checkPlace(m.site(n), f, args)
	}
	if placed && f.Role != knowledge.Fail && f.Role != knowledge.Borrow || f.Role == knowledge.Domain {
		m.usePar(n, f, args)
	}
	if f.isAccess() || f.Role == knowledge.Element {
		m.checkLent(n, f, args[0])
	}
	if m.context.block == nil && f.Is(knowledge.Waits) {
		m.wait()
	}
	switch last := args[len(args)-1]; f.Role {
	case knowledge.Launch:
		m.launch(n, f.name, args)
	case knowledge.Block:
		m.block(n, f, args[0], last)
	case knowledge.Sync:
		m.yieldWorkspace(n)
		m.endPhase(m.site(n))
	case knowledge.Read:
		m.yieldWorkspace(n)
		if f.Is(knowledge.Indirect) {
			return m.newRow(n)
		}
		return m.received().asKey()
	case knowledge.Borrow:
		return m.newLoan(n, args[0], last)
	case knowledge.Fail:
		m.dead = m.dead || m.context.block != nil
	case knowledge.Domain:
		return m.domain(n, f, args)
	case knowledge.Create:
		if f.takesOperation() {
			m.reducer(n, f, last)
		}
		v := value{symbol: m.newSymbol(m.tick()), made: true}
		v.symbol.layout, v.symbol.extreme = args[0].layout(), f.Is(knowledge.Extreme)
		return v
	}
	switch {
	case f.Is(knowledge.Derived):
		return m.derived(f, args)
	case f.Role == knowledge.Query:
		return m.rankOrSize(n, f)
	case f.Differs != "":
		return m.source(f.Differs, n)
	case f.Is(knowledge.Broadcasts):
		v := m.received()
		v.sent, m.broadcast = true, m.tick()
		return v
	case f.Is(knowledge.Prints):
		m.printf(n)
		m.useOutput(n, f, args, printed)
	}
	return m.received()
}

// derived returns a result that par makes from the arguments.
func (m *machine) derived(f callee, args []value) value {
	v := m.mix(args)
	switch f.name {
	case "IntN":
		return v.asKey()
	case "Owner":
		v.ranked = true
	case "Domain":
		v.symbol.layout = args[0].layout()
	}
	return v
}

func (m *machine) rankOrSize(n *sketch.Node, f callee) value {
	v := m.unknown(taint{aware: true})
	if v.number = (number{lanes: &sizeLanes, exact: true}); f.Differs == knowledge.Rank {
		v.lanes, v.cause, v.ranked = &rankLanes, m.newCause(knowledge.Rank, n), true
	}
	return v
}

// domain notes the layout, and whether a rank has one thread at most.
func (m *machine) domain(n *sketch.Node, f callee, args []value) value {
	if f.Is(knowledge.Reads) { // its layout is in a slice
		d := m.unknown(m.blend(m.mix(args).taint, m.whole(args[len(args)-1], 2)))
		d.marks = marks{}
		return d
	}
	d, single, where := m.mix(args), true, first
	if f.Is(knowledge.Narrows) {
		for k := 1; k+1 < len(args); k += 2 {
			width := m.binary(token.SUB, sketch.Integer, args[k+1], args[k])
			single = single && width.lanes == nil && width.n <= 1 && width.n >= 0
			if !args[k].zero() {
				where = 0
			}
		}
		if args[0].picks != 0 {
			single, where = true, args[0].picks
		}
		d.symbol.layout = args[0].layout()
	} else {
		for _, length := range args[1:] {
			single = single && (length == constant(1) || length.lanes == &sizeLanes)
			if length.lanes == &sizeLanes {
				where = everyRank
			}
		}
		if d.symbol.layout = (&layout{maker: f.name}); f.name == "Block" && len(args) > 1 && args[1].constant() {
			d.symbol.layout.length = args[1].n
		} else if f.name == "Slabs" || f.name == "Pencils" {
			d.symbol.layout = nil // it may deal its cut axes as a Block or a Block2 does
		}
	}
	if d.marks = (marks{}); single || n.Is(sketch.Narrow) && f.Is(knowledge.Narrows) {
		d.picks = oneIfTrue | where
	}
	return d
}

// checkPlace holds a call to its role.
func (m *machine) checkPlace(site *Site, f callee, args []value) {
	name, block := f.name, m.context.block
	switch {
	case block != nil && f.Role == knowledge.Block:
		m.noteInBlock(NestedBlock, name, site)
	case block != nil && f.isCollective():
		m.noteInBlock(CollectiveInBlock, name, site)
	case block != nil && f.isAccess():
		m.checkIndex(site, f, args)
	case block != nil && f.Role == knowledge.Sync:
		m.together(f, site)
	case block != nil:
	case f.isForThreads():
		m.ifOutside(func(sign *Site) {
			m.note(Fault{Kind: OutsideBlock, What: name, Site: site, At: site.seenFrom(sign), Context: sign}, sign)
		})
	default:
		if !f.isAccess() {
			m.passOutside(site)
		}
		m.together(f, site)
		m.checkArguments(site, f, args)
	}
}

func (m *machine) checkArguments(site *Site, f callee, args []value) {
	if m.alone() {
		return
	}
	if f.Role == knowledge.Block || f.takesOperation() || f.Is(knowledge.Broadcasts) {
		args = args[:len(args)-1] // a function, or rank 0's value
	}
	for _, g := range m.conditions(m.context.born) {
		if g.cause != nil && g.cause.Source != knowledge.MapOrder {
			return // each side may pass what the other does, and if not, the condition is reported
		}
	}
	for k, arg := range args {
		depth := 1
		if f.name == "SetRow" && k == len(args)-1 {
			depth++ // the elements of the slice
		}
		if cause := m.varying(m.whole(arg, depth)); cause != nil {
			m.ifOutside(func(*Site) {
				m.note(Fault{Kind: VaryingArgument, What: f.name, Site: site, At: site.seenFrom(cause.Site), Cause: cause}, cause.Site)
			})
			return
		}
	}
}

// checkIndex looks at the array and the indices of a thread's access.
func (m *machine) checkIndex(site *Site, f callee, args []value) {
	if f.Role == knowledge.Update || f.Is(knowledge.Keyed) {
		args = args[:len(args)-1] // the value; or a key, which only its own rank evaluates
	}
	for _, arg := range args {
		if cause := m.varying(arg.taint); cause != nil && cause.born < m.context.born && !m.alone() {
			at := site.seenFrom(m.context.body)
			m.note(Fault{Kind: VaryingIndex, What: f.name, Site: site, At: at, Context: m.context.block, Cause: cause}, cause.Site, m.context.ownCode(site))
			return
		}
	}
}

func (m *machine) printf(n *sketch.Node) {
	if m.context.block == nil || m.context.oneRank {
		return
	}
	for _, g := range m.conditions(m.context.born) {
		if g.cond.picks.one(g.outcome) && g.cond.picks&first != 0 || g.cause != nil && g.cause.Source == knowledge.Rank {
			return // thread 0 is on rank 0, and who tests the rank knows
		}
	}
	m.noteInBlock(PrintfInBlock, "Printf", m.site(n))
}

const bothOperands = 3

// reducer runs a custom reducer's op, or a table's merge, to see whether it adds floats.
func (m *machine) reducer(n *sketch.Node, f callee, op value) {
	site, result := m.site(n), value{}
	m.elsewhere(func() {
		m.context.floats = n.Is(sketch.Float)
		if op.fn != nil && op.fn.name == knowledge.Comm+" Sum" && m.context.floats {
			result.rounded = site
		} else {
			result = m.invoke(n, op, []value{m.unknown(taint{operands: 1}), m.unknown(taint{operands: 2})})
		}
	})
	if sum := m.whole(result, maxValueDepth).rounded; sum != nil {
		m.note(Fault{Kind: FloatAddition, What: f.name, Site: sum, At: site.Home(), Context: site}, site)
	}
}
