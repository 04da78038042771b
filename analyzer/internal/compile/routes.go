package compile

import (
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/ir"
)

// resolveArrays finds the arrays that are the same for all threads throughout.
// Accesses to any other, and to all that may be the same as one, go through
// the array's own methods.
func (c *compiler) resolveArrays() {
	var unknown []*ir.Access
	origins := make(map[*ir.Expr]*ir.Expr)
	eachAccess(c.body, func(_ *ir.Stmt, e *ir.Expr) {
		if lifted := c.lift(e.Args[0], onThisRank); lifted != nil && e.Access.Dims > 0 && !c.varies(lifted) {
			origins[e] = lifted
			return
		}
		unknown = append(unknown, e.Access)
		c.suggestUnrolling(e.Args[0], make(map[*ir.Var]bool))
	})
	eachAccess(c.body, func(_ *ir.Stmt, e *ir.Expr) {
		a := e.Access
		if slices.ContainsFunc(unknown, func(other *ir.Access) bool { return mayBeSame(arrayLike(a), arrayLike(other)) }) {
			return
		}
		a.Array = c.array(origins[e], a)
		e.Args = append([]*ir.Expr{a.Array.Expr}, e.Args[1:]...)
		if !a.Op.IsRead() {
			c.result.Updated = union(c.result.Updated, []*ir.Array{a.Array})
			c.result.Updates[a.Array] = append(c.result.Updates[a.Array], a)
		}
	})
	for _, assertion := range c.block.Assumed {
		lifted := c.lift(assertion, onThisRank)
		if lifted == nil || c.varies(lifted) || lifted.Any(func(e *ir.Expr) bool { return e.Object != nil && c.Varies(e.Object) }) {
			ir.Refuse(assertion.Pos, "choose it outside the block, the same on every rank",
				"a call through %s touches distributed data, and what it reaches is not known when the block starts", assertion.Args[0])
		}
		if key := "assumed " + canonical(lifted); c.hoisted[key] == nil {
			c.hoisted[key], c.kernel.Assumed = lifted, append(c.kernel.Assumed, lifted)
		}
	}
}

func arrayLike(a *ir.Access) *ir.Array {
	return &ir.Array{Lists: a.IsLists(), Dims: a.Dims, Element: a.Element}
}

func (c *compiler) array(origin *ir.Expr, a *ir.Access) *ir.Array {
	key := canonical(origin)
	if c.arrays[key] == nil {
		array := arrayLike(a)
		array.Expr, array.Origin, array.Name = origin, origin, origin.String()
		if origin.Kind != ir.Outer || strings.HasPrefix(origin.Text[0], "(") {
			array.Expr = c.hoistAs(nameFor(origin), origin)
		}
		c.arrays[key] = array
		c.guard("Exists", array)
	}
	return c.arrays[key]
}

func (c *compiler) suggestUnrolling(e *ir.Expr, seen map[*ir.Var]bool) {
	e.Each(func(x *ir.Expr) {
		if v := x.Var; v != nil && !seen[v] {
			seen[v] = true
			if c.block.Unrollable[v] != nil {
				c.result.Unroll = append(c.result.Unroll, v)
			} else if d := c.definitions[v]; d.value != nil {
				c.suggestUnrolling(d.value, seen)
			}
		}
	})
}

// mayBeSame goes by type alone.
func mayBeSame(a, b *ir.Array) bool {
	return a.Lists == b.Lists && (a.Dims == b.Dims || a.Dims == 0 || b.Dims == 0) &&
		(ir.Generic(a.Element) || ir.Generic(b.Element) || shapeOf(a.Element) == shapeOf(b.Element))
}

// shapeOf is the same for types that are, whichever alias or variant of a package names them.
func shapeOf(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		return t.Obj().Name()
	}
	return "composite"
}

// mayAlias reports whether two names may be one array.
func (c *compiler) mayAlias(a, b *ir.Array) bool {
	fresh := func(a *ir.Array) bool { return a.Origin.Kind == ir.Outer && c.Fresh(a.Origin.Object) }
	return a != b && mayBeSame(a, b) && !(fresh(a) && fresh(b))
}

func (c *compiler) guard(test string, arrays ...*ir.Array) {
	for k, g := range c.kernel.Guards {
		switch {
		case len(g.Arrays) != len(arrays) || slices.ContainsFunc(arrays, func(a *ir.Array) bool { return !slices.Contains(g.Arrays, a) }):
			continue
		case test == "Covers":
			c.kernel.Guards[k].Test = test
		}
		return
	}
	c.kernel.Guards = append(c.kernel.Guards, ir.Guard{Test: test, Arrays: arrays})
}

func (c *compiler) guardDistinct(a, b *ir.Array) {
	if c.mayAlias(a, b) {
		c.guard("Distinct", a, b)
	}
}

// usage is what the threads do with one array in a class of segments.
type usage struct {
	shared  bool // read at an index other than the thread's
	updated bool
	logged  bool // its updates cannot go straight to a view
	order   int
}

func (k *class) of(a *ir.Array) *usage {
	if k = k.root(); k.use == nil {
		k.use = make(map[*ir.Array]*usage)
	}
	if k.use[a] == nil {
		k.use[a] = &usage{order: len(k.use)}
	}
	return k.use[a]
}

// arrays returns those that satisfy a test, in the order of their first use.
func (k *class) arrays(test func(*usage) bool) []*ir.Array {
	all := make([]*ir.Array, len(k.root().use))
	for a, u := range k.root().use {
		all[u.order] = a
	}
	return slices.DeleteFunc(all, func(a *ir.Array) bool { return !test(k.of(a)) })
}

