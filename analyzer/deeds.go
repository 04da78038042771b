package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// deeds is what a statement outside blocks does, as far as a later block cares.
// It goes by names, so it can miss an alias. That costs only a wasted request,
// since a sink compares versions.
type deeds struct {
	assigned map[token.Pos]bool // variables and fields
	updates  []update
	work     bool   // it takes time that a request could overlap
	barrier  string // why no request may rise above it
}

type variables map[token.Pos]types.Object

// An update is a place where distributed data may change.
type update struct {
	pos      token.Position
	name     string    // of the array, if it is known
	roots    variables // the variables through which it may be reached; nil for any
	complete bool      // every element is replaced
}

func (p *planner) deedsOf(f *view.File, s ast.Stmt) *deeds {
	d := p.deeds[s]
	if d != nil {
		return d
	}
	d = &deeds{assigned: make(map[token.Pos]bool)}
	p.deeds[s] = d
	ast.PreorderStack(s, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false // a call that reaches it has its effects
		case *ast.Ident:
			if obj := f.Info.Defs[n]; obj != nil {
				d.assigned[obj.Pos()] = true
			}
		case *ast.AssignStmt:
			d.assign(f, n.Lhs...)
		case *ast.IncDecStmt:
			d.assign(f, n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				d.assign(f, n.X)
			}
		case *ast.RangeStmt:
			d.work = true
			d.assign(f, n.Key, n.Value)
		case *ast.ForStmt:
			d.work = true
		case *ast.GenDecl:
			if n.Tok != token.VAR && len(stack) == 1 {
				d.barrier = "declares a " + n.Tok.String()
			}
		case *ast.LabeledStmt:
			d.barrier = "has a label"
		case *ast.ReturnStmt:
			d.barrier = "may return before the block"
		case *ast.BranchStmt:
			if !staysWithin(n, stack) {
				d.barrier = "may skip the block"
			}
		case *ast.CallExpr:
			p.noteCall(d, f, n, len(stack) == 1)
		}
		return true
	})
	return d
}

func staysWithin(jump *ast.BranchStmt, stack []ast.Node) bool {
	for _, outer := range stack {
		switch outer.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return jump.Label == nil
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if jump.Tok != token.CONTINUE && jump.Label == nil {
				return true
			}
		}
	}
	return false
}

func (d *deeds) assign(f *view.File, targets ...ast.Expr) {
	for _, target := range targets {
		if field, ok := ast.Unparen(target).(*ast.SelectorExpr); ok {
			d.assigned[f.Info.Uses[field.Sel].Pos()] = true
		} else if index, ok := ast.Unparen(target).(*ast.IndexExpr); ok {
			d.assign(f, index.X)
		} else if root, _ := view.Root(f.Info, target); root != nil {
			d.assigned[root.Pos()] = true
		}
	}
}

func (p *planner) noteCall(d *deeds, f *view.File, call *ast.CallExpr, always bool) {
	if tv := f.Info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return
	}
	effects, callee := p.oracle.Call(call.Lparen), typeutil.Callee(f.Info, call)
	d.work = d.work || !view.In(callee, view.Par) || p.byCall[call] != nil || callee.Name() == "Take" || callee.Name() == "Printf"
	if effects&(ir.Messages|ir.Unknown) != 0 {
		d.barrier = "may send or wait for messages"
	}
	for pos := range p.oracle.Written(call.Lparen) {
		d.assigned[pos] = true
	}
	if b := p.byCall[call]; b != nil && len(b.versions) == 1 && !hasUnknownArrays(b.versions[0]) {
		result, whole := b.versions[0], always && !isSliced(p.view, f, call.Args[0])
		for _, array := range result.Updated {
			for _, access := range result.Updates[array] {
				d.updates = append(d.updates, update{access.Pos, array.Name, p.subjectOf(array).roots, whole && result.Overwritten[array]})
			}
		}
	} else if effects&ir.Updates != 0 {
		u, reach := update{pos: p.view.Fset.Position(call.Pos()), roots: make(variables)}, ast.Expr(call)
		if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && replacesAll(callee) && f.Info.Selections[method].Kind() == types.MethodVal {
			reach, u.name, u.complete = method.X, types.ExprString(method.X), always
		}
		if p.addRoots(u.roots, reach) {
			u.roots = nil
		}
		d.updates = append(d.updates, u)
	}
}

