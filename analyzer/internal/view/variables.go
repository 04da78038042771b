package view

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Variable is what the whole view does with one variable.
type Variable struct {
	Value     ast.Expr // its initial value, if it is given one of its own
	Mutated   bool     // assigned again, in whole or in part
	Addressed bool
	// AcrossTrips says that all trips of a loop have this one variable, as before Go 1.22,
	// and that a pointer or closure may show it.
	AcrossTrips bool
	leaked      bool       // used other than to read its elements
	table       *ir.Bounds // kept, so that all uses of the variable are equal
}

// Fixed reports whether the variable keeps its initial value.
func (v *Variable) Fixed() bool { return !v.Mutated && !v.Addressed }

// Variable returns the facts of a variable.
func (v *View) Variable(obj types.Object) *Variable {
	facts := v.vars[obj.Pos()]
	if facts == nil {
		facts = &Variable{}
		if v.File(obj.Pos()) == nil {
			facts.Mutated = true
		}
		v.vars[obj.Pos()] = facts
	}
	return facts
}

func (v *View) noteVariables(f *File) {
	info := f.Info
	harmless := make(map[*ast.Ident]bool)
	reads := func(e ast.Expr) {
		if id, ok := ast.Unparen(e).(*ast.Ident); ok {
			harmless[id] = true
		}
	}
	change := func(e ast.Expr, addressed bool) {
		obj, direct := Root(info, e)
		if obj == nil {
			return
		}
		facts := v.Variable(obj)
		facts.leaked = true
		facts.Mutated = facts.Mutated || direct && !addressed
		facts.Addressed = facts.Addressed || direct && addressed
	}
	assign := func(target ast.Expr, values []ast.Expr, k, of int) {
		if id, ok := target.(*ast.Ident); !ok || info.Defs[id] == nil {
			change(target, false)
		} else if len(values) == of {
			v.Variable(info.Defs[id]).Value = values[k]
		}
	}
	ast.Inspect(f.AST, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for k, target := range n.Lhs {
				assign(target, n.Rhs, k, len(n.Lhs))
			}
		case *ast.ValueSpec:
			for k, name := range n.Names {
				assign(name, n.Values, k, len(n.Names))
			}
		case *ast.IncDecStmt:
			change(n.X, false)
		case *ast.RangeStmt:
			reads(n.X)
			if n.Tok == token.ASSIGN {
				change(n.Key, false)
				change(n.Value, false)
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				change(n.X, true)
			}
		case *ast.SliceExpr:
			if _, ok := ir.Core(info.TypeOf(n.X)).(*types.Array); ok {
				change(n.X, true)
			}
		case *ast.SelectorExpr:
			if s := info.Selections[n]; s != nil && s.Kind() == types.MethodVal && takesAddress(s) {
				change(n.X, true)
			}
		case *ast.IndexExpr:
			reads(n.X)
		case *ast.CallExpr:
			if id, ok := n.Fun.(*ast.Ident); ok && info.Uses[id] == types.Universe.Lookup("len") {
				reads(n.Args[0])
			}
		case *ast.Ident:
			if obj, ok := info.Uses[n].(*types.Var); ok && !harmless[n] {
				if _, isSlice := obj.Type().Underlying().(*types.Slice); isSlice {
					v.Variable(obj).leaked = true
				}
			}
		}
		return true
	})
}

// takesAddress reports whether a method call passes a pointer into its operand.
func takesAddress(s *types.Selection) bool {
	if _, pointer := s.Obj().(*types.Func).Signature().Recv().Type().Underlying().(*types.Pointer); !pointer {
		return false
	}
	t := s.Recv()
	for _, k := range s.Index()[:len(s.Index())-1] {
		fields, ok := t.Underlying().(*types.Struct)
		if !ok {
			return false
		}
		t = fields.Field(k).Type()
	}
	_, pointer := t.Underlying().(*types.Pointer)
	return !pointer
}

// Root returns the variable that e starts from, and whether e is a part of it
// rather than of something that it points to.
func Root(info *types.Info, e ast.Expr) (root *types.Var, direct bool) {
	for direct = true; ; {
		switch x := e.(type) {
		case *ast.ParenExpr:
			e = x.X
		case *ast.StarExpr:
			e, direct = x.X, false
		case *ast.IndexExpr:
			_, isArray := ir.Core(info.TypeOf(x.X)).(*types.Array)
			e, direct = x.X, direct && isArray
		case *ast.SelectorExpr:
			if s := info.Selections[x]; s != nil {
				e, direct = x.X, direct && !s.Indirect()
			} else {
				e = x.Sel
			}
		case *ast.Ident:
			root, _ = info.ObjectOf(x).(*types.Var)
			return root, direct
		default:
			return nil, false
		}
	}
}

// Length returns that of a slice variable which is made with a constant one, and never assigned again.
func (v *View) Length(obj types.Object) (int64, bool) {
	facts := v.Variable(obj)
	switch value := facts.Value.(type) {
	case *ast.CompositeLit:
		return int64(len(value.Elts)), facts.Fixed() && !HasKeys(value)
	case *ast.CallExpr:
		if info := v.File(obj.Pos()).Info; facts.Fixed() && len(value.Args) > 1 && typeutil.Callee(info, value) == types.Universe.Lookup("make") {
			if length := info.Types[value.Args[1]].Value; length != nil {
				return constant.Int64Val(constant.ToInt(length))
			}
		}
	}
	return 0, false
}

// HasKeys reports whether some element of a literal has a key.
func HasKeys(literal *ast.CompositeLit) bool {
	return slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
		_, keyed := e.(*ast.KeyValueExpr)
		return keyed
	})
}

// Table returns the bounds of the integers in a variable that is a literal of
// constants and never changes, such as a list of neighbour offsets.
func (v *View) Table(obj types.Object) *ir.Bounds {
	facts := v.Variable(obj)
	if facts.Value == nil || facts.leaked || !facts.Fixed() {
		return nil
	}
	if facts.table == nil {
		facts.table = LiteralBounds(v.File(obj.Pos()).Info, facts.Value)
	}
	return facts.table
}

// LiteralBounds returns the bounds of the integers in a composite literal of
// constants with no slice inside, or nil for any other expression.
func LiteralBounds(info *types.Info, e ast.Expr) *ir.Bounds {
	var b ir.Bounds // zero is there for what the literal leaves out
	var visit func(e ast.Expr, outermost bool) bool
	visit = func(e ast.Expr, outermost bool) bool {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			e = pair.Value
		}
		if value := info.Types[e].Value; value != nil && !outermost {
			if !ir.IsBasic(info.TypeOf(e), types.IsInteger) {
				return true
			}
			n, exact := constant.Int64Val(constant.ToInt(value))
			b.Lo, b.Hi, b.Entries = min(b.Lo, n), max(b.Hi, n), append(b.Entries, n)
			return exact
		}
		literal, ok := e.(*ast.CompositeLit)
		if !ok {
			return false
		}
		switch info.TypeOf(e).Underlying().(type) {
		case *types.Array, *types.Struct:
		case *types.Slice:
			ok = outermost
		default:
			ok = false
		}
		for _, element := range literal.Elts {
			ok = ok && visit(element, false)
		}
		return ok
	}
	if !visit(e, true) {
		return nil
	}
	if list := e.(*ast.CompositeLit); HasKeys(list) || slices.ContainsFunc(list.Elts, func(entry ast.Expr) bool { return info.Types[entry].Value == nil }) {
		b.Entries = nil
	}
	return &b
}
