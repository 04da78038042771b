package analyzer

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A reduction's messages travel while blocks run that put nothing. The runtime starts them at the first
// such block after the last Put, and a Take moves down to where its value is first used:
//
//	par.For(d, sumSquares)            par.For(d, sumSquares)
//	par.For(d, moveX)                 par.For(d, moveX) // puts nothing
//	norm := squares.Take()            par.For(d, moveY) // puts nothing
//	par.For(d, moveY)                 norm := squares.Take()
//	scale(norm)                       scale(norm)

// markPutless marks the blocks that may run between a Put and a Take, both of which repeat.
func (p *planner) markPutless(files []*view.File) {
	repeats := false
	for _, f := range files {
		for n := range ast.Preorder(f.AST) {
			if call, ok := n.(*ast.CallExpr); ok && !repeats && knowledge.Of(typeutil.Callee(f.Info, call)).Is(knowledge.Reduces) {
				repeats = p.oracle.Repeats(call.Lparen)
			}
		}
	}
	for _, b := range p.blocks {
		if repeats && !b.copied && p.oracle.Repeats(b.call.Lparen) && p.oracle.Call(b.call.Lparen)&(ir.Puts|ir.Unknown) == 0 {
			for _, k := range b.kernels() {
				k.PutsNothing = true
			}
		}
	}
}

// An overlapper moves the Takes of one file.
type overlapper struct {
	*planner
	file   *view.File
	codeOf func(*view.File) *loop.Edits
	passed map[ast.Node][]*block // by function; nil if a reduction cannot pass it
}

// overlapTakes moves each Take down, where that lets it pass a block.
func (p *planner) overlapTakes(f *view.File, codeOf func(*view.File) *loop.Edits) {
	o := &overlapper{p, f, codeOf, make(map[ast.Node][]*block)}
	ast.PreorderStack(f.AST, nil, func(n ast.Node, stack []ast.Node) bool {
		list := statementsOf(n)
		moved := make(map[ast.Stmt]bool)
		for at, s := range slices.Backward(list) {
			if reducer := o.takenIn(s); reducer != nil {
				o.overlap(list, at, reducer, moved, stack)
			}
		}
		return true
	})
}

func (o *overlapper) overlap(list []ast.Stmt, at int, reducer ast.Expr, moved map[ast.Stmt]bool, stack []ast.Node) {
	take, last := list[at], ast.Stmt(nil)
	var passed []*block
	results, movable := o.resultsOf(take, stack)
	for _, s := range list[at+1 : min(at+1+lookBack, len(list))] {
		blocks, ok := o.passes(s)
		if moved[s] && movable && !o.mentions(s, results) && !o.changes(s, take) {
			continue // which keeps its place after this one
		} else if !movable || !ok || declares(s) || o.mayTerminate(s) || o.changes(s, take) || o.mentions(s, results) || o.prefetchesWith(s, results) {
			break
		} else if len(blocks) > 0 {
			last, passed = s, append(passed, blocks...)
		}
	}
	if passed == nil || o.overtakes(list[at+1:], last, o.codeOf(o.file)) {
		return
	}
	o.codeOf(o.file).Moved[o.file.Offset(take.Pos())], moved[take] = o.file.Offset(last.Pos()), true
	position := o.view.Fset.Position(take.Pos())
	for _, b := range passed {
		b.note(plan.Note{Optimization: plan.Overlap.String(), Pos: position, Text: fmt.Sprintf("runs while the messages of %s.Take travel", types.ExprString(reducer))})
	}
}

// overtakes reports whether a Take that moves down to after some statement would pass another that has been moved.
func (o *overlapper) overtakes(later []ast.Stmt, last ast.Stmt, code *loop.Edits) bool {
	return slices.ContainsFunc(later, func(s ast.Stmt) bool {
		to, moved := code.Moved[o.file.Offset(s.Pos())]
		return moved && to < o.file.Offset(last.Pos())
	})
}

