package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// stmtEffects is what a statement outside blocks does, as far as a later block cares.
// It goes by names, so it can miss an alias. That costs only a wasted request,
// since a sink compares versions.
type stmtEffects struct {
	assigned map[token.Pos]bool // variables and fields
	updates  []update
	work     bool   // it takes time that a request could overlap
	barrier  string // why no request may rise above it
}

// An update is a place where distributed data may change.
type update struct {
	pos      token.Position
	name     string    // of the array, if it is known
	roots    variables // the variables through which it may be reached; nil for any
	complete bool      // every element is replaced
}

func (p *planner) effectsOf(f *view.File, s ast.Stmt) *stmtEffects {
	effects := p.effects[s]
	if effects != nil {
		return effects
	}
	effects = &stmtEffects{assigned: make(map[token.Pos]bool)}
	p.effects[s] = effects
	ast.PreorderStack(s, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false // a call that reaches it has its effects
		case *ast.Ident:
			if obj := f.Info.Defs[n]; obj != nil {
				effects.assigned[obj.Pos()] = true
			}
		case *ast.AssignStmt:
			effects.assign(f, n.Lhs...)
		case *ast.IncDecStmt:
			effects.assign(f, n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				effects.assign(f, n.X)
			}
		case *ast.RangeStmt:
			effects.work = true
			effects.assign(f, n.Key, n.Value)
		case *ast.ForStmt:
			effects.work = true
		case *ast.GenDecl:
			if n.Tok != token.VAR && len(stack) == 1 {
				effects.barrier = "declares a " + n.Tok.String()
			}
		case *ast.LabeledStmt:
			effects.barrier = "has a label"
		case *ast.ReturnStmt:
			effects.barrier = "may return before the block"
		case *ast.BranchStmt:
			if !staysWithin(n, stack) {
				effects.barrier = "may skip the block"
			}
		case *ast.CallExpr:
			p.noteCall(effects, f, n, len(stack) == 1)
		}
		return true
	})
	return effects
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

func (effects *stmtEffects) assign(f *view.File, targets ...ast.Expr) {
	for _, target := range targets {
		if field, ok := ast.Unparen(target).(*ast.SelectorExpr); ok {
			effects.assigned[f.Info.Uses[field.Sel].Pos()] = true
		} else if index, ok := ast.Unparen(target).(*ast.IndexExpr); ok {
			effects.assign(f, index.X)
		} else if root, _ := view.Root(f.Info, target); root != nil {
			effects.assigned[root.Pos()] = true
		}
	}
}

func (p *planner) noteCall(effects *stmtEffects, f *view.File, call *ast.CallExpr, always bool) {
	if tv := f.Info.Types[call.Fun]; tv.IsType() || tv.IsBuiltin() {
		return
	}
	called, callee := p.oracle.Call(call.Lparen), typeutil.Callee(f.Info, call)
	effects.work = effects.work || !view.In(callee, knowledge.Par) || p.byCall[call] != nil || knowledge.Of(callee).IsAny(knowledge.Reduces|knowledge.Prints)
	if called&(ir.Messages|ir.Unknown) != 0 {
		effects.barrier = "may send or wait for messages"
	}
	for pos := range p.oracle.Written(call.Lparen) {
		effects.assigned[pos] = true
	}
	if b := p.byCall[call]; b != nil && b.usual() == 1 && !b.kind().Over.Lends() && !hasUnknownArrays(b.versions[0]) {
		result, whole := b.versions[0], always && b.kind().Over == knowledge.Indices && !isSliced(p.view, f, call.Args[0])
		for _, array := range result.Updated {
			for _, access := range result.Updates[array] {
				effects.updates = append(effects.updates, update{ir.AsWritten(access.Pos), array.Name, p.aliasesOf(array).roots, whole && result.Overwritten[array]})
			}
		}
	} else if called&ir.Updates != 0 {
		u, reach := update{pos: p.view.Fset.Position(call.Pos()), roots: make(variables)}, ast.Expr(call)
		if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && knowledge.Of(callee).Is(knowledge.Replaces) && f.Info.Selections[method].Kind() == types.MethodVal {
			reach, u.name, u.complete = method.X, types.ExprString(method.X), always
		}
		if p.addRoots(u.roots, reach) {
			u.roots = nil
		}
		effects.updates = append(effects.updates, u)
	}
}

func hasUnknownArrays(v *version) bool {
	for _, arc := range v.Dependences {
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
		return !view.In(callee, knowledge.Par) || knowledge.Of(callee).Is(knowledge.Narrows)
	case *ast.Ident:
		if facts := v.Variable(f.Info.Uses[e]); facts.Value != nil && facts.Fixed() && v.File(facts.Value.Pos()) == f {
			return isSliced(v, f, facts.Value)
		}
	}
	return false
}
