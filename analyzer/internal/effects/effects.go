// Package effects answers, from SSA, the questions that the planner asks about
// code it does not inline: what a call may do, which functions it may reach,
// which variables may differ between ranks, and what may run more than once.
//
// Questions and answers go by source position, and merge a package with its
// test variant.
package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// An Oracle holds the answers for one view.
type Oracle struct {
	view      *view.View
	program   *ssa.Program
	functions map[*ssa.Function]*function
	ordered   []*function
	bySyntax  map[ast.Node][]*function
	calls     map[token.Pos][]*call
	bindings  map[*ssa.FreeVar]ssa.Value
	usesPar   map[*types.Package]bool
	boxed     []types.Type
	unlisted  map[string]bool // the methods of what may be in an interface, and is not among boxed
	varying   map[node]bool
	doubts    func() map[node]bool
	revealed  func() map[token.Pos]bool
}

// A function is one with a body in view.
type function struct {
	*ssa.Function
	effects ir.Effects // its callees' too
	written []token.Pos
	calls   []*call
	callers []*call

	// Once they are asked for, since each of a long function's calls may ask:
	recovers *bool
	apart    map[*ssa.BasicBlock]bool
}

// A call is one call instruction, and what it may reach.
type call struct {
	ssa.CallInstruction
	caller     *function
	callees    []*function // in view, called directly or called back
	targets    []*ssa.Function
	calledBack []*ssa.Function
	outside    ir.Effects // of the code that is not in view
	vague      bool       // it may reach something that is not among targets
}

// Build analyzes a view.
func Build(v *view.View) *Oracle {
	o := &Oracle{
		view: v, program: ssa.NewProgram(v.Fset, 0),
		functions: make(map[*ssa.Function]*function),
		bySyntax:  make(map[ast.Node][]*function),
		calls:     make(map[token.Pos][]*call),
		bindings:  make(map[*ssa.FreeVar]ssa.Value),
		unlisted:  make(map[string]bool),
		usesPar:   make(map[*types.Package]bool),
	}
	o.buildSSA()
	for _, f := range o.ordered {
		o.scan(f)
	}
	o.resolveCalls()
	o.findRecursion()
	o.propagate()
	o.findVarying()
	o.doubts, o.revealed = sync.OnceValue(o.findDoubts), sync.OnceValue(o.findRevealed)
	return o
}

func (o *Oracle) buildSSA() {
	created := make(map[*types.Package]bool)
	var packages []*ssa.Package
	for _, p := range o.view.Packages {
		created[p.Types] = true
		packages = append(packages, o.program.CreatePackage(p.Types, p.Syntax, p.Info, false))
	}
	for _, p := range o.view.Packages {
		for _, dep := range p.Types.Imports() {
			if !created[dep] {
				created[dep] = true
				o.program.CreatePackage(dep, nil, nil, false)
			}
		}
	}
	o.program.Build()
	for k, p := range o.view.Packages {
		o.add(packages[k].Func("init"))
		for _, file := range p.Syntax {
			for _, decl := range file.Decls {
				if d, ok := decl.(*ast.FuncDecl); ok {
					if fn, ok := p.Info.Defs[d.Name].(*types.Func); ok {
						o.add(o.program.FuncValue(fn))
					}
				}
			}
		}
	}
}

func (o *Oracle) add(fn *ssa.Function) {
	if fn == nil || fn.Blocks == nil || o.functions[fn] != nil {
		return
	}
	f := &function{Function: fn}
	o.functions[fn], o.ordered = f, append(o.ordered, f)
	o.bySyntax[fn.Syntax()] = append(o.bySyntax[fn.Syntax()], f)
	for _, inner := range fn.AnonFuncs {
		o.add(inner)
	}
}

// findRecursion marks one function of each cycle of calls as one that may not end.
func (o *Oracle) findRecursion() {
	active, done := make(map[*function]bool), make(map[*function]bool)
	var visit func(f *function)
	visit = func(f *function) {
		if active[f] {
			f.effects |= ir.Loops
		} else if !done[f] {
			active[f] = true
			for _, c := range f.calls {
				for _, callee := range c.callees {
					visit(callee)
				}
			}
			active[f], done[f] = false, true
		}
	}
	for _, f := range o.ordered {
		visit(f)
	}
}

