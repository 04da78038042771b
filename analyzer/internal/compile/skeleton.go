package compile

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A skeleton is the part of a block that all threads go through together.
type skeleton struct {
	// end is the first top-level statement at which threads may part ways.
	// From there on they run from a worklist.
	end       int
	stmts     map[*ir.Stmt]bool // run once per rank
	holds     map[*ir.Stmt]bool // directly in the body or in one of stmts
	variables map[*ir.Var]bool
}

func syncs(s *ir.Stmt) bool { return s.Any(ir.Is(ir.Sync)) }

// findSkeleton takes as much of the body as it can.
func (c *compiler) findSkeleton() {
	end := slices.IndexFunc(c.kernel.Body, func(s *ir.Stmt) bool { return !c.structured(s, false) })
	if end < 0 {
		end = len(c.kernel.Body)
	}
	for !c.trySkeleton(end) {
		for v := range c.skeleton.variables {
			v.Shared = false
		}
		for end--; c.kernel.Body[end].Kind == ir.Sync || !syncs(c.kernel.Body[end]); {
			end--
		}
	}
}

// structured reports whether all threads would Sync alike in s, if they agreed on its headers.
func (c *compiler) structured(s *ir.Stmt, repeated bool) bool {
	switch {
	case s.Kind == ir.Sync:
		return true
	case !syncs(s):
		// If threads leave a loop because of data, its bound may be no more than a safety net.
		return !repeated || !s.Any(func(s *ir.Stmt) bool { return s.Any(ir.Is(ir.Return)) && c.readsData(s) })
	case s.Kind == ir.Scope, ir.Any(s.Post, syncs):
		return false
	case s.IsLoop():
		if s.Any(ir.Leaves(ir.Break, s.Target)) || s.Any(ir.Leaves(ir.Continue, s.Target)) ||
			len(s.Rhs) == 0 || !ir.Countable(s.Rhs[0].Type) && s.Kind == ir.Range {
			return false
		}
		repeated = true
	}
	return !slices.ContainsFunc(slices.Concat(s.Body, s.Else), func(s *ir.Stmt) bool { return !c.structured(s, repeated) })
}

// readsData is false for a header that depends only on indices, counters and the surroundings.
func (c *compiler) readsData(s *ir.Stmt) bool {
	var reads func(e *ir.Expr) bool
	reads = func(e *ir.Expr) bool {
		if d, fixed := c.valueOf(e.AsVar()); e.AsVar() != nil && fixed {
			return d.value.Any(reads)
		} else if e.AsVar() != nil && d.stmt != nil {
			return !d.stmt.Init && d.stmt.Kind != ir.Range
		}
		return e.Effects&(ir.Impure|ir.Gets) != 0
	}
	return s.HasExpr(reads)
}

func (c *compiler) trySkeleton(end int) bool {
	k := &c.skeleton
	*k = skeleton{end, make(map[*ir.Stmt]bool), make(map[*ir.Stmt]bool), make(map[*ir.Var]bool)}
	clear(c.lifted)
	var order []*ir.Stmt
	var mark func(list []*ir.Stmt)
	mark = func(list []*ir.Stmt) {
		for _, s := range list {
			k.holds[s], order = true, append(order, s)
			if syncs(s) {
				k.stmts[s] = true
				mark(slices.Concat(s.Body, s.Else, s.Post))
				for _, post := range s.Post {
					k.stmts[post] = true
				}
			}
		}
	}
	mark(c.kernel.Body[:end])
	if !c.shareCounters(order) {
		return false
	}

	returned := false
	for _, s := range order {
		// With no thread left, the skeleton must not fail in their stead.
		safe := func(e *ir.Expr) bool {
			lifted := c.lift(e, onAllRanks)
			return lifted != nil && (!returned || !c.mayPanicLater(lifted))
		}
		allSafe := !slices.ContainsFunc(s.Rhs, func(e *ir.Expr) bool { return !safe(e) })
		if k.stmts[s] && !allSafe {
			return false
		}
		if !k.stmts[s] && s.Kind == ir.Assign && s.Defines() && len(s.Lhs) == 1 && allSafe {
			// What follows from the counters is shared too, so that indices can use it.
			if v := s.Lhs[0].AsVar(); v != nil && !v.Mutated && !v.Escapes && c.varies(c.lift(s.Rhs[0], onAllRanks)) {
				k.stmts[s], k.variables[v], v.Shared = true, true, true
			}
		}
		returned = returned || s.Any(ir.Is(ir.Return))
	}
	for _, s := range order {
		for n, e := range s.Rhs {
			if k.stmts[s] {
				s.Rhs[n] = c.hoist(c.lift(e, onAllRanks))
			}
		}
	}
	return true
}

// shareCounters adds the variables that the skeleton's headers depend on, and
// the statements that set them. It fails if a thread could set one for itself.
func (c *compiler) shareCounters(order []*ir.Stmt) bool {
	k := &c.skeleton
	for grown := true; grown; {
		grown = false
		for _, s := range order {
			if !k.stmts[s] {
				continue
			}
			s.EachExpr(func(e *ir.Expr) {
				if v := e.AsVar(); v != nil && !k.variables[v] && (s.Defines() && c.definitions[v].stmt == s || c.lift(e, onThisRank) == nil) {
					clear(c.lifted)
					k.variables[v], v.Shared, grown = true, true, true
				}
			})
		}
		for _, s := range order {
			if s.Kind != ir.Range && slices.ContainsFunc(s.Lhs, func(e *ir.Expr) bool { return k.variables[e.Root()] }) && !k.stmts[s] {
				k.stmts[s], grown = true, true
			}
		}
	}
	for v := range k.variables {
		if v.Escapes || !k.stmts[c.definitions[v].stmt] {
			return false
		}
	}
	return !ir.Any(c.kernel.Body, func(s *ir.Stmt) bool {
		return slices.ContainsFunc(s.Lhs, func(e *ir.Expr) bool {
			return e.Kind != ir.Underscore && k.variables[e.Root()] != k.stmts[s]
		})
	})
}
