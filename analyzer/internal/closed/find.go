// Package closed finds the closed forms of a block's indices: the sets of elements that
// every rank can derive, for any thread, from shared numbers alone.
//
//	u.Get((i + 1) % n)                   Mod(Plus(i, 1), n)
//	for p := range 3 { u.Get(i + p) }    Sum(i, Between(0, 2))
//	u.Get(next.Get(i))                   none
//
// It runs the block abstractly. An int is an [ir.Form] or unknown (nil), and a bool is
// a tree of choices whose leaves are yes, no or unknown. A slice is its length.
package closed

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/internal/compiler/ir"
)

var yes, no = &ir.Form{Op: "yes"}, &ir.Form{Op: "no"}

// maxForm bounds the nodes of a form as it is written out.
const maxForm = 48

// A Block is some statements, with what is known of the values that they use.
type Block struct {
	Index []*ir.Var
	Body  []*ir.Stmt
	// Skeleton has the statements that a rank runs once, for all its threads.
	Skeleton map[*ir.Stmt]bool
	// Lift restates a value that is the same on all ranks without the threads' variables, or returns nil.
	Lift func(*ir.Expr) *ir.Expr
	// Length is Lift for the length of a slice.
	Length func(*ir.Expr) *ir.Expr
	// MayPanicLater reports whether a lifted value may panic after the block's guards have passed.
	MayPanicLater func(*ir.Expr) bool
	// Table returns the bounds of an entry of a table of constants, or nil.
	Table func(*ir.Expr) *ir.Bounds
	// Total gives every access a form, in which an index that has none may be anywhere.
	Total bool
}

type finder struct {
	*Block
	values map[*ir.Var]*ir.Form
	// path is no for the threads that cannot be here.
	path        *ir.Form
	conditional bool // not every thread need get here
	ended       bool
	coloured    *ir.Colour
}

// Find sets the Forms, Offsets and Checked of each access whose array is known.
func Find(b *Block) {
	f := &finder{Block: b, values: make(map[*ir.Var]*ir.Form), path: yes}
	for axis, v := range b.Index {
		f.values[v] = &ir.Form{Op: ir.Axis, N: axis}
	}
	f.list(b.Body)
}

func (f *finder) fork() *finder {
	g := *f
	g.values, g.conditional = maps.Clone(f.values), true
	return &g
}

func (f *finder) list(list []*ir.Stmt) {
	for k, s := range list {
		f.visitAccesses(s)
		switch s.Kind {
		case ir.Assign, ir.Declare:
			f.assign(s)
		case ir.If:
			f.branch(s)
		case ir.For, ir.Range, ir.Scope:
			f.loop(s)
		}
		f.ended = f.ended || ir.Ends(list[k:k+1])
		f.conditional = f.conditional || s.Any(ir.Is(ir.Return))
	}
}

func (f *finder) assign(s *ir.Stmt) {
	values := make([]*ir.Form, len(s.Lhs))
	switch {
	case s.Kind == ir.Declare:
		if values[0] = uniform(ir.Int(0)); ir.IsBasic(s.Lhs[0].Type, types.IsBoolean) {
			values[0] = no
		}
	case s.Op == token.INC:
		values[0] = combine(f.form(s.Lhs[0]), token.ADD, uniform(ir.Int(1)))
	case s.Op == token.DEC:
		values[0] = combine(f.form(s.Lhs[0]), token.SUB, uniform(ir.Int(1)))
	case s.Op != token.ASSIGN && s.Op != token.DEFINE:
		values[0] = combine(f.form(s.Lhs[0]), ir.Operator(s.Op), f.form(s.Rhs[0]))
	case len(s.Rhs) == len(s.Lhs):
		for k, e := range s.Rhs {
			if values[k] = f.form(e); IsSlice(e) {
				values[k] = f.length(e)
			}
		}
	case s.Rhs[0].Meaning() != nil:
		values = f.call(s.Rhs[0])
	}
	for k, target := range s.Lhs {
		if v := target.Root(); v != nil && v.Shared {
			f.forget(v)
		} else if target.AsVar() != nil {
			f.values[v] = values[k]
		}
	}
}

// forget drops what is stated in terms of a shared variable that changes.
func (f *finder) forget(v *ir.Var) {
	mentions := func(form *ir.Form) bool { return form.K.Any(func(e *ir.Expr) bool { return e.AsVar() == v }) }
	maps.DeleteFunc(f.values, func(_ *ir.Var, form *ir.Form) bool { return form.Any(mentions) })
	if f.path.Any(mentions) {
		f.path = yes
	}
}

func (f *finder) forgetAssigned(s *ir.Stmt) {
	ir.Each(slices.Concat(s.Body, s.Else, s.Post), func(inner *ir.Stmt) {
		for _, target := range inner.Lhs {
			if v := target.Root(); v != nil && v.Shared {
				f.forget(v)
			} else {
				delete(f.values, v)
			}
		}
	})
}

