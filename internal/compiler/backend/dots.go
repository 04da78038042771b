package backend

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// sumRows leaves to the runtime a loop that only adds up the replies of a schedule, or their products
// with the values kept beside them. The runtime sums four rows at once, each in its own order.
//
//	for _, e := range row { s += Kept(xReplies) * Reply(xReplies) }
//
//	s = xDots.Add(s, len(row))
func sumRows(k *kernel) {
	for _, n := range k.nests() {
		n.threads.Body = loop.Replace(n.threads.Body, func(s *loop.Stmt) []*loop.Stmt {
			reply := summedReply(s)
			if reply == nil || s.Row.Kept == nil && !startsAtZero(s.Body[0].Lhs[0], n.threads.Body) {
				return []*loop.Stmt{s}
			}
			read, sum := reply.Op.(loop.Reply), s.Body[0].Lhs[0]
			dots := n.once(k.call("DotsOf", loop.Handle, reply.Args[0], loop.Number(read.Ordinal)), k.base(read.Array)+"Dots")
			k.note(s.Pos, "packs the rows that it adds up, and sums four at once")
			row := nameRow(s)
			return []*loop.Stmt{row, loop.Assignment(sum, token.ASSIGN, dots.Method("Add", sum.Type, sum, k.length(row.Lhs[0])).Doing(ir.Writes))}
		})
	}
}

// summedReply returns the reply in such a loop, or nil if s is none.
func summedReply(s *loop.Stmt) *loop.Expr {
	if s.Row == nil || len(s.Row.Reads) != 1 || len(s.Body) != 1 || s.Body[0].Token != token.ADD_ASSIGN {
		return nil
	}
	sum, term := s.Body[0].Lhs[0], s.Body[0].Rhs[0]
	if loop.Is[loop.Convert](term) && types.Identical(term.Type, term.Args[0].Type) {
		term = term.Args[0]
	}
	if !ir.IsBasic(term.Type, types.IsFloat) || sum.Var() == nil && !loop.Is[loop.Select](sum) ||
		slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool { return loop.Equal(target, sum) }) {
		return nil
	}
	if loop.Is[loop.Reply](term) && s.Row.Kept == nil && s.Row.Reads[0].Transfer.Key != nil {
		return term
	}
	reply := slices.IndexFunc(term.Args, loop.Is[loop.Reply])
	if term.Op != (loop.Binary{Token: token.MUL}) || reply < 0 || !loop.Is[loop.Kept](term.Args[1-reply]) ||
		term.Args[1-reply].Op.(loop.Kept).Access != s.Row.Reads[0] {
		return nil
	}
	return term.Args[reply]
}

// startsAtZero reports whether a list declares a sum as zero. The runtime takes
// any other row by itself, which is slower than a loop with no products.
func startsAtZero(sum *loop.Expr, list []*loop.Stmt) bool {
	return loop.Any(list, func(s *loop.Stmt) bool {
		k := slices.IndexFunc(s.Lhs, func(target *loop.Expr) bool { return loop.Equal(target, sum) })
		if k < 0 || s.Token != token.DEFINE || len(s.Rhs) != len(s.Lhs) {
			return k >= 0 && s.Kind == loop.Declare
		}
		value, constant := s.Rhs[k].Op.(loop.Const)
		return s.Kind == loop.Assign && constant && value.Int == 0 && value.Float == 0
	})
}