// propagate gives every function the effects of those that it calls.
func (o *Oracle) propagate() {
	for _, f := range o.ordered {
		for _, c := range f.calls {
			f.effects |= c.effects()
		}
	}
	work := slices.Clone(o.ordered)
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		for _, c := range f.callers {
			if f.effects&^c.caller.effects != 0 {
				c.caller.effects |= f.effects
				work = append(work, c.caller)
			}
		}
	}
}

func (c *call) effects() ir.Effects {
	all := c.outside
	for _, f := range c.callees {
		all |= f.effects
	}
	return all
}

// Call returns the effects of the call whose parenthesis is at pos, or of the
// range over a function whose "for" is there.
func (o *Oracle) Call(pos token.Pos) (all ir.Effects) {
	for _, c := range o.calls[pos] {
		all |= c.effects()
	}
	return all
}

// Body returns the effects of a function declaration or literal.
func (o *Oracle) Body(syntax ast.Node) (all ir.Effects) {
	for _, f := range o.bySyntax[syntax] {
		all |= f.effects
	}
	return all
}

// Boxed returns the types with methods that the program converts to an interface.
func (o *Oracle) Boxed() []types.Type { return o.boxed }

// AllBoxed reports whether Boxed has every type in view that a call of an interface's method may reach.
func (o *Oracle) AllBoxed(method *types.Func) bool { return !o.unlisted[method.Name()] }

// A Target is a function declared at package level, or else a function literal.
type Target struct {
	Func    *types.Func
	Literal *ast.FuncLit
}

// Targets returns what the call at pos may reach, or be given to call back, in
// source order, if all of it is in view and none is a method or generic.
func (o *Oracle) Targets(pos token.Pos) (targets []Target) {
	byPos := make(map[token.Pos]Target)
	for _, c := range o.calls[pos] {
		reached := c.targets
		if c.calledBack != nil {
			reached = c.calledBack
		}
		if c.vague || c.outside&ir.Unknown != 0 {
			return nil
		}
		for _, target := range reached {
			fn, _ := target.Object().(*types.Func)
			literal, _ := target.Syntax().(*ast.FuncLit)
			if target.TypeParams().Len() > 0 || literal == nil && (fn == nil || fn.Signature().Recv() != nil) {
				return nil
			}
			byPos[target.Pos()] = Target{fn, literal}
		}
	}
	for _, pos := range slices.Sorted(maps.Keys(byPos)) {
		targets = append(targets, byPos[pos])
	}
	return targets
}

// Callers returns the parentheses of the calls that may reach a function
// declaration or literal.
func (o *Oracle) Callers(syntax ast.Node) (calls []token.Pos) {
	for _, f := range o.bySyntax[syntax] {
		for _, c := range f.callers {
			calls = append(calls, callPos(c.Common()))
		}
	}
	slices.Sort(calls)
	return slices.Compact(calls)
}

// Written is the variables and fields, by position, that some code may assign.
// It has token.NoPos if the code stores through a pointer of unknown origin.
type Written map[token.Pos]bool

// Written returns what the call at pos may assign, through its callbacks too.
func (o *Oracle) Written(pos token.Pos) Written {
	written, seen := make(Written), make(map[*function]bool)
	var visit func([]*call)
	visit = func(calls []*call) {
		for _, c := range calls {
			for _, f := range c.callees {
				if f.effects&ir.Writes != 0 && !seen[f] {
					seen[f] = true
					for _, pos := range f.written {
						written[pos] = true
					}
					visit(f.calls)
				}
			}
		}
	}
	visit(o.calls[pos])
	return written
}

// Repeats reports whether the call at pos may run more than once.
func (o *Oracle) Repeats(pos token.Pos) bool {
	return slices.ContainsFunc(o.calls[pos], func(c *call) bool {
		for range len(o.ordered) {
			f := c.caller
			if _, yield := f.Syntax().(*ast.RangeStmt); yield || len(f.callers) > 1 || inCycle(c.Block()) {
				return true
			}
			if len(f.callers) == 0 {
				return f.Name() != "main" && f.Name() != "init"
			}
			c = f.callers[0]
		}
		return true
	})
}

