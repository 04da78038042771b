package backend

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/live"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// interchange puts the threads inside a loop over a slice of arrays, if that loop is all they do
// and it only puts. Each array is then read from end to end, as a cache likes, and into one sum:
//
//	Threads { for j := range basis { sums.Put(j, basisOwn[j][k]*xs[k]) } }
//
//	for j := range basis { Threads { sums.Put(j, basisOwn[j][k]*xs[k]) } }
//
// A thread keeps the order of its own trips, and the order of Puts does not matter.
func interchange(k *kernel) {
	for _, n := range k.nests() {
		plan, body := n.loop.Plan, n.threads.Body
		if !n.threads.Swept || !plan.Sweeps || plan.SkipsEnded || plan.InOrder || plan.Split != nil || plan.Writes != nil {
			continue
		}
		first := 1 + slices.IndexFunc(body, func(s *loop.Stmt) bool { return len(s.Rhs) == 1 && loop.Is[loop.Indices](s.Rhs[0]) })
		own := slices.Clone(body[first:])
		if first == 0 || !hasSharedTrips(own) || !onlyPuts(own[len(own)-1], n.threads.Label) {
			continue
		}
		inner := own[len(own)-1]
		loop.Each(inner.Body, func(s *loop.Stmt) {
			if s.Kind == loop.Continue && s.Label == inner.Label {
				s.Label = n.threads.Label
			}
			s.Rewrite(func(e *loop.Expr) *loop.Expr { return n.oneMember(e, own[0].Lhs) })
		})
		n.threads.Body, inner.Body, n.loop.Body = append(body[:first], inner.Body...), n.loop.Body, own
		k.file.note(k.plan, Note{Optimization: Members, Pos: inner.Pos, Text: "runs the threads once for each trip of the loop"})
	}
}

// oneMember spares a run the other members' slices, where the member is the counter of a loop around it.
func (n nest) oneMember(e *loop.Expr, counters []*loop.Expr) *loop.Expr {
	if !isOwnInMember(e) || len(counters) == 0 || !loop.Equal(e.Args[0].Args[1], counters[0]) {
		return e
	}
	all, view := e.Args[0].Args[0], e.Args[1].Args[0]
	one := n.perRun(view.Method("FromOne", all.Type, n.run(), counters[0]), all.Var().Name)
	return e.With(e.Args[0].With(one, counters[0]), e.Args[1])
}

// hasSharedTrips reports whether a list is one counted loop, whose header is the same for all threads and cannot fail.
func hasSharedTrips(list []*loop.Stmt) bool {
	var counter *loop.Var
	isShared := func(e *loop.Expr) bool {
		return !e.Has(^(ir.Reads | ir.Varies)) && !e.Any(func(x *loop.Expr) bool {
			return x.Var() != nil && !x.Var().Shared && x.Var() != counter
		})
	}
	if len(list) == 1 && list[0].Kind == loop.Range {
		return ir.Countable(list[0].Rhs[0].Type) && isShared(list[0].Rhs[0])
	}
	if len(list) != 2 || !list[0].Init || list[0].Token != token.DEFINE || len(list[0].Lhs) != 1 || list[1].Kind != loop.For {
		return false
	}
	counter, s := list[0].Lhs[0].Var(), list[1]
	return counter != nil && isShared(list[0].Rhs[0]) && len(s.Rhs) == 1 && isShared(s.Rhs[0]) &&
		s.Rhs[0].Op == loop.Binary{Token: token.LSS} && s.Rhs[0].Args[0].Var() == counter &&
		len(s.Post) == 1 && s.Post[0].Token == token.INC && s.Post[0].Lhs[0].Var() == counter
}

// onlyPuts reports whether the trips of a loop read members and put, pass nothing on, and all run.
func onlyPuts(s *loop.Stmt, nextThread *loop.Label) bool {
	local := make(map[*loop.Var]bool)
	return !loop.Any(s.Body, func(inner *loop.Stmt) bool {
		for _, target := range inner.Lhs {
			if local[target.Var()] = local[target.Var()] || inner.Defines() && target.Var() != nil; !local[target.Root()] && !loop.Is[loop.Blank](target) {
				return true
			}
		}
		return inner.Kind == loop.Break && inner.Label == s.Label || inner.Kind == loop.Continue && inner.Label == nextThread ||
			inner.HasExpr(func(e *loop.Expr) bool {
				return e.Effects&^(live.Harmless|ir.Puts|ir.Panics) != 0 || e.Var() != nil && e.Var().Escapes
			})
	}) && loop.AnyExpr(s.Body, func(e *loop.Expr) bool { return e.Effects&ir.Puts != 0 }) && loop.AnyExpr(s.Body, isOwnInMember)
}
