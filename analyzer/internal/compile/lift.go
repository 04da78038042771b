package compile

import (
	"go/token"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/closed"
	"github.com/commopt/commopt/analyzer/internal/fold"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// Lifting finds the expressions that are the same for all threads, and
// restates them without the threads' variables.

// A uniformity is how far a lifted value must be the same.
type uniformity uint8

const (
	// onThisRank is enough for a path to distributed data, which the rules
	// make the same everywhere.
	onThisRank uniformity = iota
	onAllRanks
)

type liftKey struct {
	v    *ir.Var
	need uniformity
}

// maxLifted bounds the nodes of an expression, which substitution could double at each step.
const maxLifted = 64

func (c *compiler) findForms() {
	closed.Find(&closed.Block{
		Index: c.block.Index, Body: c.kernel.Body, Skeleton: c.skeleton.stmts,
		Lift: func(e *ir.Expr) *ir.Expr { return c.lift(e, onAllRanks) }, Length: c.liftLength,
		MayPanicLater: c.mayPanicLater, Table: c.tableOf, Total: c.block.Over == knowledge.Wavefront,
	})
}

// liftLength lifts the length of a slice of the block's surroundings. Unless that is
// evidently the same on all ranks, they compare it, as they do any other bound of a loop.
func (c *compiler) liftLength(slice *ir.Expr) *ir.Expr {
	lifted := c.lift(slice, onThisRank)
	if lifted == nil || c.kernel.Len != "len" || c.varies(lifted) || lifted.Any(func(e *ir.Expr) bool {
		return e.Kind == ir.Call || allocates(e) || e.Declared() != nil && c.Varies(e.Declared()) || e.Kind == ir.Unary && c.PointeeVaries(e.Type) ||
			e.Kind == ir.Index && ir.Any(c.kernel.Body, writesMemory) // a thread may replace an entry
	}) {
		return nil
	}
	return &ir.Expr{Kind: ir.Builtin, Payload: ir.BuiltinName("len"), Args: []*ir.Expr{lifted}, Type: types.Typ[types.Int]}
}

// lift returns e in terms of the block's surroundings and shared variables, or nil.
func (c *compiler) lift(e *ir.Expr, need uniformity) *ir.Expr {
	if scope.IsDistributed(e.Type) {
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
	if !c.isInvariant(e, need) {
		return nil
	}
	args := make([]*ir.Expr, len(e.Args))
	for k, arg := range e.Args {
		if args[k] = c.lift(arg, need); args[k] == nil {
			return nil
		}
	}
	return fold.Expr(e, args)
}

// isInvariant reports whether a node gives the same value whenever its operands do.
func (c *compiler) isInvariant(e *ir.Expr, need uniformity) bool {
	if e.Effects&(ir.Impure|ir.Gets|ir.Loops) != 0 || e.IsBuiltin("make", "new", "panic") {
		return false
	}
	if e.Declared() != nil && (c.Written(e.Declared()) || need == onAllRanks && c.Varies(e.Declared())) {
		return false
	}
	if e.Kind == ir.Unary && e.Operator() == token.MUL && !scope.IsDistributed(e.Type) {
		if _, aggregate := e.Type.Underlying().(*types.Struct); !aggregate && c.Written(nil) || need == onAllRanks && c.PointeeVaries(e.Type) {
			return false
		}
	}
	if e.Kind == ir.Call && e.Effects&(ir.Reads|ir.Varies) != 0 && (c.WritesAnything() || need == onAllRanks && c.readsVarying(e)) {
		return false
	}
	if e.Kind == ir.Index && e.Effects&ir.Varies != 0 && c.containerVaries(e.Args[0]) {
		return false
	}
	if need == onThisRank || e.Table() != nil {
		return true
	}
	switch ir.Core(e.Type).(type) {
	case *types.Slice, *types.Map:
		return false
	}
	return e.Effects&ir.Varies == 0 || e.Kind == ir.Index && c.tableOf(e.Args[0]) != nil
}

// containerVaries reports whether a slice or map evidently differs between
// ranks, as the rules allow even for one that holds arrays.
func (c *compiler) containerVaries(e *ir.Expr) bool {
	if d, fixed := c.valueOf(e.AsVar()); fixed {
		return c.containerVaries(d.value)
	}
	return c.tableOf(e) == nil && (e.Declared() != nil && c.Varies(e.Declared()) || c.PointeeVaries(e.Type.Underlying()))
}

func (c *compiler) readsVarying(call *ir.Expr) bool {
	m := call.Meaning()
	return m == nil || ir.Any(m.Body, func(s *ir.Stmt) bool {
		return s.HasExpr(func(e *ir.Expr) bool {
			return e.Declared() != nil && c.Varies(e.Declared()) || e.Kind == ir.Call && e.Effects&ir.Reads != 0 && c.readsVarying(e)
		})
	})
}

// tableOf returns the bounds of the integers in e, if it is part of a table of constants.
func (c *compiler) tableOf(e *ir.Expr) *ir.Bounds {
	switch {
	case e.Table() != nil:
		return e.Table()
	case e.Kind == ir.Index && !ir.IsBasic(e.Args[0].Type, types.IsString), e.Kind == ir.Field,
		e.Kind == ir.Convert && ir.IsInt(e.Type) && ir.IsBasic(e.Args[0].Type, types.IsInteger):
		return c.tableOf(e.Args[0])
	case e.Kind != ir.Local || e.AsVar().Mutated || e.AsVar().Escapes:
		return nil
	}
	d := c.definitions[e.AsVar()]
	if d.stmt != nil && d.stmt.Kind == ir.Range && d.stmt.Lhs[0].AsVar() != e.AsVar() {
		return c.tableOf(d.stmt.Rhs[0])
	}
	if _, isSlice := ir.Core(e.Type).(*types.Slice); d.value != nil && !isSlice {
		return c.tableOf(d.value)
	}
	return nil
}

func (c *compiler) liftVariable(e *ir.Expr, need uniformity) *ir.Expr {
	if e.AsVar().Shared {
		return e
	}
	key := liftKey{e.AsVar(), need}
	if lifted, known := c.lifted[key]; known {
		return lifted
	}
	var lifted *ir.Expr
	if d, ok := c.valueOf(e.AsVar()); ok {
		lifted = c.lift(d.value, need)
		switch {
		case lifted == nil:
		case lifted.Any(allocates) && ir.Any(c.kernel.Body, writesMemory):
			lifted = nil // each thread has its own, and may change it
		case c.varies(lifted) && (d.index >= 0 || c.skeleton.holds[d.stmt] || size(lifted) > maxLifted || !isPlace(lifted)):
			lifted = nil // by the time it is used, a shared variable may have moved on
		case d.index >= 0:
			lifted = c.hoistResults(lifted, d.stmt.Lhs)[d.index]
		case size(lifted) > maxLifted || !isPlace(lifted):
			lifted = c.hoistAs(e.AsVar().Name, lifted)
		case lifted.Kind == ir.Constant:
			lifted = fold.Constant(lifted.Value(), e.AsVar().Type, e.AsVar().TypeText)
		}
	}
	c.lifted[key] = lifted
	return lifted
}

func writesMemory(s *ir.Stmt) bool { return s.Effects()&ir.Writes != 0 }

// isPlace reports whether a lifted value can stand where a variable did, whose address may be needed.
func isPlace(e *ir.Expr) bool {
	switch ir.Core(e.Type).(type) {
	case *types.Struct, *types.Array:
		return e.Kind == ir.Outer || e.Kind == ir.Local || e.Kind == ir.Composite || e.Kind == ir.Unary ||
			(e.Kind == ir.Field || e.Kind == ir.Index) && isPlace(e.Args[0])
	}
	return true
}

// allocates reports whether e may refer to new memory.
func allocates(e *ir.Expr) bool {
	switch ir.Core(e.Type).(type) {
	case *types.Slice, *types.Map:
		return e.Kind == ir.Composite || e.Kind == ir.Call
	case *types.Pointer:
		return e.Kind == ir.Call && !scope.IsDistributed(e.Type) || e.Kind == ir.Unary && e.Operator() == token.AND && e.Args[0].Kind == ir.Composite
	}
	return false
}

func size(e *ir.Expr) (n int) {
	e.Each(func(*ir.Expr) { n++ })
	return n
}

// varies reports whether a lifted expression changes as the skeleton runs.
func (c *compiler) varies(e *ir.Expr) bool {
	return e.Any(func(x *ir.Expr) bool { return c.skeleton.variables[x.AsVar()] })
}
