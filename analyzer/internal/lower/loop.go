package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func (l *lowerer) forStmt(s *ast.ForStmt, label string) {
	counter, first, trips := l.constantLoop(s)
	if counter != nil && l.Unroll[s] {
		l.unroll(s.Body, label, trips, func(trip int64) { l.defineAs(counter, ir.Int(first+trip)) })
		return
	}
	before := len(*l.out)
	l.header(s, s.Init)
	shared := s.Init != nil && l.acrossTrips(s.Init) != nil
	if len(*l.out) > before {
		(*l.out)[len(*l.out)-1].Init = !shared
	}
	if counter != nil {
		l.block.Unrollable[l.bindings[counter.Pos()].value.AsVar()] = s
	}
	loop := &ir.Stmt{Kind: ir.For}
	if s.Cond != nil {
		loop.Rhs = []*ir.Expr{l.expr(s.Cond)}
	}
	l.loopBody(l.emit(loop), s.Body, label)
	loop.Post = l.collect(func() { l.stmt(s.Post, "") })

	// The counter will be declared before the loop, so it is no longer one per trip.
	if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE && !shared {
		for _, name := range init.Lhs {
			if b := l.bindings[name.Pos()]; b.value != nil && b.value.AsVar() != nil && b.value.AsVar().Escapes && l.outlivesTrip(s.Body, name.Pos()) {
				l.refuse(name, "copy it to a variable in the loop's body", "a closure or pointer may keep the loop variable %s", l.source(name))
			}
		}
	}
}

// acrossTrips returns a variable declared in n that all trips of its loop share, if any.
func (l *lowerer) acrossTrips(n ast.Node) *ast.Ident {
	for id, obj := range definedIn(l.file.Info, n) {
		if l.View.Variable(obj).AcrossTrips {
			return id
		}
	}
	return nil
}

// outlivesTrip is false if a variable escapes only to literals that are given straight to a call.
func (l *lowerer) outlivesTrip(body *ast.BlockStmt, variable token.Pos) (outlives bool) {
	passed := make(map[ast.Node]bool)
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			for _, arg := range n.Args {
				passed[arg] = !l.file.Info.Types[n.Fun].IsBuiltin()
			}
		case *ast.Ident:
			if obj := l.file.Info.Uses[n]; obj != nil && obj.Pos() == variable {
				for _, outer := range stack {
					unary, _ := outer.(*ast.UnaryExpr)
					_, literal := outer.(*ast.FuncLit)
					outlives = outlives || (literal || unary != nil && unary.Op == token.AND) && !passed[outer]
				}
			}
		}
		return true
	})
	return outlives
}

func (l *lowerer) loopBody(loop *ir.Stmt, body *ast.BlockStmt, label string) {
	loop.Target = &ir.Label{Name: labelName(label, "loop")}
	loop.Body = l.withJumps(jumpTarget{label: label, exit: loop.Target, next: loop.Target}, func() { l.list(body.List) })
}

// constantLoop recognizes "for v := first; v < bound; v++" with few trips.
func (l *lowerer) constantLoop(s *ast.ForStmt) (counter *ast.Ident, first, trips int64) {
	init, _ := s.Init.(*ast.AssignStmt)
	cond, _ := s.Cond.(*ast.BinaryExpr)
	post, _ := s.Post.(*ast.IncDecStmt)
	if init == nil || cond == nil || post == nil || init.Tok != token.DEFINE || len(init.Lhs) != 1 || post.Tok != token.INC {
		return nil, 0, 0
	}
	counter = init.Lhs[0].(*ast.Ident)
	obj := l.file.Info.Defs[counter]
	is := func(e ast.Expr) bool {
		root, _ := view.Root(l.file.Info, e)
		return root != nil && root == obj
	}
	first, ok := l.intConstant(init.Rhs[0])
	end, bounded := l.intConstant(cond.Y)
	if cond.Op == token.LEQ {
		end++
	}
	ok = ok && bounded && is(cond.X) && is(post.X) && ir.IsInt(obj.Type()) && !l.View.Variable(obj).Addressed && !l.View.Variable(obj).AcrossTrips &&
		(cond.Op == token.LSS || cond.Op == token.LEQ) && end-first <= MaxUnrolled
	ast.Inspect(s.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				ok = ok && !is(target)
			}
		case *ast.IncDecStmt:
			ok = ok && !is(n.X)
		}
		return ok
	})
	if !ok {
		return nil, 0, 0
	}
	return counter, first, end - first
}

func (l *lowerer) intConstant(e ast.Expr) (int64, bool) {
	value := l.file.Info.Types[e].Value
	if value == nil || value.Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(value)
}

// unroll writes out each trip of a loop, after what start defines for it.
func (l *lowerer) unroll(body *ast.BlockStmt, label string, trips int64, start func(trip int64)) {
	exit := &ir.Label{Name: labelName(label, "loop")}
	l.emitScope(exit, l.collect(func() {
		for trip := range trips {
			if ir.Ends(*l.out) {
				return
			}
			next := &ir.Label{Name: "trip"}
			l.emitScope(next, l.withJumps(jumpTarget{label, exit, next, true}, func() {
				start(trip)
				l.list(body.List)
			}))
		}
	}))
}

