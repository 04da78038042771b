package lower

import (
	"go/ast"
	"go/token"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// closure keeps a function literal as text, with its names resolved. It must
// not touch distributed data.
func (l *lowerer) closure(e *ast.FuncLit) *ir.Expr {
	var x *ir.Expr
	l.within(newFrame(l.file, l.frame), func() { x = l.verbatim(e) })
	return x
}

// opaqueStmt does the same for a statement that the IR has no form for.
func (l *lowerer) opaqueStmt(s ast.Stmt, what string) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt, *ast.DeferStmt, *ast.LabeledStmt:
			l.refuse(n, "set a variable in it, and act on that afterwards", "control leaves %s", what)
		case *ast.BranchStmt:
			if n.Label != nil || n.Tok == token.CONTINUE {
				l.refuse(n, "set a variable in it, and act on that afterwards", "control leaves %s", what)
			}
		}
		_, literal := n.(*ast.FuncLit)
		return !literal
	})
	x := l.verbatim(s)
	x.Effects = ir.Writes | ir.Varies | ir.Panics | ir.Loops
	l.emit(&ir.Stmt{Kind: ir.Eval, Rhs: []*ir.Expr{x}})
}

func (l *lowerer) verbatim(root ast.Node) *ir.Expr { return l.verbatimPart(root, root) }

// verbatimPart keeps the text of a stretch that holds all of root's expressions.
func (l *lowerer) verbatimPart(root, stretch ast.Node) *ir.Expr {
	if id := l.acrossTrips(root); id != nil {
		l.refuse(id, "raise the go line to 1.22 or later", "all trips of a loop share %s, as they would not in code that is moved to the block", id.Name)
	}
	l.opaque++
	defer func() { l.opaque-- }()
	var operands []ast.Expr
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GenDecl:
			if n.Tok != token.VAR {
				l.refuse(n, "move the declaration out of it", "a function literal or type switch declares a %s", n.Tok)
			}
		case *ast.LabeledStmt:
			ast.Inspect(n.Stmt, visit)
			return false
		case *ast.BranchStmt:
			return false
		case *ast.Ellipsis:
		case ast.Expr:
			if literal, ok := root.(*ast.FuncLit); !ok || n != literal && n != literal.Type {
				operands = append(operands, n)
				return false
			}
		}
		return true
	}
	ast.Inspect(root, visit)
	x := l.template(ir.Closure, stretch, operands...)
	for k, operand := range operands {
		// They may be there for a composite literal in a header.
		if _, ok := operand.(*ast.ParenExpr); ok {
			x.Source.Text[k], x.Source.Text[k+1] = x.Source.Text[k]+"(", ")"+x.Source.Text[k+1]
		}
	}
	return x
}
