package unwind

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A guard turns the panics of some statements into jumps. An access is checked before it is
// made. What is pure is tried first and then left as it is, so that its closed form, or
// the array that it names, is still found. Anything else runs in a function literal.
type guard struct {
	*Region
	exit *ir.Label
	out  []*ir.Stmt
}

func (r *Region) guard(list []*ir.Stmt, exit *ir.Label) []*ir.Stmt {
	inOwnStatements := ir.Extractor{NewVar: r.scope.NewVar, InOrder: true, Reads: func(a *ir.Access) bool { return !r.checked[a] }}
	list = r.flat((&guard{Region: r, exit: exit}).list(inOwnStatements.List(list)))
	ir.Each(list, func(s *ir.Stmt) { r.guarded[s] = true })
	return list
}

// collect returns what emit adds.
func (g *guard) collect(emit func()) []*ir.Stmt {
	outer := g.out
	defer func() { g.out = outer }()
	g.out = nil
	emit()
	return g.out
}

func (g *guard) list(list []*ir.Stmt) []*ir.Stmt {
	return g.collect(func() {
		for _, s := range list {
			if g.guarded[s] {
				g.out = append(g.out, s)
			} else if !ir.Ends(g.out) {
				g.stmt(s)
			}
		}
	})
}

func (g *guard) stmt(s *ir.Stmt) {
	s.Body, s.Else = g.list(s.Body), g.list(s.Else)
	if post := g.list(s.Post); !slices.Equal(post, s.Post) {
		s.Post = []*ir.Stmt{eval(ir.Inlining("post", post, nil), s)} // which the extractor moves to the body
	}
	switch {
	case s.Kind == ir.Range && ir.RangeEffects(s.Rhs[0].Type)&ir.Panics != 0 && !rangesSafely(s.Rhs[0].Type):
		ir.Refuse(s.Pos, "range over a slice, or move the loop into a function that does not touch distributed data",
			"a deferred call has to run if the loop over %s panics", s.Rhs[0])
	case len(s.Rhs) == 1 && s.Rhs[0].Kind == ir.Touch:
		if !g.checked[s.Rhs[0].AsAccess()] {
			s.Rhs[0] = g.access(s.Rhs[0], s)
		}
	case s.Kind == ir.If || s.IsLoop():
		if len(s.Rhs) == 1 && mayPanic(s.Rhs[0]) {
			var value *ir.Expr
			body := g.collect(func() { value = g.value(s.Rhs[0], s) })
			s.Rhs[0] = ir.Inlining("test", body, value.Type, value)
		}
	case s.Kind == ir.Eval && mayPanic(s.Rhs[0]):
		g.try(s.Rhs, s, "", "")
		if s.Rhs[0].IsBuiltin("panic") {
			g.out = append(g.out, leave(g.exit, s))
		}
		return
	case s.Kind == ir.Assign && !g.assignment(s):
		return
	}
	g.out = append(g.out, s)
}

func rangesSafely(t types.Type) bool {
	switch ir.Core(t).(type) {
	case *types.Map, *types.Chan:
		return true
	}
	return false
}

func mayPanic(e *ir.Expr) bool {
	if e.Effects&ir.Panics != 0 || e.Kind == ir.Element {
		return true
	}
	return e.Kind != ir.Closure && e.Type != panicType && slices.ContainsFunc(e.Args, mayPanic)
}

// isRepeatable reports whether e may be evaluated twice. Raises is there for Fail.
func isRepeatable(e *ir.Expr) bool {
	return e.AllEffects()&(ir.Impure|ir.Borrows|ir.Loops|ir.Raises) == 0
}

// catch jumps if a *rt.Panic holds one.
func (g *guard) catch(outcome *ir.Expr, at *ir.Stmt) {
	p := g.panicVar("panicked")
	g.out = append(g.out, ir.Define(p.AsVar(), outcome).At(at),
		when(method(p, "Caught", types.Typ[types.Bool], 0), at, ir.Store(g.caught, p).At(at), leave(g.exit, at)))
}

// line makes the text after it belong to a statement, however that is laid out.
func line(at *ir.Stmt) *ir.Expr { return &ir.Expr{Kind: ir.Line, Pos: at.Pos} }

// tried returns a call of rt.Try, for the statement that has some operands in a text.
func (g *guard) tried(operands []*ir.Expr, at *ir.Stmt, text ...string) *ir.Expr {
	text = slices.Concat([]string{g.rt() + ".Try(func() {"}, text, []string{"})"})
	return &ir.Expr{Source: ir.Written(text...), Args: slices.Concat([]*ir.Expr{line(at)}, operands, []*ir.Expr{line(at)}), Type: panicType}
}

func (g *guard) try(operands []*ir.Expr, at *ir.Stmt, text ...string) {
	call := g.tried(operands, at, text...)
	call.Kind, call.Effects = ir.Closure, ir.Writes|ir.Varies
	g.catch(call, at)
}

// probe jumps if a repeatable expression, with so many results, would panic.
func (g *guard) probe(e *ir.Expr, results int, at *ir.Stmt) {
	if mayPanic(e) {
		g.catch(g.tried([]*ir.Expr{e}, at, strings.Repeat("_, ", results-1)+"_ = ", ""), at)
	}
}

// value returns an expression that stands for e, and does not panic.
func (g *guard) value(e *ir.Expr, at *ir.Stmt) *ir.Expr {
	if !mayPanic(e) || isRepeatable(e) {
		g.probe(e, 1, at)
		return e
	}
	return g.results([]*ir.Expr{e}, []types.Type{e.Type}, at)[0]
}

