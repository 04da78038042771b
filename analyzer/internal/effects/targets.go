package effects

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A node is something that holds values: an ssa.Value, a variable or field by
// its token.Pos, a result, or the heap.
type node any

type result struct {
	of    *ssa.Function
	index int
}

// heap stands for all the memory that has no name.
type heap struct{ kind string }

// library stands for a function value that code not in view has made.
var library = new(ssa.Function)

// flow follows function values through the program, by field and not by object.
type flow struct {
	*Oracle
	holds    map[node][]*ssa.Function
	edges    map[node][]node
	watchers map[node][]func(*ssa.Function)
}

func (o *Oracle) resolveCalls() {
	fl := &flow{o, make(map[node][]*ssa.Function), make(map[node][]node), make(map[node][]func(*ssa.Function))}
	for _, f := range o.ordered {
		for _, b := range f.Blocks {
			for _, instruction := range b.Instrs {
				fl.instruction(f, instruction)
			}
		}
		for _, c := range f.calls {
			fl.call(c)
		}
	}
	for _, f := range o.ordered {
		for _, c := range f.calls {
			if len(c.targets) == 0 && !c.vague {
				c.outside, c.vague = anything|ir.Unknown, true
			}
		}
	}
}

// mayHoldFunc is true of interfaces too, since one may be asserted to a function type.
func mayHoldFunc(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Signature, *types.Interface:
		return !ir.IsNumber(t) // as a type parameter may be
	}
	return false
}

func (fl *flow) add(n node, fn *ssa.Function) {
	if slices.Contains(fl.holds[n], fn) {
		return
	}
	fl.holds[n] = append(fl.holds[n], fn)
	for _, next := range fl.edges[n] {
		fl.add(next, fn)
	}
	for _, watcher := range fl.watchers[n] {
		watcher(fn)
	}
}

// source returns the node of a value, which holds itself if it is a function.
func (fl *flow) source(v ssa.Value) node {
	switch v := v.(type) {
	case *ssa.Function:
		fl.add(v, v)
	case *ssa.MakeClosure:
		fl.add(v, v.Fn.(*ssa.Function))
	}
	return v
}

func (fl *flow) connect(from, to node) {
	if to == anyHeap {
		fl.link(from, allHeaps)
	}
	fl.link(from, to)
}

func (fl *flow) link(from, to node) {
	fl.edges[from] = append(fl.edges[from], to)
	for _, fn := range fl.holds[from] {
		fl.add(to, fn)
	}
}

func (fl *flow) copy(from ssa.Value, to node) {
	if mayHoldFunc(from.Type()) {
		fl.connect(fl.source(from), to)
	}
}

func (fl *flow) watch(v ssa.Value, watcher func(*ssa.Function)) {
	n := fl.source(v)
	fl.watchers[n] = append(fl.watchers[n], watcher)
	for _, fn := range fl.holds[n] {
		watcher(fn)
	}
}

// cell returns the node of the memory at an address.
func (fl *flow) cell(address ssa.Value) node {
	if _, indexed := address.(*ssa.IndexAddr); !indexed {
		if pos, _ := fl.variableAt(address); pos.IsValid() {
			return pos
		}
	}
	return fl.heapFor(ir.Core(address.Type()).(*types.Pointer).Elem())
}

// heapFor returns the memory that holds values of a type. Functions have their own, by their numbers of
// parameters and results, or else a table of them would seem to hold whatever a library has returned.
func (fl *flow) heapFor(t types.Type) node {
	if _, parameter := types.Unalias(t).(*types.TypeParam); parameter {
		return anyHeap
	}
	h := heap{}
	if f, ok := t.Underlying().(*types.Signature); ok {
		h.kind = fmt.Sprint("func ", f.Params().Len(), f.Results().Len())
	}
	if fl.edges[h] == nil {
		fl.link(h, anyHeap)
		fl.link(allHeaps, h)
	}
	return h
}

// A value of a type parameter may come from any heap, and may go to all.
var anyHeap, allHeaps node = heap{"any"}, heap{"all"}

