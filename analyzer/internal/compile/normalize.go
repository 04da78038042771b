package compile

import (
	"slices"

	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A definition is where a variable gets its first value.
type definition struct {
	stmt  *ir.Stmt
	value *ir.Expr // nil if it has none of its own
	index int      // among the results of value, or -1 if that has one
}

// normalize turns inlined calls into statements, and an update through a
// par.Elem into one of an array.
func (c *compiler) normalize() {
	c.kernel.Body = c.flatten(c.kernel.Body)
	c.kernel.Body = c.pinElements(c.kernel.Body)
	c.noteDefinitions(c.kernel.Body)
	c.kernel.Body = c.literals().Split(c.kernel.Body)
	c.noteDefinitions(c.kernel.Body)
	eachAccess(c.kernel.Body, func(_ *ir.Stmt, e *ir.Expr) {
		if e.AsAccess().Dims == 0 {
			c.resolveElement(e)
		}
	})
	c.kernel.Stage = ir.Flat
}

func (c *compiler) flatten(list []*ir.Stmt) []*ir.Stmt {
	list = ir.Extractor{NewVar: c.scope.NewVar}.List(list)
	ir.EachExpr(list, func(call *ir.Expr) {
		m := call.Meaning()
		if m == nil || m.Bind.Rhs != nil {
			return
		}
		m.Bind.Rhs = append([]*ir.Expr{}, call.Args...) // never nil, so that it is flattened once
		m.Body = c.flatten(m.Body)
		c.noteDefinitions([]*ir.Stmt{m.Bind})
		c.noteDefinitions(m.Body)
	})
	return list
}

func (c *compiler) noteDefinitions(list []*ir.Stmt) {
	ir.Each(list, func(s *ir.Stmt) {
		for k, target := range s.Lhs {
			if !s.Defines() || target.AsVar() == nil {
				continue
			}
			d := definition{stmt: s, index: -1}
			if s.Kind == ir.Assign && len(s.Rhs) == len(s.Lhs) {
				d.value = s.Rhs[k]
			} else if s.Kind == ir.Assign {
				d.value, d.index = s.Rhs[0], k
			}
			c.definitions[target.AsVar()] = d
		}
	})
}

// valueOf returns the only value that a variable has.
func (c *compiler) valueOf(v *ir.Var) (definition, bool) {
	d := c.definitions[v]
	return d, d.value != nil && !v.Mutated && !v.Escapes
}

func (c *compiler) literals() fold.Literals {
	definition := func(v *ir.Var) (*ir.Expr, *ir.Stmt) {
		if d, fixed := c.valueOf(v); fixed && d.index < 0 {
			return d.value, d.stmt
		}
		return nil, nil
	}
	return fold.Literals{Definition: definition, NewVar: c.scope.NewVar, Writes: ir.Any(c.kernel.Body, func(s *ir.Stmt) bool { return s.Effects()&ir.Writes != 0 })}
}

// pinElements gives the operands of "e := a.At(i)" variables that keep their values.
func (c *compiler) pinElements(list []*ir.Stmt) (result []*ir.Stmt) {
	for _, s := range list {
		for _, inner := range s.Lists() {
			*inner = c.pinElements(*inner)
		}
		if s.Defines() && len(s.Rhs) == 1 && s.Rhs[0].Kind == ir.Element {
			args := slices.Clone(s.Rhs[0].Args)
			for k, arg := range args {
				if arg.Kind != ir.Constant && (arg.Kind != ir.Local || arg.AsVar().Mutated || arg.AsVar().Escapes) {
					args[k] = ir.Ref(c.scope.NewVar(ir.OperandName(k), arg.Type))
					result = append(result, ir.Define(args[k].AsVar(), arg).At(s))
				}
			}
			s.Rhs[0] = s.Rhs[0].With(args)
		}
		result = append(result, s)
	}
	return result
}

func (c *compiler) resolveElement(update *ir.Expr) {
	element := update.Args[0]
	for element.Kind == ir.Local {
		d, ok := c.valueOf(element.AsVar())
		if !ok {
			return
		}
		element = d.value
	}
	if element.Kind != ir.Element {
		return
	}
	update.Args = append(slices.Clip(element.Args), update.Args[1])
	update.AsAccess().Dims = len(element.Args) - 1
}
