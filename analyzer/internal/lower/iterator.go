package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A yield is the body of a range over a function, which takes the place of
// each call of the iterator's callback.
type yield struct {
	loop  *ast.RangeStmt
	label string
	frame *frame
	exit  *ir.Label

	// prompt holds the calls after which the iterator returns at once if told
	// to stop. Only there can the body simply jump out.
	prompt map[*ast.CallExpr]bool
}

func (l *lowerer) rangeFunc(s *ast.RangeStmt, label string) {
	iterator := l.resolve(s.X)
	if iterator == nil {
		iterator = l.produced(s.X)
	}
	if iterator == nil || iterator.body == nil || iterator.params()[0] == nil ||
		!l.View.Variable(iterator.file.Info.Defs[iterator.params()[0]]).Fixed() {
		l.refuse(s, "range over a slice, or over a function of this module that returns one function literal",
			"the loop touches distributed data, and the iterator %s cannot be inlined", l.source(s.X))
	}
	y := &yield{s, label, l.frame, &ir.Label{Name: labelName(label, "loop")}, promptCalls(iterator.body)}
	call := &ast.CallExpr{Fun: s.X, Lparen: s.For}
	body := l.inline(iterator, func() []argument { return []argument{{fn: &thunk{yield: y}}} }, call).Body()
	// Jumps of the loop's body must not stay hidden in the iterator's expressions.
	l.emitScope(y.exit, ir.Extractor{NewVar: l.Scope.NewVar}.List(body))
}

// promptCalls finds the calls in "if !f(...) { return }", and those that end the function.
func promptCalls(body *ast.BlockStmt) map[*ast.CallExpr]bool {
	calls := make(map[*ast.CallExpr]bool)
	var failing func(cond ast.Expr)
	failing = func(cond ast.Expr) {
		switch e := ast.Unparen(cond).(type) {
		case *ast.BinaryExpr:
			if e.Op == token.LOR {
				failing(e.X)
			}
			failing(e.Y)
		case *ast.UnaryExpr:
			if call, ok := ast.Unparen(e.X).(*ast.CallExpr); ok && e.Op == token.NOT {
				calls[call] = true
			}
		}
	}
	ast.Inspect(body, func(n ast.Node) bool {
		if s, ok := n.(*ast.IfStmt); ok && len(s.Body.List) == 1 {
			if _, returns := s.Body.List[0].(*ast.ReturnStmt); returns {
				failing(s.Cond)
			}
		}
		_, literal := n.(*ast.FuncLit)
		return !literal
	})
	var last func(list []ast.Stmt)
	last = func(list []ast.Stmt) {
		if len(list) == 0 {
			return
		}
		switch s := list[len(list)-1].(type) {
		case *ast.IfStmt:
			last(s.Body.List)
		case *ast.ExprStmt:
			if call, ok := s.X.(*ast.CallExpr); ok {
				calls[call] = true
			}
		}
	}
	last(body.List)
	return calls
}

// yieldTo inlines the loop's body. If control comes back, the loop goes on.
func (l *lowerer) yieldTo(y *yield, call *ast.CallExpr) *ir.Expr {
	next := &ir.Label{Name: "trip"}
	body := l.collect(func() {
		s := &ir.Stmt{Kind: ir.Assign, Op: y.loop.Tok, Rhs: l.values(call.Args)}
		params := ir.Core(l.typeOf(call.Fun)).(*types.Signature).Params()
		l.active = append(l.active, y.loop)
		l.within(y.frame, func() {
			for k := range s.Rhs {
				s.Rhs[k] = l.convert(s.Rhs[k], params.At(k).Type())
				if target := []ast.Expr{y.loop.Key, y.loop.Value}[k]; target != nil {
					s.Lhs = append(s.Lhs, l.expr(target))
				} else {
					s.Lhs = append(s.Lhs, ir.Blank())
				}
			}
			if s.Op == token.ILLEGAL {
				s.Op = token.ASSIGN
			}
			if s.Lhs != nil {
				l.emit(s)
			}
			l.emitScope(next, l.withJumps(jumpTarget{y.label, y.exit, next, true}, func() { l.list(y.loop.Body.List) }))
		})
		l.leave()
	})
	if !y.prompt[call] && ir.JumpsOut(body) {
		l.refuse(call, "write it as: if !"+l.source(call.Fun)+"(...) { return }", "the loop may stop early, and the iterator does more after that")
	}
	return ir.Inlining(l.source(call.Fun), body, types.Typ[types.Bool], l.boolean(true))
}
