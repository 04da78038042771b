package lower

import (
	"go/ast"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// tableGet makes a read of a table one of a Lists, which gets an arc as any other does:
//
//	t.Get(key)
//
//	rt.Find(t, rt.Buckets(t).Row(rt.Bucket(t, key)), key)
func (l *lowerer) tableGet(e *ast.CallExpr, fn *callee) *ir.Expr {
	pos, word := l.position(e), types.Typ[types.Uint64]
	call := func(name string, t types.Type, args ...*ir.Expr) *ir.Expr {
		x := applied(l.rt()+"."+name, t, args...)
		x.Kind, x.Payload, x.Effects, x.Pos = ir.Call, new(ir.Callee), ir.Panics, pos
		return x
	}
	lists, _ := types.Instantiate(nil, fn.object.Pkg().Scope().Lookup("Lists").Type(), []types.Type{word}, false)
	results := l.typeOf(e).(*types.Tuple)
	value, found := ir.Ref(l.Scope.NewVar("v", results.At(0).Type())), ir.Ref(l.Scope.NewVar("ok", results.At(1).Type()))
	body := l.collect(func() {
		table := l.temporary("table", fn.receiver)
		key := l.temporary("key", l.convert(l.values(e.Args)[0], scope.NamedOf(table.Type).TypeArgs().At(0)))
		row := l.temporary("bucket", &ir.Expr{
			Kind: ir.Touch, Payload: &ir.Access{Op: ir.Row, Dims: 1, Element: word, Pos: ir.AsWritten(pos), Table: l.source(ast.Unparen(e.Fun))},
			Args: []*ir.Expr{call("Buckets", types.NewPointer(lists), table), l.temporary("at", call("Bucket", types.Typ[types.Int], table, key))},
			Type: types.NewSlice(word), Effects: l.Oracle.Outside(fn.object), Pos: pos,
		})
		find := call("Find", results, table, row, key)
		find.Effects |= ir.Varies
		define := ir.Define(value.AsVar(), find)
		define.Lhs = append(define.Lhs, found)
		l.emit(define)
	})
	return ir.Inlining(fn.name, body, results, value, found)
}
