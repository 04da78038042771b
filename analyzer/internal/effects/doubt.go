package effects

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Varies errs towards "the same on all ranks", and this analysis the other way. A
// value is beyond doubt only if it comes from constants, the command line and
// collective calls, by ways that all ranks take alike. A file, the environment or a
// channel may give each rank another. Memory goes by variable, by field and by type.

// Doubtful reports whether a variable or field cannot be shown to be the same on all ranks.
func (o *Oracle) Doubtful(obj types.Object) bool {
	return o.doubts()[obj.Pos()] || o.view.File(obj.Pos()) == nil && !isField(obj)
}

// PointeeDoubtful is Doubtful for what is reached through a pointer to t.
func (o *Oracle) PointeeDoubtful(t types.Type) bool {
	return ir.Generic(t) || o.doubts()[heapOf(t)]
}

func isField(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.IsField()
}

type doubter struct {
	*Oracle
	edges    map[node][]node
	sources  []node
	early    map[ssa.Instruction]node
	stores   map[node]int
	agreed   []node // cells whose values are given to collective calls
	branches map[node][]*ssa.BasicBlock
	graphs   map[*ssa.Function]*flowGraph
}

func (o *Oracle) findDoubts() map[node]bool {
	d := &doubter{
		Oracle: o, edges: make(map[node][]node), early: make(map[ssa.Instruction]node), stores: make(map[node]int),
		branches: make(map[node][]*ssa.BasicBlock), graphs: make(map[*ssa.Function]*flowGraph),
	}
	for _, f := range o.ordered {
		findAgreements(f, d.early)
		for _, b := range f.Blocks {
			d.edge(f, b)
			for _, instruction := range b.Instrs {
				d.instruction(f, instruction)
			}
		}
		for _, c := range f.calls {
			d.call(c)
		}
	}
	// A variable that is set once, and is the length of a domain, is the same by the rules.
	settled := make(map[node]bool)
	for _, cell := range d.agreed {
		settled[cell] = d.stores[cell] == 1
	}
	doubtful := make(map[node]bool)
	for work := d.sources; len(work) > 0; {
		n := work[len(work)-1]
		if work = work[:len(work)-1]; doubtful[n] || settled[n] {
			continue
		}
		doubtful[n], work = true, append(work, d.edges[n]...)
		for _, b := range d.branches[n] {
			work = append(work, d.decidedBy(b)...)
		}
	}
	return doubtful
}

func (d *doubter) edge(from node, to ...node) { d.edges[from] = append(d.edges[from], to...) }

func (d *doubter) join(from []node, to node) {
	for _, n := range from {
		d.edge(n, to)
	}
}

// decidedBy returns what differs between ranks that part at the end of a block.
func (d *doubter) decidedBy(from *ssa.BasicBlock) (nodes []node) {
	fn := from.Parent()
	if d.graphs[fn] == nil {
		d.graphs[fn] = newFlowGraph(d.functions[fn])
	}
	apart, meetings := d.graphs[fn].decided(from)
	for _, b := range apart {
		if nodes = append(nodes, b); len(b.Succs) == 0 && !endsInPanic(b) {
			nodes = append(nodes, result{of: fn})
		}
	}
	for _, b := range slices.Concat(apart, meetings) {
		for _, instruction := range b.Instrs {
			if phi, ok := instruction.(*ssa.Phi); ok && (slices.Contains(apart, b) || choosesAmong(phi, append(apart, from))) {
				nodes = append(nodes, phi)
			}
		}
	}
	return nodes
}

// choosesAmong reports whether the value of a phi may depend on which of some blocks comes before it.
func choosesAmong(phi *ssa.Phi, ways []*ssa.BasicBlock) bool {
	var value ssa.Value
	for k, before := range phi.Block().Preds {
		if slices.Contains(ways, before) {
			if value != nil && value != phi.Edges[k] {
				return true
			}
			value = phi.Edges[k]
		}
	}
	return false
}

func endsInPanic(b *ssa.BasicBlock) bool {
	_, ok := last(b).(*ssa.Panic)
	return ok
}

