package compile

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A form or a key lets each rank work out what the others read, from its own
// numbers. The rules make those the same that enter an index, but not those that
// guard a read or bound its loop, nor function values. Where such a one is
// doubtful, the ranks compare it on entry, and if it differs they all run the original.

type agreement struct {
	*compiler
	promised []*ir.Expr // by the rules
	open     bool       // the present arc relies on a comparison
}

func (c *compiler) planAgreement() {
	g := &agreement{compiler: c}
	seen := make(map[*ir.Var]bool)
	for s := range c.skeleton.stmts {
		for k := 0; syncs(s) && k < len(s.Rhs); k++ {
			g.promise(s.Rhs[k], seen)
		}
	}
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		for _, index := range e.Indices() {
			g.promise(index, seen)
		}
	})
	c.eachRequest(func(r *request) {
		g.open = false
		if r.Key != nil && !r.Repeats && !c.Repeats() && slices.ContainsFunc(r.Key.Values, g.isDoubtful) {
			r.Key, r.CanRaise = nil, false // only a prefetch would use it
		}
		for _, e := range r.numbers() {
			g.relyOn(e)
		}
		if g.open && r.CanRaise {
			r.CanRaise, r.Stop = false, "the start of the block, where the ranks compare the numbers that it depends on"
		}
	})
	for _, test := range c.kernel.Assumed {
		g.compare(g.doubts(test))
	}
}

// numbers returns those from which other ranks work out the request.
func (r *request) numbers() (all []*ir.Expr) {
	if r.Key != nil {
		return r.Key.Values
	}
	for _, sink := range r.Sinks {
		for _, form := range sink.AsAccess().Forms {
			form.Any(func(part *ir.Form) bool {
				if part.K != nil && (r.Route == ir.Closed || r.Route == ir.InRows || r.Bounded || r.Route == ir.Own && sink.AsAccess().Region != nil) {
					all = append(all, part.K)
				}
				return false
			})
		}
	}
	return all
}

// promise notes the numbers that e is computed from, short of memory and of the headers of loops.
func (g *agreement) promise(e *ir.Expr, seen map[*ir.Var]bool) {
	if isPath(e) {
		if lifted := g.lift(e, onAllRanks); lifted != nil {
			g.eachPath(lifted, func(path *ir.Expr) { g.promised = including(g.promised, path) })
		}
		if e.Kind != ir.Call {
			return
		}
	}
	if m := e.Meaning(); m != nil {
		ir.Each(m.Body, func(s *ir.Stmt) {
			for _, value := range s.Rhs {
				if s.Kind == ir.Assign && !s.Init {
					g.promise(value, seen)
				}
			}
		})
		for _, result := range m.Results {
			g.promise(result, seen)
		}
	}
	if v := e.AsVar(); v != nil && !seen[v] {
		seen[v] = true
		for _, s := range slices.Concat(g.tree.Assigns[v], g.kernel.Prologue) {
			if s.Kind == ir.Assign && (!s.Init || v.Shared) && assigns(s, v) {
				for _, value := range s.Rhs {
					g.promise(value, seen)
				}
			}
		}
	}
	if e.Kind != ir.Touch {
		for _, arg := range e.Args {
			g.promise(arg, seen)
		}
	}
}

func assigns(s *ir.Stmt, v *ir.Var) bool {
	return slices.ContainsFunc(s.Lhs, func(target *ir.Expr) bool { return target.Root() == v })
}

// isPath reports whether e takes a value from the block's surroundings.
func isPath(e *ir.Expr) bool {
	return e.Kind == ir.Outer || e.Kind == ir.Field || e.Kind == ir.Index || e.Kind == ir.Unary && e.Operator() == token.MUL ||
		e.Kind == ir.Call && e.Effects&(ir.Reads|ir.Varies) != 0
}

// definitionsOf returns what is assigned to a shared variable.
func (g *agreement) definitionsOf(v *ir.Var) (values []*ir.Expr) {
	for _, s := range slices.Concat(g.tree.Assigns[v], g.kernel.Prologue) {
		if assigns(s, v) {
			values = append(values, s.Rhs...)
		}
	}
	return values
}

// eachPath visits the paths that a lifted expression is computed from, through the prologue too.
func (g *agreement) eachPath(e *ir.Expr, visit func(*ir.Expr)) {
	operands := e.Args
	if isPath(e) {
		visit(e)
		return
	} else if e.AsVar() != nil && !g.skeleton.variables[e.AsVar()] {
		operands = g.definitionsOf(e.AsVar())
	}
	for _, operand := range operands {
		g.eachPath(operand, visit)
	}
}

// doubts returns the paths in a lifted expression that may differ between ranks without breaking a rule.
func (g *agreement) doubts(e *ir.Expr) (paths []*ir.Expr) {
	g.eachPath(e, func(path *ir.Expr) {
		if !ir.Contains(g.promised, path) && g.isDoubtful(path) {
			paths = append(paths, path)
		}
	})
	return paths
}

func (g *agreement) isDoubtful(e *ir.Expr) bool {
	switch {
	case scope.IsDistributed(e.Type) || e.Table() != nil:
		return false
	case e.Declared() != nil && g.Doubtful(e.Declared()), e.Kind == ir.Unary && e.Operator() == token.MUL && g.PointeeDoubtful(e.Type):
		return true
	case e.Kind == ir.Index && e.Effects&ir.Varies != 0 && g.tableOf(e.Args[0]) == nil && g.PointeeDoubtful(e.Args[0].Type):
		return true
	case e.AsVar() != nil && e.AsVar().Shared && !g.skeleton.variables[e.AsVar()]:
		return slices.ContainsFunc(g.definitionsOf(e.AsVar()), g.isDoubtful)
	case e.Kind == ir.Call && e.Effects&(ir.Reads|ir.Varies) != 0:
		if m := e.Meaning(); m == nil || slices.ContainsFunc(m.Results, g.isDoubtful) || ir.Any(m.Body, func(s *ir.Stmt) bool {
			return slices.ContainsFunc(s.Rhs, g.isDoubtful)
		}) {
			return true
		}
	}
	return slices.ContainsFunc(e.Args, g.isDoubtful)
}

// relyOn has the ranks compare a number, or those that it follows from as the skeleton runs.
func (g *agreement) relyOn(e *ir.Expr) {
	if g.varies(e) {
		if isPath(e) && e.Kind != ir.Index && g.doubts(e) != nil {
			g.refuse(e)
		}
		operands := e.Args
		if e.AsVar() != nil && !e.AsVar().Mutated {
			operands = g.definitionsOf(e.AsVar())
		}
		for _, operand := range operands {
			g.relyOn(operand)
		}
	} else if doubts := g.doubts(e); doubts != nil {
		if !isPlainData(e.Type) {
			g.refuse(e)
		}
		g.compare(doubts)
		g.kernel.Agreed = including(g.kernel.Agreed, g.hoistAhead(e))
	}
}

func (g *agreement) refuse(e *ir.Expr) {
	ir.Refuse(e.Pos, "compute it before the block, from what par.Broadcast returns",
		"%s decides which elements are read, may differ between ranks, and cannot be compared before the block starts", e)
}

func (g *agreement) compare(doubts []*ir.Expr) {
	for _, path := range doubts {
		g.open, g.kernel.Votes = true, true
		g.result.Compared = union(g.result.Compared, []string{path.String()})
	}
}