// takenIn returns the reducer of the first Take that an assignment is sure to make, if that is a variable or a field and nothing puts before it.
func (o *overlapper) takenIn(s ast.Stmt) (reducer ast.Expr) {
	if _, assigns := s.(*ast.AssignStmt); !assigns {
		return nil
	}
	sure := true
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BinaryExpr:
			sure = sure && n.Op != token.LAND && n.Op != token.LOR
		case *ast.CallExpr:
			if method, ok := n.Fun.(*ast.SelectorExpr); ok && o.knownOf(n).Is(knowledge.Reduces) {
				if reducer == nil && isPath(method.X) && o.file.Info.Selections[method].Kind() == types.MethodVal && isPointer(o.file.Info.TypeOf(method.X)) {
					// After a panic on the way, it would never be made. And ranks that
					// make it in different places would not make it at the same step.
					reducer, sure = method.X, sure && !o.oracle.MayRecover(n.Lparen) && !o.oracle.RunsApart(n.Lparen)
				}
			} else if o.oracle.Call(n.Lparen)&(ir.Puts|ir.Collective|ir.Gets|ir.Messages|ir.Unknown) != 0 {
				sure = false
			}
		}
		return true
	})
	if !sure {
		return nil
	}
	return reducer
}

// isPointer reports whether t points to one of par's types.
func isPointer(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.Pointer)
	return ok && scope.IsDistributed(t)
}

func isPath(e ast.Expr) bool {
	if field, ok := e.(*ast.SelectorExpr); ok {
		return isPath(field.X)
	}
	_, ok := e.(*ast.Ident)
	return ok
}

func (o *overlapper) knownOf(call *ast.CallExpr) knowledge.Func {
	return knowledge.Of(typeutil.Callee(o.view.File(call.Pos()).Info, call))
}

// passes reports whether a reduction can be under way during a statement, and returns the blocks that it runs.
func (o *overlapper) passes(s ast.Stmt) (blocks []*block, ok bool) {
	if o.effectsOf(o.file, s).barrier != "" {
		return nil, false
	}
	return o.blocksIn(s)
}

// blocksIn is passes for any code: that puts nothing, sends nothing outside its blocks, and looks at no clock.
func (o *overlapper) blocksIn(code ast.Node) (blocks []*block, ok bool) {
	ok = true
	ast.Inspect(code, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
			ok = false
		case *ast.UnaryExpr:
			ok = ok && n.Op != token.ARROW
		case *ast.RangeStmt:
			ok = ok && ir.RangeEffects(o.view.File(n.Pos()).Info.TypeOf(n.X))&ir.Writes == 0
		case *ast.CallExpr:
			called, passable := o.blocksOf(n)
			blocks, ok = append(blocks, called...), ok && passable
		}
		return ok
	})
	return blocks, ok
}

func (o *overlapper) blocksOf(call *ast.CallExpr) (blocks []*block, ok bool) {
	effects := o.oracle.Call(call.Lparen)
	if b := o.byCall[call]; b != nil || effects&(ir.Puts|ir.Messages|ir.Unknown) != 0 {
		return []*block{b}, b != nil && b.versions != nil && b.versions[0].Kernel.PutsNothing && effects&ir.Messages == 0
	} else if effects&^(ir.Reads|ir.Varies|ir.Panics) == 0 {
		return nil, true
	}
	callees, ok := o.oracle.Callees(call.Lparen)
	for _, f := range callees {
		if _, seen := o.passed[f]; !seen && view.BodyOf(f) != nil && o.view.File(f.Pos()) != nil {
			o.passed[f] = nil // for recursion
			if inner, passable := o.blocksIn(view.BodyOf(f)); passable {
				o.passed[f] = append([]*block{}, inner...)
			}
		}
		blocks, ok = append(blocks, o.passed[f]...), ok && o.passed[f] != nil
	}
	named := typeutil.StaticCallee(o.view.File(call.Pos()).Info, call)
	return blocks, ok && callees != nil && (named == nil || o.view.Decl(named) != nil)
}

// changes reports whether a statement may assign a variable or a field that some code names.
func (o *overlapper) changes(s ast.Stmt, code ast.Node) (found bool) {
	assigned := o.effectsOf(o.file, s).assigned
	ast.Inspect(code, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && o.file.Info.Uses[id] != nil {
			used, isVariable := o.file.Info.Uses[id].(*types.Var)
			found = found || assigned[o.file.Info.Uses[id].Pos()] || isVariable && o.view.Variable(used).Addressed
		}
		return true
	})
	return found
}