func (f *finder) branch(s *ir.Stmt) {
	test := f.form(s.Rhs[0])
	then, otherwise := f.fork(), f.fork()
	then.narrow(test, true)
	otherwise.narrow(test, false)
	then.coloured, otherwise.coloured = cmp.Or(f.coloured, f.colour(s.Rhs[0], true)), cmp.Or(f.coloured, f.colour(s.Rhs[0], false))
	then.list(s.Body)
	otherwise.list(s.Else)
	switch {
	case then.ended:
		*f = *otherwise
	case otherwise.ended:
		*f = *then
	case f.Skeleton[s]:
		f.forgetAssigned(s)
	default:
		for v := range f.values {
			f.values[v] = choose(test, then.values[v], otherwise.values[v])
		}
	}
}

func (f *finder) narrow(test *ir.Form, holds bool) {
	narrowed := replaceLeaves(test, func(leaf *ir.Form) *ir.Form {
		if leaf == nil || (leaf == yes) == holds {
			return f.path
		}
		return no
	})
	if weight(narrowed) <= maxForm/2 {
		f.path = narrowed
	}
}

func (f *finder) loop(s *ir.Stmt) {
	counter, first := f.counterOf(s)
	if s.Kind != ir.Scope {
		f.forgetAssigned(s)
	}
	inner := f.fork()
	inner.conditional = f.conditional || !f.Skeleton[s] || s.Any(ir.Is(ir.Return))
	if s.Kind == ir.For {
		inner.visitAccesses(s) // the condition is evaluated on later trips too
	}
	if counter != nil && !counter.Shared {
		trips := inner.counterRange(s, first)
		if inner.values[counter] = trips; trips != nil && trips.Op == ir.Sum {
			trips = trips.B // a window that moves with its base
		}
		if trips != nil {
			trips.Counter = counter
		}
	}
	inner.list(s.Body)
	post := f.fork()
	post.list(s.Post)
	f.forgetAssigned(s)
	for _, target := range s.Lhs {
		if target.AsVar() != nil && target.AsVar().Shared {
			f.forget(target.AsVar())
		}
	}
}

// counterOf returns the variable that a loop counts with, and its first value.
func (f *finder) counterOf(s *ir.Stmt) (counter *ir.Var, first *ir.Form) {
	switch {
	case s.Kind == ir.Range && len(s.Lhs) > 0:
		counter, first = s.Lhs[0].AsVar(), uniform(ir.Int(0))
	case s.Kind == ir.For && len(s.Rhs) > 0 && len(s.Post) == 1 && s.Rhs[0].Kind == ir.Binary && len(s.Post[0].Lhs) == 1:
		if counter = s.Post[0].Lhs[0].AsVar(); counter != s.Rhs[0].Args[0].AsVar() {
			return nil, nil
		}
		first = f.values[counter]
	}
	if counter == nil || first == nil || !ir.IsInt(counter.Type) || ir.Any(s.Body, func(inner *ir.Stmt) bool {
		return slices.ContainsFunc(inner.Lhs, func(e *ir.Expr) bool { return e.AsVar() == counter })
	}) {
		return nil, nil
	}
	return counter, first
}

func (f *finder) counterRange(s *ir.Stmt, first *ir.Form) *ir.Form {
	one := uniform(ir.Int(1))
	if s.Kind == ir.Range {
		count := f.length(s.Rhs[0])
		if ir.IsInt(s.Rhs[0].Type) {
			count = f.form(s.Rhs[0])
		}
		return between(first, combine(count, token.SUB, one))
	}
	post, bound := s.Post[0], f.form(s.Rhs[0].Args[1])
	up, down := post.Op == token.INC, post.Op == token.DEC
	if len(post.Rhs) == 1 {
		// A long stride would leave most of the range unread.
		step, _ := post.Rhs[0].IntValue()
		up, down = post.Op == token.ADD_ASSIGN && 0 < step && step <= 2, post.Op == token.SUB_ASSIGN && 0 < step && step <= 2
	}
	switch op := s.Rhs[0].Operator(); {
	case up && op == token.LSS:
		return between(first, combine(bound, token.SUB, one))
	case up && op == token.LEQ:
		return between(first, bound)
	case down && op == token.GTR:
		return between(combine(bound, token.ADD, one), first)
	case down && op == token.GEQ:
		return between(bound, first)
	}
	return nil
}