func (d *doubter) instruction(f *function, instruction ssa.Instruction) {
	switch x := instruction.(type) {
	case *ssa.If:
		d.branches[x.Cond] = append(d.branches[x.Cond], x.Block())
	case *ssa.Store:
		d.store(x)
	case *ssa.MapUpdate:
		d.join([]node{x.Map, x.Key, x.Value, x.Block()}, heapOf(x.Map.Type()))
	case *ssa.Return:
		for _, v := range x.Results {
			d.edge(v, result{of: f.Function})
		}
	case *ssa.Select:
		d.sources = append(d.sources, x)
	case ssa.CallInstruction:
		if builtin, ok := x.Common().Value.(*ssa.Builtin); ok {
			d.builtin(x, builtin.Name())
		}
	case ssa.Value:
		d.value(x)
	}
	if v, ok := instruction.(ssa.Value); ok {
		d.noteEscapes(v)
	}
	for _, operand := range instruction.Operands(nil) {
		switch v := (*operand).(type) {
		case *ssa.Global, *ssa.FreeVar:
			d.noteEscape(v, instruction)
		}
	}
}

func (d *doubter) store(x *ssa.Store) {
	from := []node{x.Val, x.Addr}
	// All who see a variable have run the code that follows its making.
	if made, ok := rootOf(x.Addr).(*ssa.Alloc); !ok || made.Block() != x.Block() {
		from = append(from, x.Block())
	}
	targets := d.cells(x.Addr)
	if before, early := d.early[x]; early {
		targets = []node{before}
	}
	d.stores[targets[0]]++
	for _, n := range from {
		d.edge(n, targets...)
	}
}

func (d *doubter) value(v ssa.Value) {
	for _, operand := range v.(ssa.Instruction).Operands(nil) {
		if *operand != nil {
			d.edge(*operand, v)
		}
	}
	switch x := v.(type) {
	case *ssa.UnOp:
		if global, ok := x.X.(*ssa.Global); x.Op == token.ARROW || ok && global.Object() != nil && d.view.File(global.Pos()) == nil && global.String() != "os.Args" {
			d.sources = append(d.sources, x)
		} else if before, early := d.early[x]; early {
			d.edge(before, x)
		} else if x.Op == token.MUL {
			d.join(d.cells(x.X), x)
		}
	case *ssa.FieldAddr:
		d.mergeSpellings(ir.Core(x.X.Type()).(*types.Pointer).Elem())
		if _, throughPointer := d.cell(x.X).(heap); !throughPointer {
			d.edge(d.cell(x.X), x)
		}
	case *ssa.Lookup:
		d.edge(heapOf(x.X.Type()), x)
	case *ssa.Range:
		if isMap(x.X.Type()) {
			d.sources = append(d.sources, x)
		}
	case *ssa.Slice:
		if _, ofArray := x.X.Type().Underlying().(*types.Pointer); ofArray {
			d.edge(d.cell(x.X), x)
			d.edge(heapOf(x.Type()), d.cell(x.X))
		}
	case *ssa.MakeInterface:
		if x.Type().Underlying().(*types.Interface).NumMethods() == 0 && !d.onlyLeavesView(x) {
			d.edge(boxes, d.reachable(x.X)...)
			d.join(d.reachable(x.X), x)
		}
	case *ssa.ChangeType:
		if _, ok := x.Type().Underlying().(*types.Pointer); ok { // one memory now has two sets of fields
			both := append(d.reachable(x.X), d.reachable(x)...)
			d.join(both, x)
			d.edge(x, both...)
		}
	case *ssa.Convert:
		if x.X.Type().Underlying() == types.Typ[types.UnsafePointer] {
			d.sources = append(d.sources, x)
		} else if x.Type().Underlying() == types.Typ[types.UnsafePointer] {
			d.sources = append(d.sources, d.reachable(x.X)...)
		}
		d.join(d.reachable(x.X), x)
	}
}

func (d *doubter) builtin(x ssa.CallInstruction, name string) {
	args := x.Common().Args
	for _, arg := range args {
		if d.edge(arg, x); name != "len" && name != "cap" || isMap(arg.Type()) {
			d.join(d.reachable(arg), x)
		} else if _, isChannel := ir.Core(arg.Type()).(*types.Chan); isChannel {
			d.sources = append(d.sources, x)
		}
	}
	switch name {
	case "recover":
		d.sources = append(d.sources, x, result{of: x.Parent().Parent()})
	case "copy", "clear", "delete":
		d.edge(x, d.reachable(args[0])...)
		d.edge(x.Block(), d.reachable(args[0])...)
	}
}

