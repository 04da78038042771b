package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A block over lines, tiles or entries is one over a domain of its own, whose threads start by asking for their parts.
// What the runtime gives it are shared numbers, so indices that follow from a part keep their closed forms:
//
//	par.ForTiles(a, n, func(i int, tile []T) { ... })
//
//	given size0, extent0 int; part func(int) []T
//	i := nth*size0; m := min(size0, extent0-i); tile := part(nth)[:m]

// threadParams returns the variables that the parameters of a block's body stand for.
func (l *lowerer) threadParams(body ast.Expr) []*ir.Var {
	index, params := l.block.Index, ir.Core(l.typeOf(body)).(*types.Signature).Params()
	if l.block.Over == knowledge.Indices || l.block.Over == knowledge.Wavefront {
		return index
	}
	own := func(fromLast int) *ir.Var {
		v := l.Scope.NewVar("v", params.At(params.Len()-1-fromLast).Type())
		if v.TypeText == "" {
			l.refuse(body, "declare it at package level", "the type of the elements cannot be named at the block")
		}
		return v
	}
	last := own(0)
	switch l.block.Over {
	case knowledge.Elements:
		l.block.Element = last
	case knowledge.Entries:
		key := own(1)
		l.emit(&ir.Stmt{Kind: ir.Assign, Op: token.DEFINE, Lhs: []*ir.Expr{ir.Ref(key), ir.Ref(last)}, Rhs: []*ir.Expr{l.part(ir.Writes|ir.Varies, key, last)}})
		return append(slices.Clip(index), key, last)
	case knowledge.Lines:
		l.lend(last, l.given("length"))
	case knowledge.Tiles:
		return l.tile(last)
	}
	return append(slices.Clip(index), last)
}

func (l *lowerer) tile(slice *ir.Var) []*ir.Var {
	var firsts, lengths []*ir.Var
	for axis, nth := range l.block.Index {
		size, extent := l.given(fmt.Sprint("size", axis)), l.given(fmt.Sprint("extent", axis))
		first, length := l.Scope.NewVar(nth.Name, nth.Type), l.Scope.NewVar("m", nth.Type)
		l.emit(ir.Define(first, ir.Operation(ir.Ref(nth), token.MUL, size)))
		rest := ir.Operation(extent, token.SUB, ir.Ref(first))
		l.emit(ir.Define(length, &ir.Expr{Kind: ir.Builtin, Payload: ir.BuiltinName(l.builtinName("min")), Args: []*ir.Expr{rest, size}, Type: nth.Type}))
		nth.Name, firsts, lengths = nth.Name+"Tile", append(firsts, first), append(lengths, length)
	}
	if len(firsts) == 1 {
		l.lend(slice, ir.Ref(lengths[0]))
		return append(firsts, slice)
	}
	l.lend(slice, nil)
	return slices.Concat(firsts, lengths, []*ir.Var{slice})
}

func (l *lowerer) given(name string) *ir.Expr {
	v := l.Scope.NewVar(name, types.Typ[types.Int])
	v.Shared, l.block.Given = true, append(l.block.Given, v)
	return ir.Ref(v)
}

// lend defines a thread's slice, whose memory it has as it would scratch memory. Its length may be nil.
func (l *lowerer) lend(slice *ir.Var, length *ir.Expr) {
	value := l.part(ir.Borrows|ir.Writes|ir.Varies, slice)
	if length != nil {
		value = &ir.Expr{Kind: ir.Reslice, Payload: ir.Head{}, Source: ir.Written("", "[:", "]"), Args: []*ir.Expr{value, length}, Type: slice.Type}
	}
	l.emit(ir.Define(slice, value))
}

// part returns the call that gives a thread the values of some variables.
func (l *lowerer) part(effects ir.Effects, results ...*ir.Var) *ir.Expr {
	var in, out []*types.Var
	var args []*ir.Expr
	for _, v := range l.block.Index {
		in, args = append(in, types.NewParam(token.NoPos, nil, "", v.Type)), append(args, ir.Ref(v))
	}
	for _, v := range results {
		out = append(out, types.NewParam(token.NoPos, nil, "", v.Type))
	}
	part := l.Scope.NewVar("part", types.NewSignatureType(nil, nil, nil, types.NewTuple(in...), types.NewTuple(out...), false))
	part.Shared, l.block.Given = true, append(l.block.Given, part)
	call := &ir.Expr{
		Kind: ir.Call, Payload: new(ir.Callee), Source: ir.List("(", len(args), ")").After(""),
		Args: slices.Insert(args, 0, ir.Ref(part)), Type: types.NewTuple(out...), Effects: effects,
	}
	if len(results) == 1 {
		call.Type = results[0].Type
	}
	return call
}
