package compile

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// keyOf returns all that an arc's indices depend on besides the thread, if
// that is arrays which the block leaves alone and numbers that are the same on
// every rank. While those do not change, neither do the indices.
func (c *compiler) keyOf(r *request, s *segment) (key *ir.Key, whyNot string) {
	if c.off.Has(plan.Schedules) {
		return nil, "has no schedule, since those are turned off"
	}
	sl := c.tree.Slice(0, slicing.Written)
	for _, read := range r.Sinks {
		sl.Want(read)
	}
	if !c.repeatable(sl) {
		return nil, "depends on the thread's side effects or updates"
	}
	k := &keyBuilder{compiler: c, key: new(ir.Key)}
	first, last := c.tree.Number(s.stmts[0]), c.tree.Last(s.stmts[len(s.stmts)-1])
	for _, stmt := range c.tree.All {
		inside := first <= sl.Number(stmt) && sl.Number(stmt) <= last
		for _, read := range sl.Wanted[stmt] {
			k.all(read.Indices())
		}
		if !sl.Kept[stmt] || c.skeleton.stmts[stmt] && sl.Number(stmt) < first && last <= sl.Last(stmt) {
			continue
		}
		// The key cannot tell how often, or with which counters, earlier code has run.
		if !inside && (c.skeleton.stmts[stmt] || c.underSkeleton(stmt) || stmt.HasExpr(c.varies)) || s.repeated && inside && c.outlasts(stmt, first) {
			return nil, fmt.Sprintf("depends on what line %d did in earlier phases", stmt.Site.Line)
		}
		k.stmt(stmt)
	}
	if k.whyNot != "" {
		return nil, k.whyNot
	}
	for _, array := range k.key.Contents {
		for _, other := range c.result.Updated {
			if len(c.segments) > 1 || len(s.parts) > 1 {
				c.guardDistinct(other, array)
			}
		}
	}
	return k.key, ""
}

func (c *compiler) underSkeleton(s *ir.Stmt) bool {
	for ; s != nil; s = c.tree.Parent(s) {
		if c.skeleton.stmts[s] {
			return true
		}
	}
	return false
}

// outlasts reports whether a statement leaves a mark for the next run of its segment.
func (c *compiler) outlasts(s *ir.Stmt, segmentStart int) bool {
	return s.Kind == ir.Return || slices.ContainsFunc(s.Lhs, func(target *ir.Expr) bool {
		v := target.Root()
		return v != nil && c.tree.Number(c.tree.Assigns[v][0]) < segmentStart
	})
}

type keyBuilder struct {
	*compiler
	key    *ir.Key
	whyNot string
	seen   []*ir.Expr
}

func (k *keyBuilder) stmt(s *ir.Stmt) {
	if !s.Defines() {
		k.all(s.Lhs)
	} else if !slices.ContainsFunc(s.Lhs, func(e *ir.Expr) bool { return e.AsVar() != nil && k.lift(e, onThisRank) == nil }) && s.Kind != ir.Range {
		return // the uses of a copy of something outside stand for it
	}
	k.all(s.Rhs)
}

func (k *keyBuilder) all(list []*ir.Expr) {
	for _, e := range list {
		k.expr(e)
	}
}

func (k *keyBuilder) expr(e *ir.Expr) {
	if e.Kind == ir.Constant || e.Kind == ir.TypeName && !ir.Generic(e.Type) || e.Table() != nil {
		return
	}
	if lifted := k.lift(e, onAllRanks); lifted != nil && isPlainData(e.Type) && !k.mayPanicLater(lifted) {
		if lifted.Kind != ir.Constant && !ir.Contains(k.seen, lifted) {
			k.seen, k.key.Values = append(k.seen, lifted), append(k.key.Values, k.hoistAhead(lifted))
		}
		return
	}
	switch {
	case e.Kind == ir.Touch:
		if array := e.AsAccess().Array; len(k.result.Updates[array]) > 0 {
			k.whyNot = "reads " + array.Name + ", which the block updates"
		} else if array.Members {
			k.refuse(e)
		}
		k.key.Contents = union(k.key.Contents, []*ir.Array{e.AsAccess().Array})
		k.all(e.Indices())
	case e.Kind == ir.Local:
		// A copy of something outside is that thing.
		if k.lift(e, onThisRank) != nil && k.tableOf(e) == nil {
			if d, ok := k.valueOf(e.AsVar()); ok && d.index < 0 {
				k.expr(d.value)
			} else {
				k.refuse(e)
			}
		}
	case e.Meaning() != nil && e.Effects&(ir.Reads|ir.Varies) != 0:
		for n, param := range e.Meaning().Bind.Lhs {
			k.stmt(ir.Define(param.AsVar(), e.Args[n]))
		}
		ir.Each(e.Meaning().Body, k.stmt)
		k.all(e.Meaning().Results)
	case e.Kind == ir.Outer, e.Kind == ir.TypeName, e.Kind == ir.Closure, e.Type != nil && e.Kind != ir.Field && e.Kind != ir.Index && ir.Generic(e.Type),
		e.Kind == ir.Call && (e.Effects&ir.Reads != 0 || e.Effects&ir.Varies != 0 && !e.AsCall().Reader):
		k.refuse(e)
	default:
		k.all(e.Args)
	}
}

func (k *keyBuilder) refuse(e *ir.Expr) {
	if k.whyNot == "" {
		k.whyNot = fmt.Sprintf("reads %s, which may change unseen or differ between ranks", e)
	}
}

// isPlainData reports whether equal values of t have equal bytes.
func isPlainData(t types.Type) bool {
	if t == nil {
		return false
	}
	if array, ok := t.Underlying().(*types.Array); ok {
		return isPlainData(array.Elem())
	}
	return ir.IsBasic(t, types.IsNumeric|types.IsBoolean)
}
