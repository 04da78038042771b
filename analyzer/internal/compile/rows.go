package compile

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// planRowLoops finds the loops over slices that make a streamed read on every
// trip. They take their slots a row at a time. If the slice is a row of entries
// that each hold an index and one more field, as in a sparse matrix, a schedule
// also keeps that field, and the loop does not load the entries at all.
func (c *compiler) planRowLoops() {
	ir.EachStep(c.kernel.Steps, func(step *ir.Step) {
		if step.Kind != ir.Threads {
			return
		}
		ir.Each(step.Loop.Body, func(s *ir.Stmt) {
			if _, overSlice := ir.Core(rangeType(s)).(*types.Slice); !overSlice || ir.Any(s.Body, leaves) {
				return
			}
			row := new(ir.RowLoop)
			for _, inner := range s.Body {
				inner.EachExpr(func(e *ir.Expr) {
					if a := e.AsAccess(); a != nil && a.Route == ir.Streamed && !a.Seen {
						row.Reads = append(row.Reads, a)
					}
				})
			}
			if row.Reads != nil {
				s.Row = row
				c.keepField(s)
			}
		})
	})
}

func rangeType(s *ir.Stmt) types.Type {
	if s.Kind != ir.Range {
		return nil
	}
	return s.Rhs[0].Type
}

func leaves(s *ir.Stmt) bool {
	return s.Kind == ir.Break || s.Kind == ir.Continue || s.Kind == ir.Return
}

func (c *compiler) keepField(loop *ir.Stmt) {
	read, row := loop.Row.Reads[0], loop.Rhs[0]
	if d, fixed := c.valueOf(row.AsVar()); fixed {
		row = d.value
	}
	if len(loop.Lhs) < 2 || loop.Lhs[1].AsVar() == nil || row.Kind != ir.Touch || row.AsAccess().Route != ir.Own ||
		read.Transfer.Key == nil || !slices.Contains(read.Transfer.Key.Contents, row.AsAccess().Array) {
		return
	}
	field := ir.OnlyField(loop.Lhs[1].AsVar(), loop.Body)
	if field == nil {
		return
	}
	typeText, named := c.scope.Type(field.Type)
	// The inspector has a copy of the loop, which it runs as the threads would.
	ir.Each(read.Transfer.Inspector.Body, func(s *ir.Stmt) {
		if named && s.Kind == ir.Want && s.Rhs[0].AsAccess() == read {
			s.Rhs = append(s.Rhs, field)
			loop.Row.Kept, loop.Row.KeptType = field, typeText
		}
	})
}
