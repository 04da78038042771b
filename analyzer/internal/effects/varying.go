package effects

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// The rules promise that numbers which go into an index are the same on every
// rank, but not those that only guard a read or bound its loop. So a number is
// taken to be the same unless it is evidently derived, by data or by control,
// from the rank, a message, the clock, chance, or memory that threads wrote. If it
// is only Doubtful, the ranks compare it before they rely on that.

// Varies reports whether a variable or field may evidently differ between ranks.
func (o *Oracle) Varies(obj types.Object) bool { return o.varying[obj.Pos()] }

// PointeeVaries is Varies for what is reached through a pointer to t.
func (o *Oracle) PointeeVaries(t types.Type) bool { return o.varying[heap{t.String()}] }

type taint struct {
	*Oracle
	edges map[node][]node
	early map[ssa.Instruction]node // loads and stores of a variable that the ranks have yet to agree on
}

func (o *Oracle) findVarying() {
	var work []node
	t, inBlock := taint{o, make(map[node][]node), make(map[ssa.Instruction]node)}, make(map[*function]bool)
	for _, f := range o.ordered {
		for _, c := range f.calls {
			if known := knowledge.Of(outsideCallee(c)); known.Differs != "" {
				work = append(work, c)
			} else if known.Role == knowledge.Block {
				work = t.writtenByThreads(work, c, inBlock)
			}
		}
	}
	if len(work) == 0 {
		return
	}
	for _, f := range o.ordered {
		t.function(f)
	}
	o.varying = make(map[node]bool)
	for len(work) > 0 {
		n := work[len(work)-1]
		if work = work[:len(work)-1]; !o.varying[n] {
			o.varying[n], work = true, append(work, t.edges[n]...)
		}
	}
}

// writtenByThreads adds the captured memory that a block writes, of which each rank sees only its own threads' part.
func (t taint) writtenByThreads(cells []node, c *call, seen map[*function]bool) []node {
	for _, f := range c.callees {
		if seen[f] || f.effects&ir.Writes == 0 {
			continue
		}
		seen[f] = true
		for _, b := range f.Blocks {
			for _, instruction := range b.Instrs {
				if store, ok := instruction.(*ssa.Store); ok && isCaptured(store.Addr) {
					cells = append(cells, t.cell(store.Addr))
				} else if update, ok := instruction.(*ssa.MapUpdate); ok && isCaptured(update.Map) {
					cells = append(cells, t.cell(update.Map))
				}
			}
		}
		for _, inner := range f.calls {
			cells = t.writtenByThreads(cells, inner, seen)
		}
	}
	return cells
}

// isCaptured is false for a slice that was made or passed in, which is most often a thread's scratch space.
func isCaptured(address ssa.Value) bool {
	switch a := address.(type) {
	case *ssa.FreeVar, *ssa.Global:
		return true
	case *ssa.FieldAddr:
		return !isPrivate(a)
	case *ssa.IndexAddr:
		return isCaptured(a.X)
	case *ssa.UnOp:
		return isCaptured(a.X)
	}
	return false
}

func outsideCallee(c *call) *types.Func {
	if callee := c.Common().StaticCallee(); callee != nil {
		fn, _ := callee.Object().(*types.Func)
		return fn
	}
	return nil
}

func (t taint) edge(from, to node) { t.edges[from] = append(t.edges[from], to) }

// cell is the node of the memory at an address, or of what a slice or map holds.
func (t taint) cell(address ssa.Value) node {
	if pointer, ok := address.Type().Underlying().(*types.Pointer); ok {
		if pos, named := t.variableAt(address); pos.IsValid() {
			return pos
		} else if named {
			return heap{pointer.Elem().String()}
		}
	}
	if element, ok := address.(*ssa.IndexAddr); ok {
		address = element.X
	}
	return heap{address.Type().Underlying().String()}
}

func (t taint) function(f *function) {
	findAgreements(f, t.early)
	for _, b := range f.Blocks {
		t.control(f, b)
		for _, instruction := range b.Instrs {
			t.instruction(f, b, instruction)
		}
	}
	for _, c := range f.calls {
		t.call(c)
	}
}

// control makes a block varying if only some ranks may run it. A branch that
// fails or returns early does not count against what follows it.
func (t taint) control(f *function, b *ssa.BasicBlock) {
	above := b.Idom()
	if above == nil {
		t.edge(f, b)
		return
	}
	t.edge(above, b)
	branch, ok := above.Instrs[len(above.Instrs)-1].(*ssa.If)
	if !ok {
		return
	}
	if len(b.Preds) == 1 && !slices.ContainsFunc(above.Succs, func(s *ssa.BasicBlock) bool { return s != b && leaves(s) }) {
		t.edge(branch.Cond, b)
	}
	for _, instruction := range b.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			t.edge(branch.Cond, phi)
		}
	}
}