// replacesAll reports whether a method overwrites all of its array, and no other.
func replacesAll(callee types.Object) bool {
	return view.In(callee, view.Par) && (callee.Name() == "Fill" || callee.Name() == "Copy")
}

// addRoots adds the variables that e mentions and that may lead to an array,
// and those that they were made from. It reports whether one is a closure,
// which has its own.
func (p *planner) addRoots(roots variables, e ast.Expr) (closure bool) {
	info := p.view.File(e.Pos()).Info
	ast.Inspect(e, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		if v, ok := info.Uses[id].(*types.Var); ok && !v.IsField() {
			closure = p.addRoot(roots, v) || closure
		}
		return true
	})
	return closure
}

func (p *planner) addRoot(roots variables, v types.Object) (closure bool) {
	if roots[v.Pos()] != nil || !mayLeadToArray(v.Type()) {
		return false
	}
	roots[v.Pos()] = v
	switch value := p.view.Variable(v).Value.(type) {
	case nil:
	case *ast.CallExpr:
		// A function that is given one array and returns another has most likely made it.
		if !isData(v.Type()) {
			closure = p.addRoots(roots, value)
		}
	default:
		closure = p.addRoots(roots, value)
	}
	_, isFunc := v.Type().Underlying().(*types.Signature)
	return closure || isFunc
}

func isData(t types.Type) bool {
	named := scope.NamedOf(t)
	return named != nil && view.In(named.Obj(), view.Par) && (strings.HasPrefix(named.Obj().Name(), "Array") || named.Obj().Name() == "Lists")
}

func mayLeadToArray(t types.Type) bool {
	if named := scope.NamedOf(t); named != nil && view.In(named.Obj(), view.Par) {
		return isData(t)
	}
	_, basic := t.Underlying().(*types.Basic)
	return !basic
}

func hasUnknownArrays(v *version) bool {
	for _, arc := range v.Arcs {
		if arc.Array == nil {
			return true
		}
	}
	return false
}

// isSliced reports whether a domain is evidently a part of a larger one.
func isSliced(v *view.View, f *view.File, domain ast.Expr) bool {
	switch e := ast.Unparen(domain).(type) {
	case *ast.CallExpr:
		callee := typeutil.Callee(f.Info, e)
		return !view.In(callee, view.Par) || callee.Name() == "Slice"
	case *ast.Ident:
		if facts := v.Variable(f.Info.Uses[e]); facts.Value != nil && facts.Fixed() && v.File(facts.Value.Pos()) == f {
			return isSliced(v, f, facts.Value)
		}
	}
	return false
}

// A subject is an array, as the statements around its block may name it.
type subject struct {
	name    string
	own     map[token.Pos]bool // the variables that the block reaches it through
	roots   variables          // and those that they were made from
	swapped map[token.Pos]bool // variables whose values they get later
	global  bool
}

func (p *planner) subjectOf(a *ir.Array) subject {
	s := subject{name: a.Name, own: make(map[token.Pos]bool), roots: make(variables)}
	a.Origin.Each(func(e *ir.Expr) {
		if e.Kind == ir.Outer && mayLeadToArray(e.Type) {
			s.own[e.Declared().Pos()], s.global = true, s.global || e.Declared().Parent() == e.Declared().Pkg().Scope()
			p.addRoot(s.roots, e.Declared())
		}
	})
	return s
}

// changes reports whether an update may be of an array.
func (u update) changes(s subject) bool {
	if u.roots == nil || u.name == "" && s.global {
		return true
	}
	for root := range u.roots {
		// Two paths from a struct are taken to be two arrays, if they end differently.
		if s.swapped[root] || s.roots[root] != nil && (u.name == "" || isData(s.roots[root].Type()) || lastName(u.name) == lastName(s.name)) {
			return true
		}
	}
	return false
}

func lastName(path string) string { return path[strings.LastIndex(path, ".")+1:] }
