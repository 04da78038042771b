package lower

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

func (l *lowerer) composite(e *ast.CompositeLit) *ir.Expr {
	t := l.typeOf(e)
	if pointer, elided := t.Underlying().(*types.Pointer); elided {
		return l.addressOf(l.compositeOf(e, pointer.Elem()))
	}
	return l.compositeOf(e, t)
}

func (l *lowerer) compositeOf(e *ast.CompositeLit, t types.Type) *ir.Expr {
	fields, _ := ir.Core(t).(*types.Struct)
	var operands []ast.Expr
	var given []*types.Var // of a struct; since Go 1.27 also those of one that it embeds
	var names []string
	for k, element := range e.Elts {
		pair, keyed := element.(*ast.KeyValueExpr)
		switch {
		case fields != nil && keyed:
			given = append(given, l.file.Info.Uses[pair.Key.(*ast.Ident)].(*types.Var))
		case fields != nil:
			given = append(given, fields.Field(k))
		case keyed:
			operands = append(operands, pair.Key)
		}
		if keyed {
			element = pair.Value
		}
		operands = append(operands, element)
	}
	for _, field := range given {
		names = append(names, field.Name())
	}
	if slices.ContainsFunc(given, func(field *types.Var) bool { return l.Scope.Foreign(field) }) {
		name, ok := l.Scope.Constructor(t, given)
		if !ok {
			l.refuse(e, "give the struct a name at package level", "the fields of this literal are out of the block's reach")
		}
		x := applied(name, t, l.exprs(operands)...)
		x.Kind, x.Payload = ir.Composite, &ir.Literal{Fields: names, Bridged: true}
		return x
	}
	x := l.template(ir.Composite, span{e.Lbrace, e.End()}, operands...)
	// Vet objects to fields without keys in a struct of another package.
	if fields != nil && len(e.Elts) > 0 && operands[0] == e.Elts[0] && l.file.Types.Path() != l.Scope.File.Types.Path() {
		for k := range x.Args {
			x.Source.Text[k] += fields.Field(k).Name() + ": "
		}
	}
	if fields == nil && !view.HasKeys(e) {
		names = positions(len(e.Elts))
	}
	x.Source.Text[0], x.Type = l.typeText(t)+x.Source.Text[0], t
	x.Payload = &ir.Literal{Fields: names, Table: view.LiteralBounds(l.file.Info, e)}
	return x
}

// positions names the operands of a list.
func positions(n int) (names []string) {
	for k := range n {
		names = append(names, strconv.Itoa(k))
	}
	return names
}
