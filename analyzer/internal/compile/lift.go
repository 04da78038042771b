package compile

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/ir"
)

// Lifting finds the expressions that are the same for all threads, and
// restates them without the threads' variables.

// A sameness is how far a lifted value must be the same.
type sameness uint8

const (
	// onThisRank is enough for a path to distributed data, which the rules
	// make the same everywhere.
	onThisRank sameness = iota
	onAllRanks
)

type liftKey struct {
	v    *ir.Var
	need sameness
}

// maxLifted bounds the nodes of an expression, which substitution could double at each step.
const maxLifted = 64

// lift returns e in terms of the block's surroundings and shared variables, or nil.
func (c *compiler) lift(e *ir.Expr, need sameness) *ir.Expr {
	if isDistributed(e.Type) {
		need = onThisRank
	}
	switch e.Kind {
	case ir.Constant, ir.TypeName:
		return e
	case ir.Local:
		return c.liftVariable(e, need)
	case ir.Closure, ir.Touch, ir.Element:
		return nil
	}
	if !c.steady(e, need) {
		return nil
	}
	args := make([]*ir.Expr, len(e.Args))
	for k, arg := range e.Args {
		if args[k] = c.lift(arg, need); args[k] == nil {
			return nil
		}
	}
	return folded(e, args)
}

func isDistributed(t types.Type) bool {
	if t == nil {
		return false
	}
	named := scope.NamedOf(t)
	return named != nil && view.In(named.Obj(), view.Par)
}

// steady reports whether a node gives the same value whenever its operands do.
func (c *compiler) steady(e *ir.Expr, need sameness) bool {
	if e.Effects&(ir.Impure|ir.Gets|ir.Loops) != 0 || e.Kind == ir.Builtin && (e.Name == "make" || e.Name == "new" || e.Name == "panic") {
		return false
	}
	if e.Object != nil && (c.Written(e.Object) || need == onAllRanks && c.Varies(e.Object)) {
		return false
	}
	if e.Kind == ir.Unary && e.Op == token.MUL && !isDistributed(e.Type) {
		if _, aggregate := e.Type.Underlying().(*types.Struct); !aggregate && c.Written(nil) || need == onAllRanks && c.PointeeVaries(e.Type) {
			return false
		}
	}
	if e.Kind == ir.Call && e.Effects&(ir.Reads|ir.Varies) != 0 && (c.WritesAnything() || need == onAllRanks && c.readsVarying(e)) {
		return false
	}
	if need == onThisRank || e.Table != nil {
		return true
	}
	switch ir.Core(e.Type).(type) {
	case *types.Slice, *types.Map:
		return false
	}
	return e.Effects&ir.Varies == 0 || e.Kind == ir.Index && c.tableOf(e.Args[0]) != nil
}

func (c *compiler) readsVarying(call *ir.Expr) bool {
	return call.Meaning == nil || ir.Any(call.Meaning.Body[1:], func(s *ir.Stmt) bool {
		return s.HasExpr(func(e *ir.Expr) bool {
			return e.Object != nil && c.Varies(e.Object) || e.Kind == ir.Call && e.Effects&ir.Reads != 0 && c.readsVarying(e)
		})
	})
}

// tableOf returns the bounds of the integers in e, if it is part of a table of constants.
func (c *compiler) tableOf(e *ir.Expr) *ir.Bounds {
	switch {
	case e.Table != nil:
		return e.Table
	case e.Kind == ir.Index, e.Kind == ir.Field, e.Kind == ir.Convert && ir.IsInt(e.Type) && ir.IsBasic(e.Args[0].Type, types.IsInteger):
		return c.tableOf(e.Args[0])
	case e.Kind != ir.Local || e.Var.Mutated || e.Var.Escapes:
		return nil
	}
	d := c.definitions[e.Var]
	if d.stmt != nil && d.stmt.Kind == ir.Range && d.stmt.Lhs[0].Var != e.Var {
		return c.tableOf(d.stmt.Rhs[0])
	}
	if _, isSlice := ir.Core(e.Type).(*types.Slice); d.value != nil && !isSlice {
		return c.tableOf(d.value)
	}
	return nil
}

func (c *compiler) liftVariable(e *ir.Expr, need sameness) *ir.Expr {
	if e.Var.Shared {
		return e
	}
	key := liftKey{e.Var, need}
	if lifted, known := c.lifted[key]; known {
		return lifted
	}
	var lifted *ir.Expr
	if d, ok := c.valueOf(e.Var); ok {
		lifted = c.lift(d.value, need)
		switch {
		case lifted == nil:
		case c.varies(lifted) && (d.index >= 0 || c.skeleton.holds[d.stmt] || size(lifted) > maxLifted || !isPlace(lifted)):
			lifted = nil // by the time it is used, a shared variable may have moved on
		case d.index >= 0:
			lifted = c.hoistResults(lifted, d.stmt.Lhs)[d.index]
		case size(lifted) > maxLifted || !isPlace(lifted):
			lifted = c.hoistAs(e.Var.Name, lifted)
		case lifted.Kind == ir.Constant:
			lifted = typedConstant(lifted.Value, e.Var.Type, e.Var.TypeText)
		}
	}
	c.lifted[key] = lifted
	return lifted
}

func size(e *ir.Expr) (n int) {
	e.Each(func(*ir.Expr) { n++ })
	return n
}

// varies reports whether a lifted expression changes as the skeleton runs.
func (c *compiler) varies(e *ir.Expr) bool {
	return e.Any(func(x *ir.Expr) bool { return c.skeleton.variables[x.Var] })
}