func isOwn(e *ir.Expr) bool {
	return e.Access.Offsets != nil &&
		!slices.ContainsFunc(e.Access.Offsets, func(k *ir.Expr) bool { n, ok := k.IntValue(); return !ok || n != 0 }) &&
		!slices.ContainsFunc(e.Indices(), func(index *ir.Expr) bool { return index.AllEffects() != 0 })
}

func (c *compiler) chooseRoutes() {
	c.followUpdates(c.body, nil, make(map[*ir.Label][]*ir.Array))
	c.cut()
	for _, s := range c.segments {
		eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) {
			a := e.Access
			if a.Array == nil {
				return
			}
			switch u := s.class.of(a.Array); {
			case !a.Op.IsRead():
				u.updated, u.logged = true, u.logged || a.IsLists() || !isOwn(e)
			case !isOwn(e):
				// Only the log can tell whether the thread has updated this very element.
				u.shared, u.logged = true, u.logged || slices.Contains(c.before[a], a.Array)
			}
		})
	}
	for _, s := range c.segments {
		eachAccess(s.stmts, func(_ *ir.Stmt, e *ir.Expr) { c.route(e, s.class) })
	}
	eachAccess(c.body, func(_ *ir.Stmt, e *ir.Expr) {
		if a := e.Access; a.Route == ir.Own && slices.ContainsFunc(c.kernel.Guards, func(g ir.Guard) bool { return g.Test == "Covers" && g.Arrays[0] == a.Array }) {
			a.Checked, e.Effects = false, e.Effects&^ir.Panics
		}
	})
}

func (c *compiler) route(e *ir.Expr, k *class) {
	a := e.Access
	switch {
	case a.Array == nil && a.Op.IsRead():
		a.Route = ir.Awaited
	case a.Array == nil, !a.Op.IsRead() && k.of(a.Array).logged:
		a.Route = ir.Logged
	case isOwn(e):
		a.Route = ir.Own
		if !a.Checked || c.Covered(a.Array) {
			c.guard("Covers", a.Array)
		}
	case a.Forms != nil:
		a.Route = ir.Closed
	default:
		a.Route = ir.Streamed
	}
	if a.Route == ir.Own && !a.Op.IsRead() {
		for _, logged := range k.arrays(func(u *usage) bool { return u.logged }) {
			c.guardDistinct(a.Array, logged)
		}
	}
	for _, updated := range c.before[a] {
		if updated == a.Array {
			a.Seen = k.of(updated).logged
		} else if a.Route != ir.Own || k.of(updated).logged {
			// Two views of one array are one view, so only they need no guard.
			c.guardDistinct(updated, a.Array)
		}
	}
}

// followUpdates notes for each read the arrays that its thread may have
// updated since its last Sync, and returns those at the end of the list.
func (c *compiler) followUpdates(list []*ir.Stmt, updated []*ir.Array, jumps map[*ir.Label][]*ir.Array) []*ir.Array {
	for _, s := range list {
		header := func() {
			s.EachExpr(func(e *ir.Expr) {
				if a := e.Access; e.Kind == ir.Touch && a.Array != nil && a.Op.IsRead() {
					c.before[a] = union(c.before[a], updated)
				} else if e.Kind == ir.Touch && a.Array != nil {
					updated = union(updated, []*ir.Array{a.Array})
				}
			})
		}
		switch header(); s.Kind {
		case ir.Sync, ir.Return:
			updated = nil
		case ir.Break, ir.Continue:
			jumps[s.Target], updated = union(jumps[s.Target], updated), nil
		case ir.If:
			updated = union(c.followUpdates(s.Body, updated, jumps), c.followUpdates(s.Else, updated, jumps))
		case ir.Scope:
			updated = c.followUpdates(s.Body, updated, jumps)
			updated = union(updated, jumps[s.Target])
		case ir.For, ir.Range:
			for known := -1; known < len(updated); {
				known = len(updated)
				end := c.followUpdates(s.Body, updated, jumps)
				if updated = union(updated, c.followUpdates(s.Post, union(end, jumps[s.Target]), jumps)); s.Kind == ir.For {
					header()
				}
			}
		}
	}
	return updated
}

func union[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

// isolateReads gives a statement of its own to a read that an inspector could
// not otherwise follow, or whose index is needed twice.
func (c *compiler) isolateReads() {
	isolated := make(map[*ir.Access]bool)
	streamed := func(e *ir.Expr) {
		if e.Kind == ir.Touch && e.Access.Route == ir.Streamed {
			isolated[e.Access] = true
		}
	}
	ir.Each(c.body, func(s *ir.Stmt) {
		if s.Kind == ir.For {
			s.EachExpr(streamed)
			ir.EachExpr(s.Post, streamed)
		}
		s.EachExpr(func(e *ir.Expr) {
			if e.ShortCircuits() {
				e.Args[1].Each(streamed)
			} else if e.Kind == ir.Touch && e.Access.Seen {
				isolated[e.Access] = true
			} else if e.AllEffects()&ir.Impure != 0 {
				streamed(e)
			}
		})
	})
	if len(isolated) > 0 {
		extractor := ir.Extractor{NewVar: c.scope.NewVar, Reads: func(a *ir.Access) bool { return isolated[a] }}
		old, together := c.segments, extractor.List(c.body[:c.skeleton.end])
		c.body = slices.Concat(together, extractor.List(c.body[c.skeleton.end:]))
		c.skeleton.end = len(together)
		c.noteDefinitions(c.body)
		c.cut()
		for k, s := range c.segments {
			s.class = old[k].class
		}
	}
	c.tree = newTree(c.body)
}