func (o *overlapper) mentions(code ast.Node, objects []types.Object) (found bool) {
	ast.Inspect(code, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		found = found || id != nil && slices.Contains(objects, o.file.Info.Uses[id])
		return !found
	})
	return found
}

func declares(s ast.Stmt) bool {
	assignment, ok := s.(*ast.AssignStmt)
	_, isDeclaration := s.(*ast.DeclStmt)
	return isDeclaration || ok && assignment.Tok == token.DEFINE
}

// mayTerminate reports whether a statement may be what spares its function a return, so that nothing can follow it.
func (o *overlapper) mayTerminate(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ForStmt:
			found = found || n.Cond == nil
		case *ast.Ident:
			found = found || o.file.Info.Uses[n] == types.Universe.Lookup("panic")
		}
		return !found
	})
	return found
}

// prefetchesWith reports whether a request that has been raised to a statement may use some variables.
func (o *overlapper) prefetchesWith(s ast.Stmt, variables []types.Object) bool {
	return slices.ContainsFunc(o.edits.Of(o.file).Prefetches, func(p ir.Prefetch) bool {
		return p.Offset == o.file.Offset(s.Pos()) && slices.ContainsFunc(o.blocks, func(b *block) bool { return b.Pos == p.Block && o.mentions(b.call, variables) })
	})
}

// resultsOf returns the variables that a statement sets, and reports whether it only computes those, and
// only code that names them can tell.
func (o *overlapper) resultsOf(s ast.Stmt, stack []ast.Node) (results []types.Object, movable bool) {
	assignment, movable := s.(*ast.AssignStmt)
	if !movable || assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN {
		return nil, false
	}
	info := o.file.Info
	for _, target := range assignment.Lhs {
		id, ok := target.(*ast.Ident)
		if !ok || info.Defs[id] == nil && id.Name != "_" && !o.isPrivate(info.Uses[id], stack) {
			return nil, false
		} else if id.Name != "_" {
			results = append(results, info.ObjectOf(id))
		}
	}
	for _, value := range assignment.Rhs {
		movable = movable && o.onlyComputes(value)
	}
	return results, movable
}

// onlyComputes reports whether an expression cannot fail, and reads only reducers and variables that it names.
func (o *overlapper) onlyComputes(e ast.Expr) bool {
	info := o.file.Info
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return true
	case *ast.BinaryExpr:
		return ir.IsBasic(info.TypeOf(e), types.IsFloat) && o.onlyComputes(e.X) && o.onlyComputes(e.Y)
	case *ast.CallExpr:
		if method, ok := e.Fun.(*ast.SelectorExpr); ok && o.knownOf(e).Is(knowledge.Reduces) {
			return isPath(method.X) && len(e.Args) == 0
		}
		converts := info.Types[e.Fun].IsType() && ir.IsBasic(info.TypeOf(e), types.IsNumeric)
		return (converts || typeutil.StaticCallee(info, e) != nil && o.oracle.Call(e.Lparen) == 0) &&
			!slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !o.onlyComputes(arg) })
	}
	return info.Types[e].Value != nil
}

// isPrivate reports whether a variable belongs to the innermost function of a stack, and no code can use it but that and its blocks.
func (o *overlapper) isPrivate(v types.Object, stack []ast.Node) bool {
	for _, function := range slices.Backward(stack) {
		switch function.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			private := v != nil && function.Pos() <= v.Pos() && v.Pos() < function.End() && !o.view.Variable(v).Addressed
			ast.PreorderStack(view.BodyOf(function), nil, func(n ast.Node, around []ast.Node) bool {
				if _, isLiteral := n.(*ast.FuncLit); isLiteral {
					call, _ := around[len(around)-1].(*ast.CallExpr)
					private = private && (o.byCall[call] != nil || !o.mentions(n, []types.Object{v}))
					return false
				}
				return private
			})
			return private
		}
	}
	return false
}