// typedConstant returns an integer constant that fits its type, or nil.
func typedConstant(value constant.Value, t types.Type, typeText string) *ir.Expr {
	n, exact := (&ir.Expr{Kind: ir.Constant, Value: value}).IntValue()
	switch {
	case !exact || !ir.IsBasic(t, types.IsInteger):
		return nil
	case ir.IsInt(t):
		return ir.Int(n)
	case typeText == "" || n < 0 || n > 127:
		return nil
	}
	return &ir.Expr{Kind: ir.Constant, Text: []string{fmt.Sprintf("%s(%d)", typeText, n)}, Type: t, Value: constant.MakeInt64(n)}
}

// folded returns e with new operands. Where variables have become constants it
// computes the result, or gives up, since Go rejects some operations on constants.
func folded(e *ir.Expr, args []*ir.Expr) *ir.Expr {
	switch {
	case e.Kind == ir.Field:
		if args[0].Kind == ir.Unary && (args[0].Op == token.AND || args[0].Op == token.MUL) {
			args[0] = args[0].Args[0]
		}
		if k := slices.Index(args[0].Fields, e.Object.Name()); k >= 0 {
			return fieldValue(args[0].Args[k], e.Type)
		} else if args[0].Fields != nil || args[0].Name == ir.Literal {
			return nil
		}
	case e.Kind == ir.Unary && e.Op == token.AND && args[0].Fields != nil && args[0].Name != ir.Literal && e.Text[0] == "&":
		return nil // a call stands for the literal, and has no address
	case e.Kind == ir.Unary && e.Op == token.MUL && args[0].Kind == ir.Unary && args[0].Op == token.AND:
		return args[0].Args[0]
	case e.Kind == ir.Binary:
		return operation(args[0], e.Op, args[1], e.With(args))
	case e.Kind == ir.Index:
		n, known := args[1].IntValue()
		array, isArray := ir.Core(args[0].Type).(*types.Array)
		if known && (n < 0 || isArray && n >= array.Len()) {
			return nil
		}
	case e.Kind != ir.Call && e.Name != ir.Literal && e.Fields == nil && !slices.Equal(args, e.Args) && !slices.ContainsFunc(args, isVariable):
		if n, ok := args[0].IntValue(); ok && e.Kind == ir.Unary && e.Op == token.SUB && ir.IsInt(e.Type) {
			return ir.Int(-n)
		} else if e.Kind == ir.Convert {
			return typedConstant(args[0].Value, e.Type, e.Text[0][:len(e.Text[0])-1])
		}
		return nil
	}
	return e.With(args)
}

func fieldValue(value *ir.Expr, t types.Type) *ir.Expr {
	if value.Kind == ir.Constant {
		return typedConstant(value.Value, t, "")
	}
	if value.Type == nil || !types.Identical(value.Type, t) {
		return nil
	}
	return value
}

// isPlace reports whether a lifted value can stand where a variable did, whose address may be needed.
func isPlace(e *ir.Expr) bool {
	switch ir.Core(e.Type).(type) {
	case *types.Struct, *types.Array:
		return e.Kind == ir.Outer || e.Kind == ir.Local || e.Fields != nil || e.Name == ir.Literal || e.Kind == ir.Unary ||
			(e.Kind == ir.Field || e.Kind == ir.Index) && isPlace(e.Args[0])
	}
	return true
}

func isVariable(e *ir.Expr) bool { return e.Kind != ir.Constant }

// operation returns "a op b", which is whole unless that can be folded.
func operation(a *ir.Expr, op token.Token, b, whole *ir.Expr) *ir.Expr {
	x, xKnown := a.IntValue()
	y, yKnown := b.IntValue()
	shift := op == token.SHL || op == token.SHR
	switch {
	case yKnown && (y == 0 && (op == token.QUO || op == token.REM) || shift && (y < 0 || y > 62)):
		return nil
	case a.Kind == ir.Constant && b.Kind == ir.Constant:
		if !xKnown || !yKnown || !ir.IsInt(whole.Type) {
			return nil
		}
		if shift {
			return typedConstant(constant.Shift(constant.MakeInt64(x), op, uint(y)), whole.Type, "")
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // as go/constant names integer division
		}
		return typedConstant(constant.BinaryOp(constant.MakeInt64(x), op, constant.MakeInt64(y)), whole.Type, "")
	case shift && whole.Hazard() != 0:
		// A negative count panics in the thread that uses it, and must not here.
		whole = whole.With([]*ir.Expr{a, ir.Apply(ir.Convert, "uint", types.Typ[types.Uint], b)})
	}
	whole.Effects = whole.Hazard()
	return whole
}

// arithmetic is operation for two lifted ints, either of which may be nil.
func arithmetic(a *ir.Expr, op token.Token, b *ir.Expr) *ir.Expr {
	if a == nil || b == nil {
		return nil
	}
	if n, ok := b.IntValue(); ok && n == 0 && (op == token.ADD || op == token.SUB) {
		return a
	} else if ok && n < 0 && n > -1<<62 && op == token.ADD {
		op, b = token.SUB, ir.Int(-n)
	}
	if n, ok := a.IntValue(); ok && n == 0 && op == token.ADD {
		return b
	}
	whole := ir.Operation(a, op, b)
	whole.Type = types.Typ[types.Int]
	return operation(a, op, b, whole)
}

func negative(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Kind == ir.Constant:
		return arithmetic(ir.Int(0), token.SUB, e)
	}
	return ir.Prefix(token.SUB, e, e.Type)
}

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
	if e.Effects&ir.Panics != 0 && !c.varies(e) {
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
	return e.Any(func(x *ir.Expr) bool { return x.Effects&ir.Panics != 0 && c.varies(x) })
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
	case e.Kind == ir.Index || e.Kind == ir.Unary:
		return nameFor(e.Args[0])
	}
	return "shared"
}
