package backend

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// sumRows leaves to the runtime a loop that only adds up the products of its replies and
// the values kept beside them. The runtime sums four rows at once, each in its own order.
//
//	for _, e := range row { s += Kept(xReplies) * Reply(xReplies) }
//
//	s = xDots.Add(s, len(row))
func sumRows(k *kernel) {
	for _, n := range k.nests() {
		n.threads.Body = loop.Replace(n.threads.Body, func(s *loop.Stmt) []*loop.Stmt {
			reply := summedReply(s)
			if reply == nil {
				return []*loop.Stmt{s}
			}
			read, sum := reply.Op.(loop.Reply), s.Body[0].Lhs[0]
			dots := n.once(k.call("DotsOf", loop.Handle, reply.Args[0], loop.Number(read.Ordinal)), k.base(read.Array)+"Dots")
			k.note(s.Pos, "packs the rows of a sparse product, and sums four at once")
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
	reply := slices.IndexFunc(term.Args, loop.Is[loop.Reply])
	if term.Op != (loop.Binary{Token: token.MUL}) || !ir.IsBasic(term.Type, types.IsFloat) || reply < 0 || !loop.Is[loop.Kept](term.Args[1-reply]) ||
		sum.Var() == nil && !loop.Is[loop.Select](sum) || slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool { return loop.Equal(target, sum) }) {
		return nil
	}
	if term.Args[1-reply].Op.(loop.Kept).Access != s.Row.Reads[0] {
		return nil
	}
	return term.Args[reply]
}
