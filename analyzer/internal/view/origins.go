package view

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// Origins returns the expressions that the view gives to a variable, a field or a parameter, or that
// a function returns as its one result. It does not follow pointers or function values, so it suits only guesses.
func (v *View) Origins(obj types.Object) []ast.Expr {
	if v.origins == nil {
		v.origins = make(map[token.Pos][]ast.Expr)
		for _, f := range v.Files {
			v.noteOrigins(f)
		}
	}
	return v.origins[obj.Pos()]
}

// Named returns the variable or field that an expression is, or is an entry of, or nil.
func Named(info *types.Info, e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.ObjectOf(e)
	case *ast.SelectorExpr:
		return info.Uses[e.Sel]
	case *ast.IndexExpr:
		return Named(info, e.X)
	}
	return nil
}

func (v *View) noteOrigins(f *File) {
	give := func(to types.Object, value ast.Expr) {
		if to != nil {
			v.origins[to.Pos()] = append(v.origins[to.Pos()], value)
		}
	}
	ast.PreorderStack(f.AST, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for k := 0; k < len(n.Lhs) && len(n.Lhs) == len(n.Rhs); k++ {
				give(Named(f.Info, n.Lhs[k]), n.Rhs[k])
			}
		case *ast.ValueSpec:
			for k := 0; k < len(n.Names) && len(n.Names) == len(n.Values); k++ {
				give(f.Info.Defs[n.Names[k]], n.Values[k])
			}
		case *ast.CompositeLit:
			fields, _ := f.Info.TypeOf(n).Underlying().(*types.Struct)
			for k, e := range n.Elts {
				if pair, keyed := e.(*ast.KeyValueExpr); keyed && fields != nil {
					give(Named(f.Info, pair.Key), pair.Value)
				} else if fields != nil {
					give(fields.Field(k), e)
				}
			}
		case *ast.CallExpr:
			if fn := typeutil.StaticCallee(f.Info, n); fn != nil && v.Decl(fn) != nil && len(n.Args) == fn.Signature().Params().Len() {
				for k, arg := range n.Args {
					give(fn.Signature().Params().At(k), arg)
				}
			}
		case *ast.ReturnStmt:
			if len(n.Results) == 1 {
				give(enclosing(f.Info, stack), n.Results[0])
			}
		}
		return true
	})
}

// enclosing returns the innermost function of a stack, or nil if that is a literal.
func enclosing(info *types.Info, stack []ast.Node) (fn types.Object) {
	for _, n := range stack {
		switch n := n.(type) {
		case *ast.FuncDecl:
			fn = info.Defs[n.Name]
		case *ast.FuncLit:
			fn = nil
		}
	}
	return fn
}
