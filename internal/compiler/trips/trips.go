// Package trips finds the counted loops of a thread whose trips do not depend on each other,
// so that vectors can take several at once. Such a loop typically goes along the thread's own row:
//
//	for j := range n { m.Set(i, j, m.Get(i, j)*f) }
//
// Its trips assign no variable from outside it, and each stores only at an offset plus the counter.
// Whatever else uses the slice that is stored to does so at the same index.
//
// Whether two Go slices overlap is tested when the loop starts.
package trips

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/simd/effect"
)

// A Loop counts from Start up to End, which is the same in every trip.
type Loop struct {
	Counter    *loop.Var
	Start, End *loop.Expr
	Body       []*loop.Stmt
	// Apart has pairs of Go slices. The trips are independent if those do not overlap.
	Apart [][2]*loop.Expr

	label *loop.Label
	local map[*loop.Var]bool
}

// Independent returns s as such a loop, or nil. Init is the statement that belongs in its header, or nil.
// Length spells the built-in function.
func Independent(init, s *loop.Stmt, length func(*loop.Expr) *loop.Expr) *Loop {
	l := counted(init, s, length)
	if l == nil || l.Counter == nil || !types.Identical(l.Counter.Type, loop.Int) || l.Counter.Escapes || l.Counter.InText {
		return nil
	}
	l.label, l.local = s.Label, map[*loop.Var]bool{}
	if l.End.Any(isLooselyTyped) || l.Start.Has(ir.Impure) || l.Start.Has(ir.Panics) && l.End.Has(ir.Panics) || !l.keepsToItself() || !l.isInvariant(l.End) || !l.storesApart() {
		return nil
	}
	return l
}

func counted(init, s *loop.Stmt, length func(*loop.Expr) *loop.Expr) *Loop {
	switch {
	case s.Kind == loop.Range && s.Row == nil && init == nil && len(s.Lhs) > 0:
		over := s.Rhs[0]
		l := &Loop{Counter: s.Lhs[0].Var(), Start: loop.Number(0), End: over, Body: s.Body}
		if ir.IsInt(over.Type) {
			return l
		} else if !isSlice(over) {
			return nil
		}
		if l.End = length(over); l.Counter == nil {
			l.Counter = loop.NewVar(loop.Int, "trip")
		}
		if item := s.Lhs[len(s.Lhs)-1].Var(); len(s.Lhs) == 2 && item != nil {
			l.Body = slices.Insert(slices.Clone(l.Body), 0, loop.Define(item, loop.New(loop.Index{}, item.Type, over, l.Counter.Ref()).Doing(ir.Varies)).At(s.Pos))
		}
		return l
	case s.Kind != loop.For || init == nil || init.Token != token.DEFINE || len(init.Lhs) != 1 || len(s.Rhs) != 1 || len(s.Post) != 1:
		return nil
	}
	counter, test := init.Lhs[0].Var(), s.Rhs[0]
	if post := s.Post[0]; post.Token != token.INC || post.Lhs[0].Var() != counter || test.Op != (loop.Binary{Token: token.LSS}) || test.Args[0].Var() != counter {
		return nil
	}
	return &Loop{Counter: counter, Start: init.Rhs[0], End: test.Args[1], Body: s.Body}
}

// isLooselyTyped reports whether e is a shift such as 1.0<<k, which is an int only where it stands.
func isLooselyTyped(e *loop.Expr) bool {
	if op, _ := e.Op.(loop.Binary); op.Token != token.SHL && op.Token != token.SHR {
		return false
	}
	shifted, isConst := e.Args[0].Op.(loop.Const)
	return isConst && shifted.Text != strconv.FormatInt(shifted.Int, 10)
}

// isSlice reports whether e is a variable that holds a slice.
func isSlice(e *loop.Expr) bool {
	if e.Type == nil || e.Var() == nil && !loop.Is[loop.Outer](e) {
		return false
	}
	_, ok := e.Type.Underlying().(*types.Slice)
	return ok
}

// keepsToItself reports whether a trip assigns only its own variables, and leaves by its end.
func (l *Loop) keepsToItself() bool {
	inner := map[*loop.Label]bool{}
	return !loop.Any(l.Body, func(s *loop.Stmt) bool {
		switch s.Kind {
		case loop.Break, loop.Continue:
			return !inner[s.Label] && (s.Kind == loop.Break || s.Label != l.label)
		case loop.Return:
			return true
		}
		inner[s.Label] = s.Label != nil
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil && s.Defines() {
				l.local[v] = true
			} else if v != nil && !l.local[v] {
				return true
			}
		}
		return false
	})
}

