package compile

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/analyzer/internal/member"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// resolveArrays finds the arrays that are the same for all threads throughout, and the
// slices of them. Accesses to any other, and to all that may be the same as one, go through
// the array's own methods.
func (c *compiler) resolveArrays() {
	var unknown []*ir.Access
	origins, paths, members := make(map[*ir.Expr]*ir.Expr), make(map[*ir.Expr]*member.Path), c.members()
	literals, listed := c.literals(), make(map[*ir.Var]bool)
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		for _, index := range e.Indices() {
			c.unrollLists(index, literals, listed)
		}
		a := e.AsAccess()
		if origins[e] = members.Lift(e.Args[0]); origins[e] != nil && a.Dims > 0 {
			return
		} else if a.Dims > 0 && !a.IsLists() && !c.off.Has(plan.Members) {
			paths[e] = members.Find(e.Args[0])
		}
		if c.suggestUnrolling(e.Args[0], make(map[*ir.Var]bool)); paths[e] == nil {
			unknown = append(unknown, a)
		}
	})
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		a := e.AsAccess()
		if slices.ContainsFunc(unknown, func(other *ir.Access) bool { return mayBeSame(arrayLike(a), arrayLike(other)) }) {
			if a.Table != "" { // its entries have to be brought up to date before any thread runs
				panic(&ir.Refusal{Pos: a.Pos, Reason: a.Table + " reads a table, and not all tables are known when the block starts", Advice: "choose them outside the block", Unroll: c.result.Unroll})
			}
			return
		}
		e.Args = slices.Clone(e.Args)
		if path := paths[e]; path != nil {
			a.Array = c.sliceOfArrays(path.Expr, members.List(path), a)
			e.Args[0] = ir.Indexing(a.Array.Expr, members.Index(path), e.Args[0].Type)
			e.Args[0].Effects = ir.Panics
		} else {
			a.Array = c.array(origins[e], a)
			e.Args[0] = a.Array.Expr
		}
		if !a.Op.IsRead() {
			c.result.Updated = union(c.result.Updated, []*ir.Array{a.Array})
			c.result.Updates[a.Array] = append(c.result.Updates[a.Array], a)
		}
	})
	c.liftAssumptions()
}

func (c *compiler) liftAssumptions() {
	var unknown *ir.Expr
	for _, assertion := range c.block.Assumed {
		lifted := c.lift(assertion, onThisRank)
		if lifted == nil || c.varies(lifted) || lifted.Any(func(e *ir.Expr) bool { return e.Declared() != nil && c.Varies(e.Declared()) }) {
			unknown = cmp.Or(unknown, assertion)
			c.suggestUnrolling(assertion, make(map[*ir.Var]bool))
		} else {
			c.kernel.Assumed = including(c.kernel.Assumed, lifted)
		}
	}
	if unknown != nil {
		panic(&ir.Refusal{
			Pos: unknown.Pos, Advice: "choose it outside the block, the same on every rank", Unroll: c.result.Unroll,
			Reason: fmt.Sprintf("a call through %s touches distributed data, and what it reaches is not known when the block starts", unknown.Args[0]),
		})
	}
}

func arrayLike(a *ir.Access) *ir.Array {
	return &ir.Array{Lists: a.IsLists(), Dims: a.Dims, Element: a.Element}
}

func (c *compiler) array(origin *ir.Expr, a *ir.Access) *ir.Array {
	return c.arrays.Ensure(origin, func() *ir.Array {
		array := arrayLike(a)
		array.Expr, array.Origin, array.Name = origin, origin, origin.String()
		if a.Table != "" {
			array.Expr, array.Name = c.hoistAs("buckets", origin), origin.Args[0].String()
		} else if origin.Kind != ir.Outer || origin.IsBridged() {
			array.Expr = c.hoistAs(nameFor(origin), origin)
		}
		return array
	})
}

func (c *compiler) sliceOfArrays(path, list *ir.Expr, a *ir.Access) *ir.Array {
	return c.arrays.Ensure(path, func() *ir.Array {
		array := arrayLike(a)
		array.Members, array.Origin, array.Name = true, path, strings.Replace(path.String(), "[member]", "[...]", 1)
		v := &ir.Var{Name: nameFor(path), Type: list.Type, Shared: true, Members: true}
		array.Expr, c.kernel.Prologue = ir.Ref(v), append(c.kernel.Prologue, ir.Define(v, list))
		return array
	})
}

func (c *compiler) members() *member.Block {
	return &member.Block{
		Scope: c.scope, IsInvariant: func(e *ir.Expr) bool { return c.isInvariant(e, onThisRank) },
		Lift: func(e *ir.Expr) *ir.Expr {
			if lifted := c.lift(e, onThisRank); lifted != nil && !c.varies(lifted) {
				return lifted
			}
			return nil
		},
		Definition: func(v *ir.Var) *ir.Stmt {
			if v.Mutated || v.Escapes {
				return nil
			}
			return c.definitions[v].stmt
		},
		Added: func(v *ir.Var, s *ir.Stmt) {
			v.Shared, c.definitions[v] = c.skeleton.stmts[s], definition{stmt: s, index: -1}
			if v.Shared {
				c.skeleton.variables[v] = true
			}
		},
	}
}

func (c *compiler) suggestUnrolling(e *ir.Expr, seen map[*ir.Var]bool) {
	e.Each(func(x *ir.Expr) {
		if v := x.AsVar(); v != nil && !seen[v] {
			seen[v] = true
			if c.block.Unrollable[v] != nil {
				c.result.Unroll = append(c.result.Unroll, v)
			} else if d := c.definitions[v]; d.value != nil {
				c.suggestUnrolling(d.value, seen)
			}
		}
	})
}

// unrollLists suggests the loops that take an index from a list such as [2]int{i - 1, i + 1}.
// Each item may have a closed form, and the loop's variable has none.
func (c *compiler) unrollLists(index *ir.Expr, literals fold.Literals, seen map[*ir.Var]bool) {
	isList := func(e *ir.Expr) bool {
		literal, _ := literals.Of(e)
		return literal != nil && literal.Table() == nil
	}
	index.Each(func(x *ir.Expr) {
		if x.Kind == ir.Index && isList(x.Args[0]) {
			c.suggestUnrolling(x.Args[1], make(map[*ir.Var]bool))
		} else if d := c.definitions[x.AsVar()]; d.stmt != nil && !seen[x.AsVar()] {
			if seen[x.AsVar()] = true; d.value != nil {
				c.unrollLists(d.value, literals, seen)
			} else if d.stmt.Kind == ir.Range && isList(d.stmt.Rhs[0]) {
				c.suggestUnrolling(x, make(map[*ir.Var]bool))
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
	fresh := func(a *ir.Array) bool { return a.Origin.Kind == ir.Outer && c.Fresh(a.Origin.Declared()) }
	return a != b && mayBeSame(a, b) && (!fresh(a) || !fresh(b))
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
