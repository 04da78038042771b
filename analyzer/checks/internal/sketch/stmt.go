package sketch

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

func (l *lowerer) stmts(list []ast.Stmt) *Node {
	all := seq()
	for _, s := range list {
		all.Kids = append(all.Kids, l.stmt(s))
	}
	return all
}

func (l *lowerer) stmt(s ast.Stmt) *Node {
	switch s := s.(type) {
	case *ast.BlockStmt:
		return l.stmts(s.List)
	case *ast.ExprStmt:
		return l.expr(s.X)
	case *ast.DeclStmt:
		return l.declarations(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			return l.assignAll(s.Lhs, s.Rhs)
		}
		return l.update(s.Lhs[0], s.Tok, s.Tok-token.ADD_ASSIGN+token.ADD, l.expr(s.Rhs[0]), s)
	case *ast.IncDecStmt:
		return l.update(s.X, s.Tok, s.Tok-token.INC+token.ADD, &Node{Op: Const, N: 1}, s)
	case *ast.SendStmt:
		return l.at(s, &Node{Op: Builtin, Name: "send", Kids: []*Node{l.expr(s.Chan), l.expr(s.Value)}})
	case *ast.GoStmt:
		return l.later(Go, s.Call)
	case *ast.DeferStmt:
		return l.later(Defer, s.Call)
	case *ast.ReturnStmt:
		return l.leave(s)
	case *ast.BranchStmt:
		return l.jump(s)
	case *ast.IfStmt:
		return l.branch(s)
	case *ast.LabeledStmt:
		return l.breakable(s.Stmt, s.Label.Name)
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return l.breakable(s, "")
	}
	return seq()
}

func (l *lowerer) declarations(decl *ast.GenDecl) *Node {
	all := seq()
	if decl.Tok != token.VAR {
		return all
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
			if v := l.info.Defs[name]; v != nil && spec.Values == nil {
				all.Kids = append(all.Kids, l.declare(v, zero(v.Type())))
			}
		}
		if spec.Values != nil {
			all.Kids = append(all.Kids, l.assignAll(names, spec.Values))
		}
	}
	return all
}

// spread evaluates some expressions, or one with several results, ahead of any use of the values.
func (l *lowerer) spread(list []ast.Expr, count int) (first *Node, values []*Node) {
	first = seq()
	for _, e := range list {
		declaration, use := l.temporary(l.expr(e))
		first.Kids, values = append(first.Kids, declaration), append(values, use)
	}
	if len(list) == count {
		return first, values
	}
	whole := values[0]
	if _, isCall := ast.Unparen(list[0]).(*ast.CallExpr); !isCall {
		return first, []*Node{whole, node(Mix)} // v, ok
	}
	values = nil
	for k := range count {
		values = append(values, &Node{Op: Field, Name: strconv.Itoa(k), Kids: []*Node{whole}})
	}
	return first, values
}

func (l *lowerer) assignAll(targets, sources []ast.Expr) *Node {
	if len(targets) == 1 {
		return l.assign(targets[0], l.expr(sources[0]))
	}
	all, values := l.spread(sources, len(targets))
	for k, target := range targets {
		all.Kids = append(all.Kids, l.assign(target, values[k]))
	}
	return all
}

func (l *lowerer) assign(target ast.Expr, value *Node) *Node {
	if id, ok := ast.Unparen(target).(*ast.Ident); ok {
		if id.Name == "_" {
			return value
		} else if v := l.info.Defs[id]; v != nil {
			return l.declare(v, value)
		}
	}
	return l.at(target, &Node{Op: Assign, Tok: token.ASSIGN, Name: types.ExprString(target), Kids: []*Node{l.bare(target), value}})
}

// update lowers x op= y. The Binary node has None in place of x, which is evaluated once.
func (l *lowerer) update(target ast.Expr, tok, op token.Token, operand *Node, s ast.Stmt) *Node {
	value := l.at(s, &Node{Op: Binary, Tok: op, Flags: operands(l.info.TypeOf(target)), Kids: []*Node{node(None), operand}})
	return l.at(target, &Node{Op: Assign, Tok: tok, Name: types.ExprString(target), Kids: []*Node{l.bare(target), value}})
}

func (l *lowerer) later(op Op, call *ast.CallExpr) *Node {
	if n := l.bare(call); n.Op == Call {
		return node(op, n)
	}
	return seq()
}

func (l *lowerer) leave(s *ast.ReturnStmt) *Node {
	all, results := seq(), make([]*Node, len(l.results))
	for k, result := range l.results {
		results[k] = &Node{Op: Var, N: result.N}
	}
	var values []*Node
	if len(s.Results) == 1 && len(results) == 1 {
		values = []*Node{l.expr(s.Results[0])}
	} else if len(s.Results) > 0 {
		all, values = l.spread(s.Results, len(results))
	}
	for k, value := range values {
		all.Kids = append(all.Kids, &Node{Op: Assign, Tok: token.ASSIGN, Kids: []*Node{results[k], value}})
	}
	exit := &Node{Op: Return, Flags: flag(OnError, l.onError)}
	if l.failure {
		exit.Kids = results[len(results)-1:]
	}
	all.Kids = append(all.Kids, l.at(s, exit))
	return all
}

func (l *lowerer) jump(s *ast.BranchStmt) *Node {
	for _, t := range slices.Backward(l.targets) {
		label := t.end
		if s.Tok == token.CONTINUE {
			label = t.next
		}
		if s.Tok != token.GOTO && label != 0 && (s.Label == nil || s.Label.Name == t.name) {
			return l.at(s, &Node{Op: Jump, N: label, Flags: flag(OnError, l.onError)})
		}
	}
	return node(Stop)
}

func flag(f Flags, set bool) Flags {
	if set {
		return f
	}
	return 0
}
