package compile

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// canonical is the same for lifted expressions that mean the same.
func canonical(e *ir.Expr) string {
	var name func(*ir.Expr) string
	name = func(x *ir.Expr) string {
		switch x.Kind {
		case ir.Local:
			return fmt.Sprintf("%p", x.Var)
		case ir.Field:
			return x.Args[0].PrintAbove(token.HighestPrec, name) + "." + x.Object.Name()
		}
		return ""
	}
	return e.Print(name)
}

// hoist returns a lifted expression that cannot panic, but through a variable
// of the skeleton. The parts that could are computed before the block starts.
func (c *compiler) hoist(e *ir.Expr) *ir.Expr {
	if e == nil || e.AllEffects()&ir.Panics == 0 {
		return e
	}
	if e.Effects&ir.Panics != 0 && !isShift(e) && !c.varies(e) {
		return c.hoistAs(nameFor(e), e)
	}
	args := slices.Clone(e.Args)
	for k, arg := range args {
		args[k] = c.hoist(arg)
	}
	return e.With(args)
}

// risky reports whether hoisting would leave something that may panic.
func (c *compiler) risky(e *ir.Expr) bool {
	return e.Any(func(x *ir.Expr) bool { return x.Effects&ir.Panics != 0 && !isShift(x) && c.varies(x) })
}

func isShift(e *ir.Expr) bool { return e.Kind == ir.Binary && (e.Op == token.SHL || e.Op == token.SHR) }

// hoistAhead is hoist for what is computed ahead of the threads. A negative
// shift count panics in a thread that gets to it, and must not before.
func (c *compiler) hoistAhead(e *ir.Expr) *ir.Expr {
	var unsigned func(e *ir.Expr) *ir.Expr
	unsigned = func(e *ir.Expr) *ir.Expr {
		if !e.Any(isShift) {
			return e
		}
		e = e.With(slices.Clone(e.Args))
		for k, arg := range e.Args {
			e.Args[k] = unsigned(arg)
		}
		if isShift(e) && e.Hazard() != 0 {
			e.Args[1], e.Effects = ir.Apply(ir.Convert, "uint", types.Typ[types.Uint], e.Args[1]), 0
		}
		return e
	}
	return c.hoist(unsigned(e))
}

func (c *compiler) hoistAs(name string, e *ir.Expr) *ir.Expr {
	key := canonical(e)
	if c.hoisted[key] == nil {
		v := &ir.Var{Name: name, Type: e.Type, Shared: true}
		c.hoisted[key] = ir.Ref(v)
		c.kernel.Prologue = append(c.kernel.Prologue, ir.Define(v, e))
	}
	return c.hoisted[key]
}

func (c *compiler) hoistResults(call *ir.Expr, targets []*ir.Expr) []*ir.Expr {
	key := canonical(call)
	if c.hoisted[key] == nil {
		s := &ir.Stmt{Kind: ir.Assign, Op: token.DEFINE, Rhs: []*ir.Expr{call}}
		for _, target := range targets {
			v := &ir.Var{Name: "size", Type: target.Type, Shared: true}
			if target.Var != nil {
				v.Name = target.Var.Name
			}
			s.Lhs = append(s.Lhs, ir.Ref(v))
		}
		c.hoisted[key] = &ir.Expr{Args: s.Lhs}
		c.kernel.Prologue = append(c.kernel.Prologue, s)
	}
	results := c.hoisted[key].Args
	for k, target := range targets {
		if results[k].Type == nil {
			results[k].Type, results[k].Var.Type = target.Type, target.Type
		}
	}
	return results
}

// nameFor suggests a name for the value of a path.
func nameFor(e *ir.Expr) string {
	switch {
	case e.Object != nil:
		name := []rune(e.Object.Name())
		if name[0] >= 'A' && name[0] <= 'Z' {
			name[0] += 'a' - 'A'
		}
		if token.IsKeyword(string(name)) {
			return "shared"
		}
		return string(name)
	case e.Kind == ir.Call && len(e.Args) == 1 && e.Text[1] == ".Len()":
		return nameFor(e.Args[0]) + "Len"
	case e.Kind == ir.Index || e.Kind == ir.Unary:
		return nameFor(e.Args[0])
	}
	return "shared"
}
