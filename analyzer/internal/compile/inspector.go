package compile

import (
	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// level returns 1 more than the longest chain of irregular reads that a read's
// indices depend on, or 0 if they cannot be computed ahead from a statement.
func (c *compiler) level(read *ir.Expr, from int, levels map[*ir.Access]int) int {
	if level, ok := levels[read.AsAccess()]; ok {
		return level
	}
	levels[read.AsAccess()] = 0 // if it depends on itself
	sl := c.tree.Slice(from, slicing.Executed)
	if sl.Want(read); !c.repeatable(sl) {
		return 0
	}
	if sl.IsUnbounded() && sl.DropsCheck() {
		for _, e := range sl.Exprs {
			if e.Kind == ir.Call && e.Effects&ir.Loops != 0 {
				c.result.Inline = append(c.result.Inline, e.Pos)
			}
		}
		return 0
	}
	level := 1
	for _, e := range sl.Exprs {
		if e.Kind == ir.Touch && e.AsAccess().Route == ir.Streamed {
			below := c.level(e, from, levels)
			if below == 0 {
				return 0
			}
			level = max(level, below+1)
		}
	}
	levels[read.AsAccess()] = level
	return level
}

// repeatable reports whether a slice computes the same alone, ahead of the
// statements that it leaves out, and changes nothing.
func (c *compiler) repeatable(sl *slicing.Slice) bool {
	memory := false
	for s := range sl.Kept {
		if s.Effects()&ir.Impure != 0 && !c.skeleton.stmts[s] {
			return false
		}
		memory = memory || s.Kind == ir.Range && ir.RangeEffects(s.Rhs[0].Type) != 0 && !c.readOnly(s.Rhs[0])
	}
	for _, e := range sl.Exprs {
		if e.Effects&ir.Impure != 0 || e.Kind == ir.Closure || e.AsVar() != nil && e.AsVar().Escapes {
			return false
		}
		memory = memory || e.Effects&(ir.Reads|ir.Varies) != 0 && !c.readOnly(e) && c.lift(e, onAllRanks) == nil || e.Kind == ir.Outer && c.Written(e.Declared())
		if a := e.AsAccess(); a != nil && (a.Seen || a.Route == ir.Awaited || len(c.updatesAhead(sl, a, true)) > 0) {
			return false
		}
	}
	if !memory {
		return true
	}
	for _, s := range sl.All[sl.From:] {
		if s.Effects()&ir.Writes != 0 {
			for user := range sl.Reached {
				if sl.MayPrecede(s, user) || s == user {
					return false
				}
			}
		}
	}
	return true
}

// readOnly reports whether e is a Row or a table of constants, or a part of one.
func (c *compiler) readOnly(e *ir.Expr) bool {
	if d, fixed := c.valueOf(e.AsVar()); fixed && e.Table() == nil {
		return d.value.Kind != ir.Composite && c.readOnly(d.value)
	}
	return e.Kind == ir.Touch || e.Table() != nil || (e.Kind == ir.Index || e.Kind == ir.Reslice) && c.readOnly(e.Args[0])
}

// updatesAhead returns the arrays that the threads update before a read, within
// a slice's range: its own array, or else the others that may be the same.
func (c *compiler) updatesAhead(sl *slicing.Slice, read *ir.Access, same bool) (arrays []*ir.Array) {
	for _, array := range c.result.Updated {
		if same && array != read.Array || !same && !c.mayAlias(array, read.Array) {
			continue
		}
		for _, update := range c.result.Updates[array] {
			if sl.MayPrecede(sl.Holder[update], sl.Holder[read]) {
				arrays = union(arrays, []*ir.Array{array})
			}
		}
	}
	return arrays
}

// inspect gives an arc the inspector that starts at the first of some statements.
func (c *compiler) inspect(r *request, stmts []*ir.Stmt) {
	r.slice, r.needs = c.sliceFor(r, stmts[0]), nil
	r.Inspector = &ir.Loop{Body: r.slice.Filter(stmts)}
	r.Budgeted = c.countTrips(r.Inspector.Body, 1, false)
	for _, e := range r.slice.Exprs {
		if e.Kind != ir.Touch {
			continue
		}
		for _, array := range c.updatesAhead(r.slice, e.AsAccess(), false) {
			c.guardDistinct(array, e.AsAccess().Array)
		}
		if e.AsAccess().Route != ir.Own {
			r.needs = union(r.needs, []*ir.Transfer{e.AsAccess().Transfer})
		}
	}
}

func (c *compiler) sliceFor(r *request, first *ir.Stmt) *slicing.Slice {
	sl := c.tree.Slice(c.tree.Number(first), slicing.Executed)
	for _, read := range r.Sinks {
		sl.Want(read)
	}
	return sl
}
