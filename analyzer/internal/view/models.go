package view

import (
	_ "embed"
	"go/ast"
	"go/parser"
	"go/types"
)

//go:embed models/models.go
var modelSource []byte

// Model returns a declaration that behaves as a function of the standard
// library does, for inlining one whose callback touches distributed data.
func (v *View) Model(fn *types.Func) *ast.FuncDecl {
	if fn.Pkg() == nil || fn.Signature().Recv() != nil || fn.Pkg().Path() != "slices" && fn.Pkg().Path() != "sort" {
		return nil
	}
	if v.models == nil {
		v.loadModels()
	}
	return v.models[fn.Name()]
}

func (v *View) loadModels() {
	syntax, err := parser.ParseFile(v.Fset, "models.go", modelSource, parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	p := &Package{Syntax: []*ast.File{syntax}, Info: &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	if p.Types, err = new(types.Config).Check("models", v.Fset, p.Syntax, p.Info); err != nil {
		panic(err)
	}
	v.add(p, syntax, modelSource).Model = true
	v.models = make(map[string]*ast.FuncDecl)
	for _, decl := range syntax.Decls {
		if d, ok := decl.(*ast.FuncDecl); ok {
			v.models[d.Name.Name] = d
		}
	}
}