// defineAs sets a variable of an unrolled trip.
func (l *lowerer) defineAs(name ast.Expr, value *ir.Expr) {
	id, _ := name.(*ast.Ident)
	if target := l.declare(id); target.AsVar() != nil {
		target.AsVar().Mutated = target.AsVar().Mutated && value.Kind != ir.Constant
		l.emit(ir.Define(target.AsVar(), l.convert(value, target.Type)))
	}
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt, label string) {
	if _, ok := ir.Core(l.typeOf(s.X)).(*types.Signature); ok && (l.file.Model || l.Oracle.Call(s.For)&ir.Touches != 0) {
		l.rangeFunc(s, label)
		return
	}
	trips, few := l.constantRange(s)
	if few && l.Unroll[s] {
		l.unrollRange(s, label, trips)
		return
	}
	loop := &ir.Stmt{Kind: ir.Range, Rhs: []*ir.Expr{l.expr(s.X)}}
	if _, ok := ir.Core(loop.Rhs[0].Type).(*types.Signature); ok && l.Oracle.Call(s.For)&(ir.Unknown|ir.Collective|ir.Messages) != 0 {
		l.refuse(s, "range over a known function", "the iterator %s may use distributed data", l.source(s.X))
	}
	copies := &ir.Stmt{Kind: ir.Assign, Op: token.ASSIGN}
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if e == nil {
			break
		}
		target := l.expr(e)
		shared := l.acrossTrips(e) != nil
		if shared {
			l.emitDeclare(target)
		}
		if (s.Tok == token.ASSIGN || shared) && target.Kind != ir.Underscore {
			if loop.Rhs[0].Kind == ir.Constant {
				loop.Rhs[0] = l.convert(loop.Rhs[0], loop.Rhs[0].Type)
			}
			copies.Lhs, target = append(copies.Lhs, target), ir.Ref(l.Scope.NewVar("next", target.Type))
			copies.Rhs = append(copies.Rhs, target)
		}
		if loop.Lhs = append(loop.Lhs, target); few {
			l.block.Unrollable[target.AsVar()] = s
		}
	}
	l.loopBody(l.emit(loop), s.Body, label)
	if copies.Lhs != nil {
		loop.Body = append([]*ir.Stmt{copies.At(loop)}, loop.Body...)
	}
}

func (l *lowerer) constantRange(s *ast.RangeStmt) (trips int64, few bool) {
	trips, few = l.intConstant(s.X)
	if array, ok := ir.Core(l.typeOf(s.X)).(*types.Array); ok {
		trips, few = array.Len(), true
	} else if elements := listed(s.X); elements != nil && ir.Countable(l.typeOf(s.X)) {
		trips, few = int64(len(elements)), true
	} else if !few {
		trips, few = l.lengthOf(s.X)
	}
	for _, e := range []ast.Expr{s.Key, s.Value} {
		if id, ok := e.(*ast.Ident); ok && l.file.Info.Defs[id] != nil {
			few = few && l.View.Variable(l.file.Info.Defs[id]).Fixed()
		}
	}
	return trips, few && trips <= MaxUnrolled && s.Tok == token.DEFINE
}

// listed returns the elements of a composite literal without keys.
func listed(e ast.Expr) []ast.Expr {
	if literal, ok := ast.Unparen(e).(*ast.CompositeLit); ok && !view.HasKeys(literal) {
		return literal.Elts
	}
	return nil
}

// lengthOf returns that of a slice variable, if it is known.
func (l *lowerer) lengthOf(e ast.Expr) (int64, bool) {
	id, _ := ast.Unparen(e).(*ast.Ident)
	obj := l.file.Info.Uses[id]
	if _, isSlice := ir.Core(l.typeOf(e)).(*types.Slice); !isSlice || obj == nil {
		return 0, false
	}
	b, bound := l.lookup(obj)
	if b.length != nil {
		return *b.length, true
	} else if bound && b.value.Kind == ir.Outer {
		obj = b.value.Declared()
	}
	return l.View.Length(obj)
}

func (l *lowerer) unrollRange(s *ast.RangeStmt, label string, trips int64) {
	var items []*ir.Expr
	if _, counted := l.intConstant(s.X); counted {
	} else if elements := listed(s.X); int64(len(elements)) == trips {
		for _, item := range l.exprs(elements) {
			items = append(items, l.temporary("item", l.convert(item, item.Type)))
		}
	} else {
		array := l.temporary("items", l.expr(s.X))
		for trip := range trips {
			item := ir.Indexing(array, ir.Int(trip), ir.Core(array.Type).(interface{ Elem() types.Type }).Elem())
			item.Effects = indexEffects(item)
			items = append(items, item)
		}
	}
	l.unroll(s.Body, label, trips, func(trip int64) {
		if l.defineAs(s.Key, ir.Int(trip)); s.Value != nil {
			l.defineAs(s.Value, items[trip])
		}
	})
}
