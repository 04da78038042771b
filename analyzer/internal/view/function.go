package view

import "go/ast"

func partsOf(function ast.Node) (*ast.FuncType, *ast.BlockStmt) {
	switch f := function.(type) {
	case *ast.FuncDecl:
		return f.Type, f.Body
	case *ast.FuncLit:
		return f.Type, f.Body
	}
	return nil, nil
}

// TypeOf returns that of a function declaration or literal, or nil for any other node.
func TypeOf(function ast.Node) *ast.FuncType {
	t, _ := partsOf(function)
	return t
}

// BodyOf is TypeOf for the body.
func BodyOf(function ast.Node) *ast.BlockStmt {
	_, body := partsOf(function)
	return body
}