func (d *doubter) call(c *call) {
	common, known := c.Common(), knowledge.Of(outsideCallee(c))
	if c.Value() != nil {
		d.edge(c, c.Value())
	}
	if _, concurrent := c.CallInstruction.(*ssa.Go); concurrent {
		for _, f := range c.callees {
			d.sources = append(d.sources, f)
		}
	}
	if isUniform(known) {
		d.collective(c, known)
		return
	}
	d.edge(common.Value, c)
	d.flag(c, known)
	for _, f := range c.callees {
		d.enter(c, f)
	}
	generic := slices.ContainsFunc(c.callees, func(f *function) bool { return f.TypeParams().Len() > 0 })
	if c.outside == 0 && len(c.callees) > 0 && !generic {
		return
	}
	// Its code is not in view, or has other types for the memory that it is given.
	if c.outside != 0 && !isDeterministic(known) && (!common.IsInvoke() || d.view.File(common.Method.Pos()) == nil) {
		d.sources = append(d.sources, c)
	}
	for k, arg := range common.Args {
		d.edge(arg, c)
		d.join(d.reachable(arg), c)
		if c.effects()&ir.Writes != 0 && mayWriteThrough(common, known, k) {
			d.edge(c, d.reachable(arg)...)
			d.edge(c.Block(), d.reachable(arg)...)
		}
	}
}

// mayWriteThrough reports whether a call may change what its k'th argument refers to.
func mayWriteThrough(call *ssa.CallCommon, known knowledge.Func, k int) bool {
	if call.IsInvoke() { // whose receiver is not among the arguments
		return !knowledge.Guess(call.Method.Name()).Is(knowledge.ReadOnly)
	}
	return !known.Is(knowledge.ReadOnly) || k == 0 && known.IsAny(knowledge.Emits|knowledge.Collects)
}

// flags is the variables that package flag has been given, or has made.
var flags node = heap{"flags"}

// flag lets a call that sets flags reach those that have declared them.
func (d *doubter) flag(c *call, known knowledge.Func) {
	if c.Common().IsInvoke() {
		known = knowledge.Of(c.Common().Method)
	}
	if !known.Is(knowledge.Flags) {
		return
	}
	if d.edge(flags, c); known.Is(knowledge.SetsFlags) {
		d.join([]node{c, c.Block()}, flags)
	}
}

// enter follows a call into a function that is in view.
func (d *doubter) enter(c *call, f *function) {
	common := c.Common()
	if f.effects&^(ir.Panics|ir.Raises|ir.Loops) == 0 {
		// Its result is this call's own, whatever other calls pass.
		for _, arg := range common.Args {
			d.edge(arg, c)
		}
		return
	}
	d.join([]node{c.Block(), common.Value}, f)
	d.edge(result{of: f.Function}, c)
	calledBack := slices.Contains(c.calledBack, f.Function) || c.outside != 0 && !common.IsInvoke()
	for k, p := range f.Params {
		if arg := k + len(common.Args) - len(f.Params); calledBack {
			d.edge(c, p, f)
		} else if arg >= 0 {
			d.edge(common.Args[arg], p)
		} else {
			d.edge(common.Value, p)
		}
		if len(f.callers) > 1 && f.effects&ir.Collective != 0 {
			d.edge(c.Block(), p) // ranks may get to one block by different calls
		}
	}
	if calledBack {
		d.edge(c, f)
	}
}

// collective follows a call whose results are the same on all ranks.
func (d *doubter) collective(c *call, known knowledge.Func) {
	if known.Role == knowledge.Block {
		for _, f := range c.callees {
			d.sources = append(d.sources, f)
			for _, p := range f.Params {
				d.sources = append(d.sources, p)
			}
		}
	} else if known.Role == knowledge.Domain && !known.Is(knowledge.Narrows) {
		for _, arg := range c.Common().Args {
			if load, ok := arg.(*ssa.UnOp); ok && load.Op == token.MUL {
				if variable, ok := load.X.(*ssa.Alloc); ok {
					d.agreed = append(d.agreed, variable.Pos())
				}
			}
		}
	}
}