func (fl *flow) instruction(f *function, instruction ssa.Instruction) {
	switch x := instruction.(type) {
	case *ssa.Store:
		if mayHoldFunc(x.Val.Type()) {
			fl.copy(x.Val, fl.cell(x.Addr))
		}
		fl.escape(x.Val)
	case *ssa.MapUpdate:
		fl.copy(x.Value, fl.heapFor(x.Value.Type()))
	case *ssa.Send:
		fl.copy(x.X, fl.heapFor(x.X.Type()))
	case *ssa.Return:
		for k, v := range x.Results {
			fl.copy(v, result{f.Function, k})
			fl.escape(v)
		}
	case ssa.CallInstruction:
		for _, v := range x.Common().Args {
			fl.escape(v)
		}
	case ssa.Value:
		if mayHoldFunc(x.Type()) {
			fl.value(x)
		}
	}
}

// escape merges a function variable whose address gets away with the heap.
func (fl *flow) escape(v ssa.Value) {
	if pointer, ok := v.Type().Underlying().(*types.Pointer); ok && mayHoldFunc(pointer.Elem()) {
		fl.connect(fl.cell(v), fl.heapFor(pointer.Elem()))
		fl.connect(fl.heapFor(pointer.Elem()), fl.cell(v))
	}
}

func (fl *flow) value(v ssa.Value) {
	switch x := v.(type) {
	case *ssa.MakeClosure:
	case *ssa.Phi, *ssa.ChangeType, *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.TypeAssert, *ssa.MultiConvert:
		for _, operand := range x.(ssa.Instruction).Operands(nil) {
			fl.copy(*operand, v)
		}
	case *ssa.Field:
		fl.connect(fieldOf(x.X.Type(), x.Field), v)
		fl.fromOutside(ir.Core(x.X.Type()).(*types.Struct).Field(x.Field), v)
	case *ssa.UnOp:
		if x.Op != token.MUL {
			fl.connect(fl.heapFor(v.Type()), v)
			return
		}
		fl.connect(fl.cell(x.X), v)
		switch a := x.X.(type) {
		case *ssa.Global:
			fl.fromOutside(a.Object(), v)
		case *ssa.FieldAddr:
			fl.fromOutside(ir.Core(ir.Core(a.X.Type()).(*types.Pointer).Elem()).(*types.Struct).Field(a.Field), v)
		case *ssa.IndexAddr:
			fl.connect(fl.heapFor(v.Type()), v)
		}
	case *ssa.Extract:
		switch tuple := x.Tuple.(type) {
		case *ssa.Call: // connected when the call is
		case *ssa.TypeAssert:
			fl.copy(tuple.X, v)
		default:
			fl.connect(fl.heapFor(v.Type()), v)
		}
	default:
		fl.connect(fl.heapFor(v.Type()), v)
	}
}

// fromOutside notes that code not in view may have set a variable or field.
func (fl *flow) fromOutside(obj types.Object, to ssa.Value) {
	if obj != nil && fl.view.File(obj.Pos()) == nil {
		fl.add(to, library)
	}
}

func (fl *flow) call(c *call) {
	common := c.Common()
	if common.IsInvoke() {
		fl.invoke(c, common.Method, common.Args)
		return
	}
	fl.watch(common.Value, func(fn *ssa.Function) {
		if fn == library {
			fl.enterOutside(c, nil, common.Args)
			c.vague = true
		} else if view.Compatible(fn.Signature, common.Signature()) {
			c.targets = append(c.targets, fn)
			fl.enter(c, fn, common.Args)
		}
	})
}

// invoke goes by the method's name and signature.
func (fl *flow) invoke(c *call, method *types.Func, args []ssa.Value) {
	c.vague = true
	fl.enterOutside(c, nil, args)
	for _, m := range fl.view.Methods(method) {
		for _, f := range fl.bySyntax[fl.view.Decl(m)] {
			fl.enterBody(c, f, args)
		}
	}
	c.outside |= fl.parMethod(method)
}

