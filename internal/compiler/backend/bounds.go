package backend

import (
	"go/token"
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// dropBounds spares a thread Go's check of an index into a window or a region. The runtime has checked
// its form for the whole tile, and each check would cost two instructions and a register for the length:
//
//	uWindow[uOrigin+k*uStep]
//
//	*rt.Item(uWindow, uOrigin+k*uStep)
func dropBounds(k *kernel) {
	for _, n := range k.nests() {
		if !n.threads.Swept || n.threads.Checked {
			continue
		}
		loop.Each(n.threads.Body, func(s *loop.Stmt) {
			s.Rewrite(func(e *loop.Expr) *loop.Expr {
				if !loop.Is[loop.Index](e) || e.Effects&(ir.Gets|ir.Panics) != ir.Gets || e.Args[0].Var() == nil {
					return e
				}
				k.note(lastPos(n.threads.Body), "does not check the indices that follow from the forms")
				return loop.New(loop.Unary{Token: token.MUL}, e.Type, k.call("Item", types.NewPointer(e.Type), e.Args...)).Doing(e.Effects)
			})
		})
	}
}
