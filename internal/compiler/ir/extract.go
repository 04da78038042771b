package ir

import (
	"go/token"
	"go/types"
	"slices"
)

// An Extractor moves parts of expressions into statements of their own, and
// keeps Go's order of evaluation. It always does so with Inlines.
type Extractor struct {
	NewVar func(name string, t types.Type) *Var
	// Reads selects reads to give a statement, with only variables and constants as operands.
	Reads func(*Access) bool
	// InOrder keeps even pure calls in order, where it matters which of two panics.
	InOrder bool

	out []*Stmt
	at  *Stmt
}

// List returns the statements that replace a list. Its own are changed in place.
func (x Extractor) List(list []*Stmt) []*Stmt {
	x.out = nil
	for _, s := range list {
		if !Ends(x.out) {
			x.stmt(s)
		}
	}
	return x.out
}

func (x *Extractor) wanted(e *Expr) bool {
	a := e.AsAccess()
	return e.Kind == Inline || a != nil && x.Reads != nil && a.Op.IsRead() && x.Reads(a)
}

func (x *Extractor) emit(s *Stmt) {
	if s.Comments == nil {
		s.Comments, x.at.Comments = x.at.Comments, nil
	}
	x.out = append(x.out, s)
}

func (x *Extractor) stmt(s *Stmt) {
	x.at = s
	switch {
	case s.Kind == For:
		x.loop(s)
		return
	case !s.HasExpr(x.wanted):
	case s.Kind == If && len(s.Else) == 0 && s.Rhs[0].Operator() == token.LAND && s.Rhs[0].Args[1].Any(x.wanted):
		both := s.Rhs[0].Args
		s.Rhs, s.Body = both[:1:1], []*Stmt{(&Stmt{Kind: If, Rhs: []*Expr{both[1]}, Body: s.Body}).At(s)}
		s.Rhs = x.operands(s.Rhs, 1)
	case s.Op == token.DEFINE && len(s.Rhs) == 1 && s.Rhs[0].Kind == Touch && x.wanted(s.Rhs[0]):
		s.Rhs[0] = x.simplified(s.Rhs[0])
	case len(s.Rhs) == 1 && s.Rhs[0].Kind == Inline:
		s.Lhs = x.operands(append(s.Lhs, s.Rhs[0]), len(s.Lhs))
		s.Rhs = x.inline(s.Rhs[0])
		if last := len(x.out) - 1; s.Op == token.DEFINE && !s.Init && last >= 0 && isOnlyCopy(s, x.out[last]) {
			x.out[last].Lhs = s.Lhs
			return
		}
		if s.Kind == Eval {
			if s.Rhs = slices.DeleteFunc(s.Rhs, isSimple); len(s.Rhs) == 0 {
				return
			}
		}
	default:
		all := x.operands(slices.Concat(s.Lhs, s.Rhs), len(s.Lhs)+len(s.Rhs))
		s.Lhs, s.Rhs = all[:len(s.Lhs):len(s.Lhs)], all[len(s.Lhs):]
	}
	s.Body, s.Else = x.List(s.Body), x.List(s.Else)
	if truth, ok := constantTest(s); ok && truth {
		x.out = append(x.out, s.Body...)
	} else if ok {
		x.out = append(x.out, s.Else...)
	} else if s.Kind == Assign && s.Op == token.DEFINE && len(s.Lhs) > 1 && len(s.Lhs) == len(s.Rhs) && !s.Init {
		// New variables cannot affect each other's values, and apart they slice better.
		for k := range s.Lhs {
			x.emit((&Stmt{Kind: Assign, Op: s.Op, Lhs: s.Lhs[k : k+1 : k+1], Rhs: s.Rhs[k : k+1 : k+1]}).At(s))
		}
	} else {
		x.emit(s)
	}
}

// isOnlyCopy reports whether s does no more than give a name to the result that the statement before defines.
func isOnlyCopy(s, before *Stmt) bool {
	v := s.Rhs[0].AsVar()
	return len(s.Rhs) == 1 && v != nil && v.Result && before.Op == token.DEFINE && len(before.Lhs) == 1 && before.Lhs[0].AsVar() == v
}

func constantTest(s *Stmt) (truth, ok bool) {
	if s.Kind != If {
		return false, false
	}
	e, truth := s.Rhs[0], true
	if e.Kind == Unary && e.Operator() == token.NOT {
		e, truth = e.Args[0], false
	}
	if e.Kind != Constant {
		return false, false
	}
	return truth == e.IsTrue(), true
}

