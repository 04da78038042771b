// Package slicing finds the statements that some values depend on, through data and
// through control. An inspector is the slice for the indices of its reads:
//
//	y := work(i)
//	if mask(i) {                  if mask(i) {
//		j := partner(i)               j := partner(i)
//		b.Set(i, y+a.Get(j))          want a.Get(j)
//	}                             }
package slicing

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Slice is the statements, from some number on, that some values depend on.
type Slice struct {
	*Tree
	From int
	// operands returns those of an expression that are evaluated.
	operands func(*ir.Expr) []*ir.Expr

	Kept    map[*ir.Stmt]bool
	Reached map[*ir.Stmt]bool // control must get there as it would have
	Wanted  map[*ir.Stmt][]*ir.Expr
	Exprs   []*ir.Expr // every node that is evaluated
	Free    []*ir.Var  // have their values before From
}

// Slice returns an empty slice of the statements from a number on.
func (t *Tree) Slice(from int, operands func(*ir.Expr) []*ir.Expr) *Slice {
	return &Slice{
		Tree: t, From: from, operands: operands,
		Kept: make(map[*ir.Stmt]bool), Reached: make(map[*ir.Stmt]bool), Wanted: make(map[*ir.Stmt][]*ir.Expr),
	}
}

// Executed is the operands that compiled code may evaluate.
func Executed(e *ir.Expr) []*ir.Expr {
	if e.IsBudgeted() {
		return e.Args
	}
	return e.Evaluated()
}

// Written is all the operands, as the source has them.
func Written(e *ir.Expr) []*ir.Expr { return e.Args }

// Want adds what the indices of a read depend on.
func (sl *Slice) Want(read *ir.Expr) {
	s := sl.Holder[read.AsAccess()]
	sl.Wanted[s] = append(sl.Wanted[s], read)
	sl.Reach(s)
	for _, index := range read.Indices() {
		sl.Use(index, s)
	}
}

// Keep adds a statement, and what it depends on.
func (sl *Slice) Keep(s *ir.Stmt) {
	if sl.Kept[s] {
		return
	}
	sl.Kept[s] = true
	sl.Reach(s)
	for _, e := range s.Rhs {
		sl.Use(e, s)
	}
	for _, target := range s.Lhs {
		switch {
		case target.AsVar() == nil || s.Kind == ir.Assign && !s.Defines() && s.Op != token.ASSIGN:
			sl.Use(target, s)
		case !s.Defines():
			sl.declare(target.AsVar())
		}
	}
}

func (sl *Slice) declare(v *ir.Var) {
	if all := sl.Assigns[v]; len(all) > 0 && sl.Number(all[0]) >= sl.From {
		sl.Keep(all[0])
	} else if len(all) > 0 && !v.Shared && !slices.Contains(sl.Free, v) {
		sl.Free = append(sl.Free, v)
	}
}

// Use adds what an expression of a statement depends on.
func (sl *Slice) Use(e *ir.Expr, at *ir.Stmt) {
	sl.Exprs = append(sl.Exprs, e)
	for _, operand := range sl.operands(e) {
		sl.Use(operand, at)
	}
	if e.AsVar() != nil && !e.AsVar().Shared {
		sl.Need(e.AsVar(), at)
	}
}

// Need adds the assignments whose values a variable may have at a statement.
func (sl *Slice) Need(v *ir.Var, at *ir.Stmt) {
	sl.declare(v)
	for _, s := range sl.Assigns[v] {
		if sl.Number(s) < sl.From {
			continue
		}
		// A trip of a loop starts afresh with the variables declared in it.
		if loop := sl.commonLoop(s, at); sl.Number(s) < sl.Number(at) || loop != nil && !sl.repeats(loop, sl.Assigns[v][0]) {
			sl.Keep(s)
		}
	}
}

// commonLoop returns the innermost loop of the slice's range that repeats both statements.
func (sl *Slice) commonLoop(a, b *ir.Stmt) *ir.Stmt {
	for loop := b; loop != nil && sl.Number(loop) >= sl.From; loop = sl.Parent(loop) {
		if sl.repeats(loop, a) && sl.repeats(loop, b) {
			return loop
		}
	}
	return nil
}

// MayPrecede reports whether a can run before b, within the slice's range.
func (sl *Slice) MayPrecede(a, b *ir.Stmt) bool {
	return sl.Number(a) >= sl.From && (sl.Number(a) < sl.Number(b) || sl.commonLoop(a, b) != nil)
}

// Reach adds the headers around a statement, and the jumps that can skip it.
func (sl *Slice) Reach(s *ir.Stmt) {
	if sl.Reached[s] {
		return
	}
	sl.Reached[s] = true
	if parent := sl.Parent(s); parent != nil && sl.Number(parent) >= sl.From {
		sl.Keep(parent)
	}
	for _, jump := range sl.jumps {
		if jump != s && sl.MayPrecede(jump, s) && sl.skips(jump, s) {
			sl.Keep(jump)
		}
	}
}

func (sl *Slice) skips(jump, s *ir.Stmt) bool {
	switch loop := sl.commonLoop(jump, s); jump.Kind {
	case ir.Return:
		return true
	default:
		target := sl.targets[jump.Target]
		if p, n := sl.place[target], sl.Number(s); n < p.first || n > p.last || s == target && (s.Kind != ir.For || jump.Kind == ir.Continue) {
			return false
		}
		if jump.Kind == ir.Continue && loop == target {
			return sl.Number(jump) < sl.Number(s) && !ir.Any(target.Post, func(post *ir.Stmt) bool { return post == s })
		}
		return sl.Number(jump) < sl.Number(s) || loop != nil && sl.Number(loop) >= sl.Number(target)
	}
}

// Filter returns copies of the statements of a list that are in the slice.
func (sl *Slice) Filter(list []*ir.Stmt) (result []*ir.Stmt) {
	for _, s := range list {
		for _, read := range sl.Wanted[s] {
			result = append(result, (&ir.Stmt{Kind: ir.Want, Rhs: []*ir.Expr{read}}).At(s))
			result[len(result)-1].Pos = read.Pos
		}
		if sl.Kept[s] {
			copied := *s
			copied.Lhs, copied.Rhs = slices.Clone(s.Lhs), slices.Clone(s.Rhs)
			copied.Body, copied.Else, copied.Post = sl.Filter(s.Body), sl.Filter(s.Else), sl.Filter(s.Post)
			result = append(result, &copied)
		}
	}
	return result
}

// IsUnbounded reports whether a slice may take any time or memory, in a way that no Trip counts.
func (sl *Slice) IsUnbounded() bool {
	return slices.ContainsFunc(sl.Exprs, func(e *ir.Expr) bool { return e.Effects&ir.Loops != 0 }) ||
		slices.ContainsFunc(sl.All, func(s *ir.Stmt) bool { return sl.Kept[s] && s.Hazard()&ir.Loops != 0 })
}

// DropsCheck reports whether a thread may fail, from the slice's start on, where the slice would not.
func (sl *Slice) DropsCheck() bool {
	return slices.ContainsFunc(sl.All[sl.From:], func(s *ir.Stmt) bool {
		if sl.Kept[s] {
			return false
		}
		return s.Hazard() != 0 || s.Kind == ir.Range && ir.RangeEffects(s.Rhs[0].Type)&ir.Panics != 0 || s.HasExpr(func(e *ir.Expr) bool {
			return e.Effects&ir.Panics != 0 && !slices.Contains(sl.Wanted[s], e) && !slices.Contains(sl.Exprs, e)
		})
	})
}
