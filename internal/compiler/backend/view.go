package backend

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A view has the elements that belong to one thread each. A thread's own is in a slice for its run.
// One of its region is at an offset, which grows with the distance from the region's key:
//
//	m.Set(i, j, x)
//
//	mView := rt.Regions(x, m, x.Around(rt.At(x.I(), x.Const(0)), rt.At(x.Const(0), x.Range(0, n-1))), rt.Private)
//	mItems[InRange(mView, mOrigin + k*mStep + j, i, j)] = x

// Regions is the name of the optimization, which the planner makes.
const Regions = "regions"

func (b *builder) writeView(write ir.Write) *loop.Expr {
	function, args := "Write", []*loop.Expr{b.exec, b.data(write.Array)}
	if write.Region != nil {
		function, args = "Regions", append(args, b.shape(write.Region))
	} else if write.Overwrites {
		function = "Overwrite"
	}
	args = append(args, b.unrivalled(write))
	for _, t := range write.Halos {
		args = append(args, b.handles[t].Method("Rival", loop.Handle))
	}
	return b.call(function, loop.Handle, args...).Doing(ir.Writes)
}

func (b *builder) shape(r *ir.Region) *loop.Expr {
	reaches := []*loop.Expr{b.reach(r.Keys)}
	for k, offsets := range r.Offsets {
		if !slices.ContainsFunc(r.Offsets[:k], func(other []*ir.Form) bool { return slices.EqualFunc(offsets, other, b.sameForm) }) {
			reaches = append(reaches, b.reach(offsets))
		}
	}
	shape := b.exec.Method("Around", loop.Handle, wrapLong(reaches)...)
	if r.Adjacent(len(b.plan.Index)) {
		return shape.Method("Adjacent", loop.Handle)
	}
	return shape
}

// unrivalled returns the test that no array which others read is the one written.
func (b *builder) unrivalled(write ir.Write) *loop.Expr {
	var tests []*loop.Expr
	for _, rival := range write.Rivals {
		if rival == write.Array {
			return runtimeName(b.plan, "Shared")
		}
		tests = append(tests, b.distinct(write.Array, rival))
	}
	if tests == nil {
		return runtimeName(b.plan, "Private")
	}
	return allOf(tests)
}

// unlessAliased keeps a loop from its vectors when a thread reads its own update under another name.
// Vectors put their stores off, past such a read.
func (k *kernel) unlessAliased(n nest) {
	b, vectors := builder{values: k.values}, n.threads.Else[0]
	ir.EachExpr(n.loop.Plan.Body, func(e *ir.Expr) {
		for at := 0; e.Kind == ir.Touch && at < len(e.AsAccess().Aliases); at++ {
			apart := n.once(b.distinct(e.AsAccess().Aliases[at], e.AsAccess().Array), "apart")
			if !vectors.Rhs[0].Any(func(test *loop.Expr) bool { return test.Var() == apart.Var() }) {
				vectors.Rhs[0] = loop.Operation(vectors.Rhs[0], token.LAND, apart)
			}
		}
	})
}

// view returns the variable that holds an access's.
func (t *threadBuilder) view(a *ir.Access) *loop.Expr {
	open := t.call("Read", loop.Handle, t.exec, t.data(a.Array))
	if a.Region != nil || slices.ContainsFunc(t.loop.Plan.Writes, func(w ir.Write) bool { return w.Array == a.Array }) {
		open = t.opened[a.Array]
	}
	return t.once(open, t.base(a.Array)+"View")
}

// own returns an element that belongs to the thread.
func (t *threadBuilder) own(e *ir.Expr) *loop.Expr {
	a := e.AsAccess()
	if a.OfMember() {
		return t.ownInMember(e)
	}
	view, slice := t.view(a), types.NewSlice(valueType(a))
	if a.Region != nil {
		indices := t.exprs(e.Indices())
		offset := loop.New(loop.InRange{}, loop.Int, slices.Concat([]*loop.Expr{view, t.offset(a, indices)}, indices)...).Doing(ir.Panics)
		return loop.New(loop.Index{}, slice.Elem(), t.once(view.Method("Items", slice), t.base(a.Array)+"Items"), offset).Doing(ir.Gets | ir.Varies)
	}
	names := []string{t.base(a.Array) + "s", t.base(a.Array) + "Own"}
	if strings.HasSuffix(t.base(a.Array), "s") {
		names = names[1:]
	}
	method, place := "InRange", t.place()
	if t.plan.Element != nil {
		method, place = "AtRow", loop.Number(0)
	} else if !a.Checked {
		return t.load(view.Method("From", slice, t.run()), names[0], names[1:]...)
	}
	element := loop.New(loop.Index{}, slice.Elem(), t.perRun(view.Method(method, slice, t.run()), names[0], names[1:]...), place).Doing(ir.Varies)
	if a.Checked {
		return element.Doing(ir.Panics)
	}
	return element
}

