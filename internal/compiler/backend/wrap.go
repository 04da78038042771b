package backend

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// wrap spares a wrapped index its division, where the thread has to compute it. A sum of
// indices and offsets is nearly always within one lap of its range:
//
//	(i + p + n) % n
//
//	rt.Wrap(i+p+n, n)
func wrap(k *kernel) {
	for _, n := range k.nests() {
		loop.Each(n.threads.Body, func(s *loop.Stmt) {
			s.Rewrite(func(e *loop.Expr) *loop.Expr {
				if e.Op != (loop.Binary{Token: token.REM}) || !ir.IsInt(e.Type) || loop.Is[loop.Const](e.Args[1]) || len(e.Args[0].Args) == 0 || !isSum(e.Args[0]) {
					return e
				}
				k.note(s.Pos, "wraps an index without dividing")
				wrapped := k.call("Wrap", e.Type, e.Args...).Doing(e.Effects)
				wrapped.Wrapped = e.Wrapped
				return wrapped
			})
		})
	}
}

func isSum(e *loop.Expr) bool {
	if op, _ := e.Op.(loop.Binary); op.Token == token.ADD || op.Token == token.SUB {
		return !slices.ContainsFunc(e.Args, func(arg *loop.Expr) bool { return !isSum(arg) })
	}
	return len(e.Args) == 0
}
