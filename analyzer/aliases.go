package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

type variables map[token.Pos]types.Object

// aliases are the ways in which the statements around a block may name one of its arrays.
type aliases struct {
	name    string
	own     map[token.Pos]bool // the variables that the block reaches it through
	roots   variables          // and those that they were made from
	swapped map[token.Pos]bool // variables whose values they get later
	global  bool
}

func (p *planner) aliasesOf(a *ir.Array) aliases {
	s := aliases{name: a.Name, own: make(map[token.Pos]bool), roots: make(variables)}
	a.Origin.Each(func(e *ir.Expr) {
		if e.Kind == ir.Outer && mayLeadToArray(e.Type) {
			s.own[e.Declared().Pos()], s.global = true, s.global || e.Declared().Parent() == e.Declared().Pkg().Scope()
			p.addRoot(s.roots, e.Declared())
		}
	})
	return s
}

// changes reports whether an update may be of an array.
func (u update) changes(s aliases) bool {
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
	return named != nil && view.In(named.Obj(), knowledge.Par) && (strings.HasPrefix(named.Obj().Name(), "Array") || named.Obj().Name() == "Lists")
}

func mayLeadToArray(t types.Type) bool {
	if named := scope.NamedOf(t); named != nil && view.In(named.Obj(), knowledge.Par) {
		return isData(t)
	}
	_, basic := t.Underlying().(*types.Basic)
	return !basic
}
