package compile

import (
	"slices"

	"github.com/commopt/commopt/internal/ir"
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
	end := slices.IndexFunc(c.body, func(s *ir.Stmt) bool { return !c.structured(s, false) })
	if end < 0 {
		end = len(c.body)
	}
	for !c.trySkeleton(end) {
		for v := range c.skeleton.variables {
			v.Shared = false
		}
		for end--; c.body[end].Kind == ir.Sync || !syncs(c.body[end]); {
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
		if d, fixed := c.valueOf(e.Var); e.Var != nil && fixed {
			return d.value.Any(reads)
		} else if e.Var != nil && d.stmt != nil {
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
	mark(c.body[:end])
	if !c.shareCounters(order) {
		return false
	}

	returned := false
	for _, s := range order {
		// With no thread left, the skeleton must not fail in their stead.
		safe := func(e *ir.Expr) bool {
			lifted := c.lift(e, onAllRanks)
			return lifted != nil && !(returned && c.risky(lifted))
		}
		allSafe := !slices.ContainsFunc(s.Rhs, func(e *ir.Expr) bool { return !safe(e) })
		if k.stmts[s] && !allSafe {
			return false
		}
		if !k.stmts[s] && s.Kind == ir.Assign && s.Defines() && len(s.Lhs) == 1 && allSafe {
			// What follows from the counters is shared too, so that indices can use it.
			if v := s.Lhs[0].Var; v != nil && !v.Mutated && !v.Escapes && c.varies(c.lift(s.Rhs[0], onAllRanks)) {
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
				if v := e.Var; v != nil && !k.variables[v] && (s.Defines() && c.definitions[v].stmt == s || c.lift(e, onThisRank) == nil) {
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
	return !ir.Any(c.body, func(s *ir.Stmt) bool {
		return slices.ContainsFunc(s.Lhs, func(e *ir.Expr) bool {
			return e.Name != "_" && k.variables[e.Root()] != k.stmts[s]
		})
	})
}

// A node is an element of the skeleton.
type node struct {
	segment    *segment // or else
	stmt       *ir.Stmt
	body, alts []*node
}

// A segment is code that every live thread runs, within one phase unless it is the worklist at the end.
type segment struct {
	stmts    []*ir.Stmt
	phases   bool // it has Syncs
	repeated bool // by the skeleton
	after    *ir.Stmt
	class    *class
	parts    []*part
	requests []*request // closed ones, and announcements of updates
}

// cut splits the body into nodes, and returns the segments in order.
func (c *compiler) cut() {
	c.segments = nil
	end := c.skeleton.end
	var last *class
	c.nodes, last = c.cutList(c.body[:end], new(class), false, nil)
	if end < len(c.body) {
		rest := &segment{stmts: c.body[end:], phases: true, class: last}
		if n := len(c.nodes) - 1; n >= 0 && c.nodes[n].segment != nil {
			rest.stmts, rest.after = slices.Concat(c.nodes[n].segment.stmts, rest.stmts), c.nodes[n].segment.after
			c.nodes, c.segments = c.nodes[:n], c.segments[:len(c.segments)-1]
		} else if n >= 0 {
			rest.after = c.nodes[n].stmt
		}
		c.nodes, c.segments = append(c.nodes, &node{segment: rest}), append(c.segments, rest)
	}
}

func (c *compiler) cutList(list []*ir.Stmt, current *class, repeated bool, after *ir.Stmt) (nodes []*node, last *class) {
	var open *segment
	for _, s := range list {
		if !c.skeleton.stmts[s] {
			if open == nil {
				open = &segment{class: current, repeated: repeated, after: after}
				nodes, c.segments = append(nodes, &node{segment: open}), append(c.segments, open)
			}
			open.stmts = append(open.stmts, s)
			continue
		}
		n := &node{stmt: s}
		if open != nil && s.Kind != ir.Range && s.Defines() && !s.Init {
			nodes = slices.Insert(nodes, len(nodes)-1, n) // a new variable need not cut the segment
			continue
		}
		nodes, open, after = append(nodes, n), nil, s
		switch s.Kind {
		case ir.Sync:
			current = new(class)
		case ir.If:
			var then, otherwise *class
			n.body, then = c.cutList(s.Body, current, repeated, s)
			n.alts, otherwise = c.cutList(s.Else, current, repeated, s)
			current = then.merge(otherwise)
		case ir.For, ir.Range:
			var end *class
			n.body, end = c.cutList(s.Body, current, true, s)
			current = current.merge(end)
		}
	}
	return nodes, current
}

// A class is the segments that may run in one phase.
type class struct {
	into *class
	use  map[*ir.Array]*usage
}

func (k *class) root() *class {
	for k.into != nil {
		k = k.into
	}
	return k
}

func (k *class) merge(other *class) *class {
	if k, other = k.root(), other.root(); k != other {
		other.into = k
	}
	return k
}