// offset returns where a view has the thread's element with some indices.
func (t *threadBuilder) offset(a *ir.Access, indices []*loop.Expr) *loop.Expr {
	view, name, r := t.view(a), t.base(a.Array), a.Region
	offset, step := t.perRun(view.Method("Origin", loop.Int, t.run()), name+"Origin"), t.place()
	if r != nil && !r.Adjacent(len(t.plan.Index)) {
		step = loop.Operation(step, token.MUL, t.once(view.Method("Step", loop.Int), name+"Step"))
	}
	offset = loop.Operation(offset, token.ADD, step)
	for axis := 0; r != nil && axis < len(indices); axis++ {
		if !r.Wide[axis] {
			continue
		}
		distance := t.pastKey(indices[axis], r.Keys[axis])
		if later := len(indices) - 1 - axis; later > 0 {
			distance = loop.Operation(distance, token.MUL, t.once(view.Method("Stride", loop.Int, loop.Number(later)), name+"Stride"))
		}
		offset = loop.Operation(offset, token.ADD, distance)
	}
	return offset
}

func (t *threadBuilder) pastKey(index *loop.Expr, key *ir.Form) *loop.Expr {
	value := t.keyValue(key)
	if number, ok := value.Op.(loop.Const); ok && number.IsInt && number.Int == 0 {
		return index
	}
	return loop.Operation(index, token.SUB, value)
}

// keyValue returns the value that a key has in the thread.
func (t *threadBuilder) keyValue(f *ir.Form) *loop.Expr {
	switch f.Op {
	case ir.Axis:
		return t.variable(t.plan.Index[f.N])
	case ir.Uniform:
		return t.expr(f.K)
	case ir.Sum:
		return loop.Operation(t.keyValue(f.A), token.ADD, t.keyValue(f.B))
	case ir.Plus:
		return loop.Operation(t.keyValue(f.A), token.ADD, t.expr(f.K))
	}
	return loop.Operation(t.keyValue(f.A), token.MUL, t.expr(f.K))
}

// seenInView returns what a read has got, unless the element is one of the thread's own.
func (t *threadBuilder) seenInView(e *ir.Expr, read *loop.Expr) *loop.Expr {
	a, indices := e.AsAccess(), t.exprs(e.Indices())
	view := t.view(a)
	var tests []*loop.Expr
	for axis, index := range indices {
		switch later := loop.Number(len(indices) - 1 - axis); {
		case a.Region == nil:
			tests = append(tests, loop.Operation(index, token.EQL, t.variable(t.plan.Index[axis])))
		case a.Region.Wide[axis]:
			tests = append(tests, view.Method("Spans", loop.Bool, later, t.pastKey(index, a.Region.Keys[axis])))
		default:
			tests = slices.Insert(tests, 0, loop.Operation(index, token.EQL, t.keyValue(a.Region.Keys[axis])))
		}
	}
	if a.OfMember() {
		return t.call("SeenIn", read.Type, t.memberRun(e), t.place(), allOf(tests), read).Doing(ir.Gets | ir.Varies)
	}
	return view.Method("Seen", read.Type, read, allOf(tests), t.offset(a, indices)).Doing(ir.Gets | ir.Varies)
}

// update returns the statements that update an element which belongs to the thread.
func (t *threadBuilder) update(e *ir.Expr) (list []*loop.Stmt) {
	a, source := e.AsAccess(), e.Args[len(e.Args)-1]
	element, value := t.own(e), t.expr(source)
	if a.Region != nil {
		t.file.note(t.plan, Note{Optimization: Regions, Pos: a.Pos, Text: "updates in place what no other thread does"})
	}
	if a.Region != nil || a.OfMember() {
		// The value comes before the check of the indices.
		if element = element.Doing(ir.Updates); value.Has(ir.Impure | ir.Raises | ir.Loops) {
			list = append(list, loop.Define(loop.NewVar(a.Element, "value"), t.view(a).Method("Value", a.Element, value)))
			value = list[0].Lhs[0]
		}
	}
	return append(list, t.change(a, element, value))
}