func leaves(b *ssa.BasicBlock) bool { return len(b.Succs) == 0 && len(b.Preds) == 1 }

func (t taint) instruction(f *function, b *ssa.BasicBlock, instruction ssa.Instruction) {
	switch x := instruction.(type) {
	case *ssa.Store:
		target, early := t.early[x]
		if !early {
			target = t.cell(x.Addr)
		}
		for _, from := range []node{x.Val, x.Addr, b} {
			t.edge(from, target)
		}
		t.escape(x.Val)
	case *ssa.MapUpdate:
		for _, from := range []node{x.Key, x.Value, b} {
			t.edge(from, t.cell(x.Map))
		}
	case *ssa.Return:
		for _, v := range x.Results {
			t.edge(v, result{of: f.Function})
		}
		// Which of several returns is taken may vary too.
		if above := b.Idom(); above != nil {
			if branch, ok := above.Instrs[len(above.Instrs)-1].(*ssa.If); ok && !slices.ContainsFunc(above.Succs, returnsFailure) {
				t.edge(branch.Cond, result{of: f.Function})
			}
		}
	case *ssa.MakeClosure:
	case *ssa.Call:
		if _, builtin := x.Call.Value.(*ssa.Builtin); builtin {
			for _, arg := range x.Call.Args {
				if t.edge(arg, x); isMap(arg.Type()) {
					t.edge(t.cell(arg), x)
				}
			}
		}
	case ssa.Value:
		for _, operand := range instruction.Operands(nil) {
			if *operand != nil {
				t.edge(*operand, x)
			}
		}
		t.load(x)
	}
}

func isMap(t types.Type) bool {
	_, ok := t.Underlying().(*types.Map)
	return ok
}

func (t taint) load(v ssa.Value) {
	switch x := v.(type) {
	case *ssa.UnOp:
		if _, ok := x.X.Type().Underlying().(*types.Pointer); ok {
			t.edge(t.cell(x.X), x)
		}
		if before, early := t.early[x]; early {
			t.edge(before, x)
		}
	case *ssa.FieldAddr:
		t.edge(t.cell(x.X), x)
	case *ssa.Field:
		t.edge(fieldOf(x.X.Type(), x.Field), x)
	case *ssa.Lookup:
		t.edge(t.cell(x.X), x)
	case *ssa.Slice:
		t.edge(t.cell(x), t.cell(x.X))
		t.edge(t.cell(x.X), x)
	case *ssa.Phi:
		preds := x.Block().Preds
		for k, before := range preds {
			// A branch that leaves the value as it is cannot make it differ.
			if above := slices.Index(preds, before.Idom()); above < 0 || x.Edges[above] != x.Edges[k] {
				t.edge(before, x)
			}
		}
		if branch, ok := x.Block().Instrs[len(x.Block().Instrs)-1].(*ssa.If); ok && inCycle(x.Block()) {
			t.edge(branch.Cond, x)
		}
	}
}

// escape lets stores through any pointer of its type reach a number whose address gets away.
func (t taint) escape(v ssa.Value) {
	if pointer, ok := v.Type().Underlying().(*types.Pointer); ok {
		if _, basic := pointer.Elem().Underlying().(*types.Basic); basic {
			t.edge(heap{pointer.Elem().String()}, t.cell(v))
			t.edge(t.cell(v), heap{pointer.Elem().String()})
		}
	}
}

func (t taint) call(c *call) {
	args, callee := c.Common().Args, outsideCallee(c)
	if callee != nil && view.In(callee, knowledge.Par) && isUniform(knowledge.Of(callee)) {
		return
	}
	if c.Value() != nil {
		t.edge(c, c.Value())
	}
	for _, f := range c.callees {
		t.edge(c.Block(), f)
		t.edge(result{of: f.Function}, c)
		for k := 1; k <= min(len(args), len(f.Params)); k++ {
			t.edge(args[len(args)-k], f.Params[len(f.Params)-k])
		}
	}
	for _, arg := range args {
		t.escape(arg)
		if c.outside == 0 && len(c.callees) > 0 {
			continue
		}
		t.edge(arg, c)
		t.edge(t.cell(arg), c)
		if callee != nil && view.In(callee, knowledge.Comm) {
			if _, buffer := arg.Type().Underlying().(*types.Slice); buffer {
				t.edge(c, t.cell(arg))
			}
		}
	}
}
