package compile

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A tree numbers a body's statements, each before those inside it.
type tree struct {
	all     []*ir.Stmt
	place   map[*ir.Stmt]place
	assigns map[*ir.Var][]*ir.Stmt // the definition comes first
	targets map[*ir.Label]*ir.Stmt
	jumps   []*ir.Stmt
	holder  map[*ir.Access]*ir.Stmt
}

type place struct {
	first, last int // its own number, and the greatest inside it
	parent      *ir.Stmt
}

func newTree(body []*ir.Stmt) *tree {
	t := &tree{
		place: make(map[*ir.Stmt]place), assigns: make(map[*ir.Var][]*ir.Stmt),
		targets: make(map[*ir.Label]*ir.Stmt), holder: make(map[*ir.Access]*ir.Stmt),
	}
	t.add(body, nil)
	eachAccess(body, func(s *ir.Stmt, e *ir.Expr) { t.holder[e.AsAccess()] = s })
	return t
}

func (t *tree) add(list []*ir.Stmt, parent *ir.Stmt) {
	for _, s := range list {
		first := len(t.all)
		t.all = append(t.all, s)
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil {
				t.assigns[v] = append(t.assigns[v], s)
			}
		}
		if s.IsLoop() || s.Kind == ir.Scope {
			t.targets[s.Target] = s
		} else if s.Kind == ir.Break || s.Kind == ir.Continue || s.Kind == ir.Return {
			t.jumps = append(t.jumps, s)
		}
		for _, inner := range s.Lists() {
			t.add(*inner, s)
		}
		t.place[s] = place{first, len(t.all) - 1, parent}
	}
}

func (t *tree) number(s *ir.Stmt) int { return t.place[s].first }

// repeats reports whether s runs on each trip of loop.
func (t *tree) repeats(loop, s *ir.Stmt) bool {
	p, n := t.place[loop], t.number(s)
	return loop.IsLoop() && p.first < n && n <= p.last || s == loop && s.Kind == ir.For
}

// A slice is the statements, from some number on, that some values depend on.
type slice struct {
	*tree
	from int
	// operands returns those of an expression that are evaluated.
	operands func(*ir.Expr) []*ir.Expr

	kept    map[*ir.Stmt]bool
	reached map[*ir.Stmt]bool // control must get there as it would have
	wanted  map[*ir.Stmt][]*ir.Expr
	exprs   []*ir.Expr // every node that is evaluated
	free    []*ir.Var  // have their values before from
}

func (t *tree) slice(from int, operands func(*ir.Expr) []*ir.Expr) *slice {
	return &slice{
		tree: t, from: from, operands: operands,
		kept: make(map[*ir.Stmt]bool), reached: make(map[*ir.Stmt]bool), wanted: make(map[*ir.Stmt][]*ir.Expr),
	}
}

// executed is the operands that compiled code may evaluate.
func executed(e *ir.Expr) []*ir.Expr {
	if e.IsBudgeted() {
		return e.Args
	}
	return e.Evaluated()
}

func written(e *ir.Expr) []*ir.Expr { return e.Args }

// want adds what the indices of a read depend on.
func (sl *slice) want(read *ir.Expr) {
	s := sl.holder[read.AsAccess()]
	sl.wanted[s] = append(sl.wanted[s], read)
	sl.reach(s)
	for _, index := range read.Indices() {
		sl.use(index, s)
	}
}

func (sl *slice) keep(s *ir.Stmt) {
	if sl.kept[s] {
		return
	}
	sl.kept[s] = true
	sl.reach(s)
	for _, e := range s.Rhs {
		sl.use(e, s)
	}
	for _, target := range s.Lhs {
		switch {
		case target.AsVar() == nil || s.Kind == ir.Assign && !s.Defines() && s.Op != token.ASSIGN:
			sl.use(target, s)
		case !s.Defines():
			sl.declare(target.AsVar())
		}
	}
}

func (sl *slice) declare(v *ir.Var) {
	if all := sl.assigns[v]; len(all) > 0 && sl.number(all[0]) >= sl.from {
		sl.keep(all[0])
	} else if len(all) > 0 && !v.Shared {
		sl.free = union(sl.free, []*ir.Var{v})
	}
}

func (sl *slice) use(e *ir.Expr, at *ir.Stmt) {
	sl.exprs = append(sl.exprs, e)
	for _, operand := range sl.operands(e) {
		sl.use(operand, at)
	}
	if e.AsVar() != nil && !e.AsVar().Shared {
		sl.need(e.AsVar(), at)
	}
}

// need adds the assignments whose values a variable may have at a statement.
func (sl *slice) need(v *ir.Var, at *ir.Stmt) {
	sl.declare(v)
	for _, s := range sl.assigns[v] {
		if sl.number(s) < sl.from {
			continue
		}
		// A trip of a loop starts afresh with the variables declared in it.
		if loop := sl.commonLoop(s, at); sl.number(s) < sl.number(at) || loop != nil && !sl.repeats(loop, sl.assigns[v][0]) {
			sl.keep(s)
		}
	}
}

// commonLoop returns the innermost loop of the slice's range that repeats both statements.
func (sl *slice) commonLoop(a, b *ir.Stmt) *ir.Stmt {
	for loop := b; loop != nil && sl.number(loop) >= sl.from; loop = sl.place[loop].parent {
		if sl.repeats(loop, a) && sl.repeats(loop, b) {
			return loop
		}
	}
	return nil
}

// mayPrecede reports whether a can run before b, within the slice's range.
func (sl *slice) mayPrecede(a, b *ir.Stmt) bool {
	return sl.number(a) >= sl.from && (sl.number(a) < sl.number(b) || sl.commonLoop(a, b) != nil)
}

// reach adds the headers around a statement, and the jumps that can skip it.
func (sl *slice) reach(s *ir.Stmt) {
	if sl.reached[s] {
		return
	}
	sl.reached[s] = true
	if parent := sl.place[s].parent; parent != nil && sl.number(parent) >= sl.from {
		sl.keep(parent)
	}
	for _, jump := range sl.jumps {
		if jump != s && sl.mayPrecede(jump, s) && sl.skips(jump, s) {
			sl.keep(jump)
		}
	}
}

func (sl *slice) skips(jump, s *ir.Stmt) bool {
	switch loop := sl.commonLoop(jump, s); jump.Kind {
	case ir.Return:
		return true
	default:
		target := sl.targets[jump.Target]
		if p, n := sl.place[target], sl.number(s); n < p.first || n > p.last || s == target && (s.Kind != ir.For || jump.Kind == ir.Continue) {
			return false
		}
		if jump.Kind == ir.Continue && loop == target {
			return sl.number(jump) < sl.number(s) && !ir.Any(target.Post, func(post *ir.Stmt) bool { return post == s })
		}
		return sl.number(jump) < sl.number(s) || loop != nil && sl.number(loop) >= sl.number(target)
	}
}

// filter returns copies of the statements of a list that are in the slice.
func (sl *slice) filter(list []*ir.Stmt) (result []*ir.Stmt) {
	for _, s := range list {
		for _, read := range sl.wanted[s] {
			result = append(result, (&ir.Stmt{Kind: ir.Want, Rhs: []*ir.Expr{read}}).At(s))
			result[len(result)-1].Pos = read.Pos
		}
		if sl.kept[s] {
			copied := *s
			copied.Lhs, copied.Rhs = slices.Clone(s.Lhs), slices.Clone(s.Rhs)
			copied.Body, copied.Else, copied.Post = sl.filter(s.Body), sl.filter(s.Else), sl.filter(s.Post)
			result = append(result, &copied)
		}
	}
	return result
}
