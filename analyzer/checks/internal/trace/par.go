package trace

import (
	"go/token"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// A role is what the rules say of a call.
type role int

const (
	anywhere   role = iota
	access          // a thread's own affair in a block, and collective outside
	collective      // only outside blocks
	starts          // a block
	threads         // only in blocks
)

// roles has the calls of par by their last name.
var roles = map[string]role{
	"Get": access, "Set": access, "Add": access, "Min": access, "Max": access, "Row": access, "Append": access,
	"RowLen": access, "SetRow": access,
	"Take": collective, "Gather": collective, "Scan": collective, "Clear": collective,
	"NewArray": collective, "NewArray2": collective, "NewArray3": collective, "NewLists": collective,
	"NewSum": collective, "NewMin": collective, "NewMax": collective, "NewReducer": collective,
	"NewSums": collective, "NewArgMin": collective, "NewArgMax": collective, "NewScratch": collective,
	"Fill": collective, "Copy": collective, "GatherSlice": collective, "GatherTo": collective,
	"Broadcast": collective, "BroadcastSlice": collective, "Barrier": collective, "Clock": collective, "Signalled": collective,
	"Make": threads, "Fail": threads,
	"For": starts, "For2": starts, "For3": starts, "ForEach": starts,
	"checkpoint.Save": collective, "checkpoint.Restore": collective,
	"Sync": threads, "Put": threads,
}

var (
	domains = []string{"Block", "Cyclic", "BlockCyclic", "Block2", "Block3", "Cuts", "Slice"}
	// Outside blocks, a rank may wait in these for another.
	waits = []string{
		"Barrier", "Clock", "Signalled", "Take", "Scan", "Get", "Row", "RowLen", "Gather", "GatherSlice", "GatherTo", "Broadcast", "BroadcastSlice",
	}
)

// parCall stands for a function or method of par. A receiver is the first argument.
func (m *machine) parCall(n *sketch.Node, member string, args []value) value {
	name := member[strings.LastIndexByte(member, '.')+1:]
	if len(args) == 0 {
		return m.opaque()
	}
	if roles[name] != anywhere {
		m.checkPlace(m.site(n), name, args)
	}
	if roles[name] != anywhere && name != "Fail" && name != "Make" || slices.Contains(domains, name) {
		m.usePar(n, name, args)
	}
	if m.context.block == nil && slices.Contains(waits, name) {
		m.wait()
	}
	switch last := args[len(args)-1]; name {
	case "Main", "Run":
		m.launch(n, name, args)
	case "For", "For2", "For3":
		m.block(n, name, args[0], last, taint{spread: unique})
	case "ForEach":
		m.block(n, name, args[0], last, taint{spread: mixed, binned: true})
	case "Sync":
		m.endPhase(m.site(n))
	case "Row":
		return m.newRow(n)
	case "Make":
		return m.newLoan(n, args[0], last)
	case "Fail":
		m.dead = m.dead || m.context.block != nil
	case "Broadcast", "BroadcastSlice":
		v := m.received()
		v.sent, m.broadcast = true, m.tick()
		return v
	case "GatherTo":
		return m.source(Rank, n)
	case "Stream", "Uint64", "Float64", "NormFloat64":
		return m.mix(args)
	case "IntN":
		return m.mix(args).asKey()
	case "Rank", "Size":
		return m.rankOrSize(n, name)
	case "Printf":
		m.printf(n)
		m.useOutput(n, name, args, printed)
	case "NewReducer":
		m.reducer(n, last)
	case "Block", "Cyclic", "BlockCyclic", "Block2", "Block3", "Slice":
		return m.domain(n, name, args)
	case "Cuts":
		d := m.unknown(m.blend(m.mix(args).taint, m.whole(last, 2)))
		d.marks = marks{}
		return d
	case "Product", "At", "Owner", "Len", "Dims", "Domain":
		v := m.mix(args)
		if v.ranked = v.ranked || name == "Owner"; name == "Domain" {
			v.symbol.layout = args[0].layout()
		}
		return v
	}
	if strings.HasPrefix(name, "New") {
		v := value{symbol: m.newSymbol(m.tick()), made: true}
		v.symbol.layout, v.symbol.extreme = args[0].layout(), name == "NewMin" || name == "NewMax"
		return v
	}
	if name == "Get" || name == "RowLen" {
		return m.received().asKey()
	}
	return m.received()
}

func (m *machine) rankOrSize(n *sketch.Node, name string) value {
	v := m.unknown(taint{aware: true})
	if v.number = (number{lanes: &sizeLanes, exact: true}); name == "Rank" {
		v.lanes, v.cause, v.ranked = &rankLanes, m.newCause(Rank, n), true
	}
	return v
}

// domain notes the layout, and whether a rank has one thread at most.
func (m *machine) domain(n *sketch.Node, name string, args []value) value {
	d, single, where := m.mix(args), true, first
	if name == "Slice" {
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
		if d.symbol.layout = (&layout{maker: name}); name == "Block" && len(args) > 1 && args[1].constant() {
			d.symbol.layout.length = args[1].n
		}
	}
	if d.marks = (marks{}); single || n.Is(sketch.Narrow) && name == "Slice" {
		d.picks = oneIfTrue | where
	}
	return d
}

// checkPlace holds a call to its role.
func (m *machine) checkPlace(site *Site, name string, args []value) {
	role, block := roles[name], m.context.block
	switch {
	case block != nil && role == starts:
		m.noteInBlock(NestedBlock, name, site)
	case block != nil && role == collective:
		m.noteInBlock(CollectiveInBlock, name, site)
	case block != nil && role == access:
		m.checkIndex(site, name, args)
	case block != nil && name == "Sync":
		m.together(name, site)
	case block != nil:
	case role == threads:
		m.ifOutside(func(sign *Site) {
			m.note(Fault{Kind: OutsideBlock, What: name, Site: site, At: site.seenFrom(sign), Context: sign}, sign)
		})
	default:
		if role != access {
			m.passOutside(site)
		}
		m.together(name, site)
		m.checkArguments(site, name, args)
	}
}

func (m *machine) checkArguments(site *Site, name string, args []value) {
	if m.alone() {
		return
	}
	if roles[name] == starts || name == "NewReducer" || strings.HasPrefix(name, "Broadcast") {
		args = args[:len(args)-1] // a function, or rank 0's value
	}
	for _, g := range m.conditions(m.context.born) {
		if g.cause != nil && g.cause.Source != MapOrder {
			return // each side may pass what the other does, and if not, the condition is reported
		}
	}
	for k, arg := range args {
		depth := 1
		if name == "SetRow" && k == len(args)-1 {
			depth++ // the elements of the slice
		}
		if cause := m.varying(m.whole(arg, depth)); cause != nil {
			m.ifOutside(func(*Site) {
				m.note(Fault{Kind: VaryingArgument, What: name, Site: site, At: site.seenFrom(cause.Site), Cause: cause}, cause.Site)
			})
			return
		}
	}
}

// checkIndex looks at the array and the indices of a thread's access.
func (m *machine) checkIndex(site *Site, name string, args []value) {
	if name != "Get" && name != "Row" && name != "RowLen" {
		args = args[:len(args)-1] // the value
	}
	for _, arg := range args {
		if cause := m.varying(arg.taint); cause != nil && cause.born < m.context.born && !m.alone() {
			at := site.seenFrom(m.context.body)
			m.note(Fault{Kind: VaryingIndex, What: name, Site: site, At: at, Context: m.context.block, Cause: cause}, cause.Site, m.context.ownCode(site))
			return
		}
	}
}

func (m *machine) printf(n *sketch.Node) {
	if m.context.block == nil || m.context.oneRank {
		return
	}
	for _, g := range m.conditions(m.context.born) {
		if g.cond.picks.one(g.outcome) && g.cond.picks&first != 0 || g.cause != nil && g.cause.Source == Rank {
			return // thread 0 is on rank 0, and who tests the rank knows
		}
	}
	m.noteInBlock(PrintfInBlock, "Printf", m.site(n))
}

const bothOperands = 3

// reducer runs a custom reducer's op, to see whether it adds floats.
func (m *machine) reducer(n *sketch.Node, op value) {
	site, result := m.site(n), value{}
	m.elsewhere(func() {
		m.context.floats = n.Is(sketch.Float)
		if op.fn != nil && op.fn.name == sketch.Comm+" Sum" && m.context.floats {
			result.rounded = site
		} else {
			result = m.invoke(n, op, []value{m.unknown(taint{operands: 1}), m.unknown(taint{operands: 2})})
		}
	})
	if sum := m.whole(result, maxValueDepth).rounded; sum != nil {
		m.note(Fault{Kind: FloatAddition, Site: sum, At: site.Home(), Context: site}, site)
	}
}