// loop moves a condition or a post statement that needs statements into the body.
func (x *Extractor) loop(s *Stmt) {
	if s.HasExpr(x.wanted) {
		exit := (&Stmt{Kind: If, Rhs: []*Expr{Not(s.Rhs[0])}, Body: []*Stmt{(&Stmt{Kind: Break, Target: s.Target}).At(s)}}).At(s)
		s.Rhs, s.Body = nil, slices.Insert(s.Body, 0, exit)
	}
	s.Body = x.List(s.Body)
	if Any(s.Post, func(post *Stmt) bool { return post.HasExpr(x.wanted) }) {
		trip := &Label{Name: "trip"}
		Each(s.Body, func(jump *Stmt) {
			if jump.Kind == Continue && jump.Target == s.Target {
				jump.Kind, jump.Target = Break, trip
			}
		})
		if s.Body = Scoped(trip, s.Body, s); !Ends(s.Body) {
			s.Body = append(s.Body, x.List(s.Post)...)
		}
		s.Post = nil
	}
	x.emit(s)
}

// operands returns the first n of a list, with what they must evaluate before later ones done.
func (x *Extractor) operands(list []*Expr, n int) []*Expr {
	result := slices.Clone(list[:n])
	for k, e := range result {
		result[k] = x.expr(e)
		if slices.ContainsFunc(list[k+1:], func(later *Expr) bool { return later.Any(x.disturbs(result[k])) }) {
			result[k] = x.pinCalls(result[k])
		}
	}
	return result
}

// disturbs returns the test for what must not move ahead of an expression.
func (x *Extractor) disturbs(earlier *Expr) func(*Expr) bool {
	impure := earlier.AllEffects()&Impure != 0
	return func(e *Expr) bool {
		return x.wanted(e) && (impure || x.InOrder || e.AllEffects()&Impure != 0 || changesAnything(e))
	}
}

// changesAnything is false for an Inline that only computes its result.
func changesAnything(e *Expr) bool {
	own := make(map[*Var]bool)
	var inList func([]*Stmt) bool
	inExpr := func(e *Expr) bool { return inList(e.Body()) }
	inList = func(list []*Stmt) bool {
		return Any(list, func(s *Stmt) bool {
			for _, target := range s.Lhs {
				if s.Defines() {
					own[target.AsVar()] = true
				} else if !own[target.Root()] {
					return true
				}
			}
			return s.Effects()&Impure != 0 || s.HasExpr(inExpr)
		})
	}
	return e.Any(inExpr)
}

func (x *Extractor) expr(e *Expr) *Expr {
	switch {
	case !e.Any(x.wanted):
		return e
	case e.Kind == Inline:
		return x.inline(e)[0]
	case e.ShortCircuits() && e.Args[1].Any(x.wanted):
		holds := x.pin("holds", x.expr(e.Args[0]))
		holds.AsVar().Mutated = true
		test := holds
		if e.Operator() == token.LOR {
			test = Not(holds)
		}
		x.emit((&Stmt{Kind: If, Rhs: []*Expr{test}, Body: x.List([]*Stmt{Store(holds, e.Args[1]).At(x.at)})}).At(x.at))
		return holds
	case x.wanted(e):
		return x.pin("value", x.simplified(e))
	}
	return e.With(x.operands(e.Args, len(e.Args)))
}

func (x *Extractor) inline(e *Expr) []*Expr {
	at := x.at
	for _, s := range x.List(e.Body()) {
		x.emit(s)
	}
	x.at = at
	return x.operands(e.Args, len(e.Args))
}

func isSimple(e *Expr) bool { return e.Kind == Local || e.Kind == Outer || e.Kind == Constant }

// OperandName suggests a variable's name for the k-th operand of an access.
func OperandName(k int) string {
	if k == 0 {
		return "array"
	}
	return "index"
}

func (x *Extractor) simplified(read *Expr) *Expr {
	args := x.operands(read.Args, len(read.Args))
	for k, arg := range args {
		if k == 0 && read.AsAccess().OfMember() && !isSimple(arg.Args[1]) {
			args[k] = arg.With([]*Expr{arg.Args[0], x.pin("member", arg.Args[1])})
		} else if !isSimple(arg) && (k > 0 || !read.AsAccess().OfMember()) {
			args[k] = x.pin(OperandName(k), arg)
		}
	}
	return read.With(args)
}

func (x *Extractor) pin(name string, e *Expr) *Expr {
	v := x.NewVar(name, types.Default(e.Type))
	s := Define(v, e).At(x.at)
	if e.Kind == Touch && e.Pos.IsValid() {
		s.Pos = e.Pos
	}
	x.emit(s)
	return Ref(v)
}

// pinCalls evaluates the calls in e now. Go reads plain variables after all calls.
func (x *Extractor) pinCalls(e *Expr) *Expr {
	isCall := func(e *Expr) bool { return e.Kind == Call || e.Kind == Touch || e.Effects&Writes != 0 }
	switch {
	case e.Kind == Closure || !e.Any(isCall):
		return e
	case isCall(e) || e.ShortCircuits():
		return x.pin("value", e)
	}
	args := slices.Clone(e.Args)
	for k, arg := range args {
		args[k] = x.pinCalls(arg)
	}
	return e.With(args)
}