// parMethod returns the effects of par's methods that an interface's method may stand for.
func (fl *flow) parMethod(method *types.Func) (all ir.Effects) {
	if fl.view.File(method.Pos()) == nil {
		return 0
	}
	for _, p := range fl.program.AllPackages() {
		if p.Pkg.Path() != knowledge.Par {
			continue
		}
		for _, name := range p.Pkg.Scope().Names() {
			if t, ok := p.Pkg.Scope().Lookup(name).(*types.TypeName); ok {
				obj, _, _ := types.LookupFieldOrMethod(t.Type(), true, nil, method.Name())
				if m, ok := obj.(*types.Func); ok && view.Compatible(m.Signature(), method.Signature()) {
					all |= parEffects(knowledge.Of(m))
				}
			}
		}
	}
	return all
}

// enter looks through instances and wrappers to the declared function.
func (fl *flow) enter(c *call, fn *ssa.Function, args []ssa.Value) {
	f := fl.functions[fn]
	obj, _ := fn.Object().(*types.Func)
	if f == nil && obj != nil {
		f = fl.functions[fl.program.FuncValue(obj.Origin())]
	}
	switch {
	case f != nil:
		fl.enterBody(c, f, args)
	case obj != nil && obj.Signature().Recv() != nil && types.IsInterface(obj.Signature().Recv().Type()):
		fl.invoke(c, obj, args)
	default:
		fl.enterOutside(c, obj, args)
	}
}

func (fl *flow) enterBody(c *call, f *function, args []ssa.Value) {
	if slices.Contains(c.callees, f) {
		return
	}
	c.callees, f.callers = append(c.callees, f), append(f.callers, c)
	// A receiver that is bound has no argument.
	for k := 1; k <= min(len(args), len(f.Params)); k++ {
		fl.copy(args[len(args)-k], f.Params[len(f.Params)-k])
	}
	if args == nil {
		for _, p := range f.Params {
			if mayHoldFunc(p.Type()) {
				fl.add(p, library)
			}
		}
	}
	eachResult(c, func(k int, v ssa.Value) { fl.connect(result{f.Function, k}, v) })
}

// enterOutside assumes that the function calls whatever it is given, and may return it.
func (fl *flow) enterOutside(c *call, fn *types.Func, args []ssa.Value) {
	own := fl.Outside(fn)
	c.outside |= own
	eachResult(c, func(_ int, v ssa.Value) {
		fl.add(v, library)
		for _, arg := range args {
			fl.copy(arg, v)
		}
	})
	for _, arg := range args {
		if boxed, ok := arg.(*ssa.MakeInterface); ok {
			fl.mayWrite(c, own, boxed.X)
		}
		fl.mayWrite(c, own, arg)
		if methods, ok := arg.Type().Underlying().(*types.Interface); ok && fn != nil && !view.In(fn, knowledge.Par) {
			for m := range methods.Methods() {
				fl.invoke(c, m, nil)
			}
		} else if _, ok := ir.Core(arg.Type()).(*types.Signature); ok && (fn != nil || !c.Common().IsInvoke()) {
			fl.callBack(c, arg)
		}
	}
}

// mayWrite notes a variable whose address is given to code that is not in view.
func (fl *flow) mayWrite(c *call, effects ir.Effects, arg ssa.Value) {
	if _, pointer := arg.Type().Underlying().(*types.Pointer); pointer && effects&ir.Writes != 0 && !isPrivate(arg) {
		if pos, _ := fl.variableAt(arg); pos.IsValid() {
			c.caller.written = append(c.caller.written, pos)
		}
	}
}

func (fl *flow) callBack(c *call, callback ssa.Value) {
	fl.watch(callback, func(fn *ssa.Function) {
		if fn == library {
			c.outside, c.vague = c.outside|anything, true
		} else {
			c.calledBack = append(c.calledBack, fn)
			fl.enter(c, fn, nil)
		}
	})
}

func eachResult(c *call, visit func(index int, v ssa.Value)) {
	value := c.Value()
	if value == nil {
		return
	}
	if _, several := value.Type().(*types.Tuple); !several {
		if mayHoldFunc(value.Type()) {
			visit(0, value)
		}
		return
	}
	for _, user := range *value.Referrers() {
		if x, ok := user.(*ssa.Extract); ok && mayHoldFunc(x.Type()) {
			visit(x.Index, x)
		}
	}
}