// form returns the abstract value of e.
func (f *finder) form(e *ir.Expr) *ir.Form {
	if ir.IsBasic(e.Type, types.IsBoolean) {
		return f.truth(e)
	}
	if !ir.IsBasic(e.Type, types.IsInteger) {
		return nil
	}
	if n, ok := e.IntValue(); ok {
		return uniform(ir.Int(n))
	}
	if lifted := f.Lift(e); lifted != nil && (!f.conditional || !f.MayPanicLater(lifted)) {
		if !ir.IsInt(e.Type) {
			// Only as a shift count does another type meet an int.
			return uniform(fold.Expr(ir.Conversion(e, types.Typ[types.Int], "int"), []*ir.Expr{lifted}))
		}
		return uniform(lifted)
	}
	if !ir.IsInt(e.Type) {
		return nil
	}
	if table := f.Table(e); table != nil {
		return between(uniform(ir.Int(table.Lo)), uniform(ir.Int(table.Hi)))
	}
	result := f.compute(e)
	if weight(result) > maxForm || f.conditional && result.Any(func(part *ir.Form) bool { return part.K != nil && f.MayPanicLater(part.K) }) {
		return nil
	}
	return result
}

func (f *finder) compute(e *ir.Expr) *ir.Form {
	switch {
	case e.Kind == ir.Local && !e.AsVar().Escapes:
		return f.values[e.AsVar()]
	case e.Kind == ir.Binary:
		return combine(f.form(e.Args[0]), e.Operator(), f.form(e.Args[1]))
	case e.Kind == ir.Unary && e.Operator() == token.SUB:
		return combine(uniform(ir.Int(0)), token.SUB, f.form(e.Args[0]))
	case e.Kind == ir.Convert && ir.IsInt(e.Args[0].Type):
		return f.form(e.Args[0])
	case e.IsBuiltin("len"):
		return f.length(e.Args[0])
	case e.IsBuiltin("min"):
		return f.extreme("Min", e.Args)
	case e.IsBuiltin("max"):
		return f.extreme("Max", e.Args)
	case e.Meaning() != nil:
		return f.call(e)[0]
	}
	return nil
}

func (f *finder) extreme(op ir.FormOp, args []*ir.Expr) *ir.Form {
	result := f.form(args[0])
	for _, arg := range args[1:] {
		result = clamp(result, op, f.form(arg))
	}
	return result
}

// call runs the meaning of a pure call.
func (f *finder) call(e *ir.Expr) (results []*ir.Form) {
	inner := f.fork()
	inner.path = yes
	for k, param := range e.Meaning().Bind.Lhs {
		if inner.values[param.AsVar()] = f.form(e.Args[k]); IsSlice(e.Args[k]) {
			inner.values[param.AsVar()] = f.length(e.Args[k])
		}
	}
	inner.list(e.Meaning().Body)
	for _, result := range e.Meaning().Results {
		results = append(results, inner.form(result))
	}
	return results
}

func (f *finder) truth(e *ir.Expr) (result *ir.Form) {
	switch {
	case e.IsTrue():
		result = yes
	case e.Kind == ir.Constant:
		result = no
	case e.Kind == ir.Unary && e.Operator() == token.NOT:
		result = choose(f.truth(e.Args[0]), no, yes)
	case e.ShortCircuits():
		a, b := f.truth(e.Args[0]), f.fork().truth(e.Args[1])
		decisive, despiteUnknown := no, decide(b, nil, no)
		if e.Operator() == token.LOR {
			decisive, despiteUnknown = yes, decide(b, yes, nil)
		}
		result = replaceLeaves(a, func(leaf *ir.Form) *ir.Form {
			switch leaf {
			case nil:
				return despiteUnknown
			case decisive:
				return leaf
			}
			return b
		})
	case e.Kind == ir.Binary && ir.IsInt(e.Args[0].Type) && ir.IsInt(e.Args[1].Type):
		result = compare(f.form(e.Args[0]), e.Operator(), f.form(e.Args[1]))
	case e.Kind == ir.Local || e.Meaning() != nil:
		result = f.compute(e)
	}
	if weight(result) > maxForm {
		return nil
	}
	return result
}

func (f *finder) visitAccesses(s *ir.Stmt) {
	for _, e := range slices.Concat(s.Lhs, s.Rhs) {
		f.visitExpr(e)
	}
}

func (f *finder) visitExpr(e *ir.Expr) {
	if e.AllEffects()&ir.Touches == 0 {
		return
	}
	for k, arg := range e.Args {
		if e.ShortCircuits() && k == 1 {
			inner := f.fork()
			inner.narrow(f.truth(e.Args[0]), e.Operator() == token.LAND)
			inner.visitExpr(arg)
		} else {
			f.visitExpr(arg)
		}
	}
	if a := e.AsAccess(); a != nil && a.Array != nil {
		var forms []*ir.Form
		for _, index := range e.Indices() {
			forms = append(forms, f.form(index))
		}
		a.Checked, a.Colour = f.conditional, f.coloured
		a.Forms, a.Offsets = closedForms(forms, f.path, len(f.Index))
		for kept := len(forms); f.Total && a.Forms == nil; kept-- {
			for dim, form := range forms {
				if form == nil || dim >= kept {
					forms[dim] = &ir.Form{Op: ir.Anywhere}
				}
			}
			a.Forms, _ = closedForms(forms, f.path, len(f.Index))
		}
	}
}