func inCycle(start *ssa.BasicBlock) bool {
	seen := make([]bool, len(start.Parent().Blocks))
	for work := slices.Clone(start.Succs); len(work) > 0; {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; b == start {
			return true
		}
		if !seen[b.Index] {
			seen[b.Index], work = true, append(work, b.Succs...)
		}
	}
	return false
}

// Callees returns the declarations and literals that the call at pos may reach or have called
// back, and whether it is known to reach no function without a body in view, but for the one that it names.
func (o *Oracle) Callees(pos token.Pos) (bodies []ast.Node, closed bool) {
	closed = len(o.calls[pos]) > 0
	for _, c := range o.calls[pos] {
		for _, f := range c.callees {
			if !slices.Contains(bodies, f.Syntax()) {
				bodies = append(bodies, f.Syntax())
			}
		}
		switch common := c.Common(); {
		case common.IsInvoke():
			closed = closed && o.view.File(common.Method.Pos()) != nil && o.AllBoxed(common.Method) && o.hasBodies(common.Method)
		case c.vague:
			closed = false
		case common.StaticCallee() == nil:
			closed = closed && !slices.ContainsFunc(c.targets, o.lacksBody)
		}
		closed = closed && !slices.ContainsFunc(c.calledBack, o.lacksBody)
	}
	return bodies, closed
}

// MayRecover reports whether a rank may go on after a panic in the function that has the call at pos.
func (o *Oracle) MayRecover(pos token.Pos) bool {
	return o.leadsTo(pos, func(c *call) bool {
		if c.caller.recovers == nil {
			c.caller.recovers = new(slices.ContainsFunc(c.caller.calls, defersRecover))
		}
		return *c.caller.recovers
	})
}

// RunsApart reports whether evidently only some ranks may get to the collective call at pos, while the rest make others.
func (o *Oracle) RunsApart(pos token.Pos) bool {
	return o.leadsTo(pos, func(c *call) bool { return o.varying[c.Common().Value] || o.apartIn(c.caller)[c.Block()] })
}

// apartIn returns the blocks of f that a branch on a varying value decides.
func (o *Oracle) apartIn(f *function) map[*ssa.BasicBlock]bool {
	if f.apart != nil {
		return f.apart
	}
	f.apart = make(map[*ssa.BasicBlock]bool)
	graph := sync.OnceValue(func() *flowGraph { return newFlowGraph(f) })
	for _, b := range f.Blocks {
		if branch, ok := last(b).(*ssa.If); ok && o.varying[branch.Cond] {
			apart, _ := graph().decided(b)
			for _, decided := range apart {
				f.apart[decided] = true
			}
		}
	}
	return f.apart
}

// leadsTo reports whether a test holds for the call at pos, or for one on a rank's way there.
func (o *Oracle) leadsTo(pos token.Pos, test func(*call) bool) bool {
	seen := make(map[*call]bool)
	var visit func(c *call) bool
	visit = func(c *call) bool {
		if seen[c] || knowledge.Of(outsideCallee(c)).Role == knowledge.Launch {
			return false
		}
		seen[c] = true
		return test(c) || slices.ContainsFunc(c.caller.callers, visit)
	}
	return slices.ContainsFunc(o.calls[pos], visit)
}

func defersRecover(c *call) bool {
	_, deferred := c.CallInstruction.(*ssa.Defer)
	return deferred && slices.ContainsFunc(c.callees, func(f *function) bool {
		for _, b := range f.Blocks {
			for _, instruction := range b.Instrs {
				if x, ok := instruction.(*ssa.Call); ok && x.Call.Value.String() == "builtin recover" {
					return true
				}
			}
		}
		return false
	})
}

// lacksBody looks through instances and wrappers.
func (o *Oracle) lacksBody(fn *ssa.Function) bool {
	obj, _ := fn.Object().(*types.Func)
	return o.functions[fn] == nil && (obj == nil || o.view.Decl(obj) == nil)
}

// hasBodies reports whether each boxed type that has a method of an interface declares it in view.
func (o *Oracle) hasBodies(method *types.Func) bool {
	return !slices.ContainsFunc(o.boxed, func(t types.Type) bool {
		obj, _, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name())
		fn, _ := obj.(*types.Func)
		return fn != nil && o.view.Decl(fn) == nil
	})
}