// isInvariant reports whether e is arithmetic on lengths, and on variables and fields from outside the loop.
func (l *Loop) isInvariant(e *loop.Expr) bool {
	if len(e.Args) == 0 {
		v := e.Var()
		return v == nil || v != l.Counter && !l.local[v] && !v.Escapes
	}
	text, _ := e.Op.(*loop.Opaque)
	return (e.Effects == 0 || text != nil && text.Part) && !loop.Is[loop.Index](e) && !loop.Is[loop.Load](e) &&
		!slices.ContainsFunc(e.Args, func(arg *loop.Expr) bool { return !l.isInvariant(arg) })
}

// isNext reports whether an index is the counter plus an invariant.
func (l *Loop) isNext(e *loop.Expr) bool {
	switch e.Op {
	case l.Counter:
		return true
	case loop.Binary{Token: token.ADD}:
		if l.isInvariant(e.Args[0]) {
			return l.isNext(e.Args[1])
		}
		fallthrough
	case loop.Binary{Token: token.SUB}:
		return l.isNext(e.Args[0]) && l.isInvariant(e.Args[1])
	}
	return false
}

// isOfPlan reports whether an element is in memory that the runtime has laid out. No Go slice reaches that.
func isOfPlan(element *loop.Expr) bool {
	return element.Effects&ir.Gets != 0 || loop.Is[loop.Load](element)
}

// storesApart reports whether no trip stores what another uses, unless some Go slices overlap.
func (l *Loop) storesApart() bool {
	var targets []*loop.Expr
	some := false
	unfit := loop.Any(l.Body, func(s *loop.Stmt) bool {
		e := effect.Of(s)
		if some = some || e.Stmt != nil; e.Stmt == nil || e.IsPut() {
			return false
		}
		t := e.Target
		targets = append(targets, t)
		return len(s.Lhs) > 1 || !loop.Is[loop.Index](t) || !isSlice(t.Args[0]) || !l.isInvariant(t.Args[0]) || !l.isNext(t.Args[1]) ||
			!isOfPlan(t) && !ir.IsBasic(t.Type, types.IsFloat|types.IsComplex) && l.End.Has(ir.Reads)
	})
	return some && !unfit && !slices.ContainsFunc(targets, func(target *loop.Expr) bool {
		return loop.AnyExpr(l.Body, func(e *loop.Expr) bool { return l.mayMeet(target, e) })
	})
}

func mayHoldArray(t types.Type) bool {
	if t == nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return mayHoldArray(f.Type()) })
	case *types.Array, *types.Interface: // which stands for a type parameter too
		return true
	}
	return false
}

// mayMeet reports whether a node may use what a store of another trip sets.
func (l *Loop) mayMeet(target, e *loop.Expr) bool {
	switch isElement := loop.Is[loop.Index](e) && isSlice(e.Args[0]); {
	case loop.Is[loop.Load](e):
		return false
	case len(e.Args) == 0: // the slice may be of an array in this variable
		return !isOfPlan(target) && (loop.Is[loop.Outer](e) || e.Var() != nil && e.Var().Escapes) && mayHoldArray(e.Type)
	case isElement && loop.Equal(e.Args[0], target.Args[0]):
		return !loop.Equal(e.Args[1], target.Args[1])
	case isOfPlan(target):
		// Views are of different arrays, and halos do not change. But windows for updates may overlap.
		return e.Effects&ir.Updates != 0 && (e.Effects&target.Effects)&ir.Varies == 0
	case !isElement:
		return e.Effects&(ir.Reads|ir.Varies) != 0 && !isOfPlan(e)
	case isOfPlan(e):
		return false
	case !l.isInvariant(e.Args[0]):
		return true
	}
	if pair := [2]*loop.Expr{target.Args[0], e.Args[0]}; !slices.ContainsFunc(l.Apart, func(known [2]*loop.Expr) bool {
		return loop.Equal(known[0], pair[0]) && loop.Equal(known[1], pair[1]) || loop.Equal(known[0], pair[1]) && loop.Equal(known[1], pair[0])
	}) {
		l.Apart = append(l.Apart, pair)
	}
	return false
}