// results computes some values into new variables.
func (g *guard) results(values []*ir.Expr, of []types.Type, at *ir.Stmt) (results []*ir.Expr) {
	var targets []*ir.Expr
	for _, t := range of {
		if t == nil {
			targets = append(targets, ir.Blank())
			continue
		}
		v := g.scope.NewVar("result", types.Default(t))
		if v.Mutated = true; v.TypeText == "" {
			ir.Refuse(at.Pos, "declare the type at package level", "a deferred call has to run if this panics, and its type %v cannot be named at the block", t)
		}
		targets, g.out = append(targets, ir.Ref(v)), append(g.out, declare(ir.Ref(v), at))
	}
	g.tryAssignment((&ir.Stmt{Kind: ir.Assign, Op: token.ASSIGN, Lhs: targets, Rhs: values}).At(at))
	// A variable that a closure sets is dear to keep, so it is copied before the jump.
	jump := g.out[len(g.out)-1]
	g.out = g.out[:len(g.out)-1]
	for _, target := range targets {
		if target.AsVar() != nil {
			target = g.pin(target, at)
		}
		results = append(results, target)
	}
	g.out = append(g.out, jump)
	return results
}

func (g *guard) pin(e *ir.Expr, at *ir.Stmt) *ir.Expr {
	if e.Kind == ir.Constant || e.Kind == ir.Outer || e.Kind == ir.Local && !e.AsVar().Escapes {
		return e
	}
	v := g.scope.NewVar("value", types.Default(e.Type))
	g.out = append(g.out, ir.Define(v, e).At(at))
	return ir.Ref(v)
}

func (g *guard) tryAssignment(s *ir.Stmt) {
	text := ir.List("", len(s.Lhs), " "+s.Op.String()+" ").Text
	if len(s.Rhs) > 0 {
		text = append(text, ir.List("", len(s.Rhs), "").Text[1:]...)
	}
	for _, target := range s.Lhs {
		if v := target.Root(); v != nil {
			v.Escapes = true
		}
	}
	g.try(slices.Concat(s.Lhs, s.Rhs), s, text...)
}

// assignment reports whether s is still to be run.
func (g *guard) assignment(s *ir.Stmt) bool {
	all, risky := slices.Concat(s.Rhs, s.Lhs), slices.ContainsFunc(s.Lhs, mayPanic)
	inMap := func(target *ir.Expr) bool { // reading a nil map does not panic
		_, isMap := ir.Core(target.Type).(*types.Map)
		return isMap
	}
	switch {
	case s.Hazard()&ir.Panics == 0 && !slices.ContainsFunc(all, mayPanic):
	case risky && (len(s.Lhs) > 1 || s.Lhs[0].Any(inMap)):
		g.tryAssignment(s)
		return false
	case !slices.ContainsFunc(all, func(e *ir.Expr) bool { return !isRepeatable(e) }):
		for _, e := range s.Rhs {
			g.probe(e, len(s.Lhs)/len(s.Rhs), s)
		}
		if g.probe(s.Lhs[0], 1, s); s.Hazard()&ir.Panics != 0 {
			operation := ir.Operation(s.Lhs[0], ir.Operator(s.Op), s.Rhs[0])
			operation.Effects = ir.Panics
			g.probe(operation, 1, s)
		}
	case s.Op == token.DEFINE:
		var of []types.Type
		for _, target := range s.Lhs {
			of = append(of, target.Type)
		}
		results := g.results(s.Rhs, of, s)
		s.Rhs = slices.DeleteFunc(results, isBlank)
		s.Lhs = slices.DeleteFunc(slices.Clone(s.Lhs), isBlank)
		return len(s.Lhs) > 0
	case len(s.Lhs) == 1 && !risky && s.Hazard()&ir.Panics == 0:
		s.Rhs[0] = g.value(s.Rhs[0], s)
	default:
		g.tryAssignment(s)
		return false
	}
	return true
}

func isBlank(e *ir.Expr) bool { return e.Kind == ir.Underscore }

func hasCall(e *ir.Expr) bool {
	return !isRepeatable(e) || e.Any(func(x *ir.Expr) bool { return x.Kind == ir.Call || x.Kind == ir.Element })
}

// access returns one that does not panic.
func (g *guard) access(e *ir.Expr, s *ir.Stmt) *ir.Expr {
	a, at := e.AsAccess(), new(ir.Stmt).At(s)
	at.Pos, g.checked[a] = e.Pos, true
	operands, last := e.Args, len(e.Args)-1
	// At fails for a nil array before the value is computed.
	named := e.Args[0].Kind == ir.Element && isRepeatable(e.Args[last])
	if named {
		operands = append(slices.Clip(e.Args[0].Args), e.Args[last])
	}
	operands = slices.Clone(operands)
	// Go makes calls before it reads variables.
	for _, calls := range []bool{true, false} {
		for k, operand := range operands {
			if calls == hasCall(operand) && (mayPanic(operand) || !isRepeatable(operand)) {
				operands[k] = g.pin(g.value(operand, at), at)
			}
		}
	}
	place := operands
	if !a.Op.IsRead() {
		place = operands[:len(operands)-1]
	}
	check := [...]string{"CheckElem", "Check", "Check2", "Check3"}[len(place)-1]
	if a.IsLists() {
		check = "CheckRow"
	}
	if g.catch(g.call(check, panicType, 0, place...), at); named {
		operands = []*ir.Expr{e.Args[0].With(place), operands[len(place)]}
	}
	return e.With(operands)
}
