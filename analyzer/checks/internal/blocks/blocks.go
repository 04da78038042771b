// Package blocks finds the bodies of par blocks for the vet checks, in source as
// it was written and as the rewriter leaves it.
package blocks

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// The import paths of the language, and of what rewritten code calls.
const (
	Par = "github.com/commopt/commopt/runtime/par"
	rt  = "github.com/commopt/commopt/runtime/rt"
)

// bodyArgument gives the position of the body in each call that runs a block.
var bodyArgument = map[string]int{
	Par + ".For": 1, Par + ".For2": 1, Par + ".For3": 1,
	rt + ".Block": 2, rt + ".Block2": 2, rt + ".Block3": 2,
}

// Analyzer reports nothing; its result is an *Index.
var Analyzer = &analysis.Analyzer{
	Name:       "parblocks",
	Doc:        "find the bodies of par blocks",
	Requires:   []*analysis.Analyzer{inspect.Analyzer},
	ResultType: reflect.TypeFor[*Index](),
	Run:        run,
}

// A Block is a call that runs one, and the function that its threads run.
type Block struct {
	Call *ast.CallExpr
	Body Func
}

// A Func is a function declared or written out in the package.
type Func struct {
	Node inspector.Cursor // an *ast.FuncDecl or *ast.FuncLit
	Recv *ast.FieldList
	Type *ast.FuncType
	Body *ast.BlockStmt
}

// Declares reports whether each call of f has its own v.
func (f Func) Declares(v types.Object) bool {
	return f.Node.Node().Pos() <= v.Pos() && v.Pos() < f.Body.End()
}

// An Index holds the blocks of a package whose bodies are in view.
type Index struct {
	Blocks []Block

	info  *types.Info
	root  inspector.Cursor
	funcs map[types.Object]ast.Node // nil for a variable that is set more than once
}

func run(pass *analysis.Pass) (any, error) {
	index := &Index{info: pass.TypesInfo, funcs: map[types.Object]ast.Node{}}
	if !slices.ContainsFunc(pass.Pkg.Imports(), func(p *types.Package) bool { return p.Path() == Par || p.Path() == rt }) {
		return index, nil
	}
	index.root = pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root()
	index.findFuncs()
	index.root.Inspect([]ast.Node{(*ast.CallExpr)(nil)}, func(c inspector.Cursor) bool {
		call := c.Node().(*ast.CallExpr)
		callee := typeutil.StaticCallee(index.info, call)
		if callee == nil {
			return true
		}
		n, isBlock := bodyArgument[callee.FullName()]
		if isBlock && n < len(call.Args) {
			if body, ok := index.Resolve(call.Args[n]); ok {
				index.Blocks = append(index.Blocks, Block{call, body})
			}
		}
		return !isBlock // generated code is not the user's to mend
	})
	return index, nil
}

func (x *Index) findFuncs() {
	bind := func(name ast.Expr, value ast.Expr) {
		id, ok := ast.Unparen(name).(*ast.Ident)
		if !ok {
			return
		}
		object := x.info.ObjectOf(id)
		_, again := x.funcs[object]
		x.funcs[object] = nil
		if lit, ok := value.(*ast.FuncLit); ok && !again && x.info.Defs[id] != nil {
			x.funcs[object] = lit
		}
	}
	for c := range x.root.Preorder((*ast.FuncDecl)(nil), (*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.UnaryExpr)(nil)) {
		switch n := c.Node().(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				x.funcs[x.info.Defs[n.Name]] = n
			}
		case *ast.AssignStmt:
			for i, name := range n.Lhs {
				bind(name, n.Rhs[min(i, len(n.Rhs)-1)])
			}
		case *ast.ValueSpec:
			for i, value := range n.Values {
				bind(n.Names[i], value)
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				bind(n.X, nil)
			}
		}
	}
}

// Resolve returns the function that e certainly stands for: a literal, a
// function or method of the package, or a variable that only ever holds one literal.
func (x *Index) Resolve(e ast.Expr) (Func, bool) {
	var node ast.Node
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		node = e
	case *ast.Ident:
		object := x.info.Uses[e]
		if f, ok := object.(*types.Func); ok {
			object = f.Origin()
		}
		node = x.funcs[object]
	case *ast.SelectorExpr:
		return x.Resolve(e.Sel)
	case *ast.IndexExpr:
		return x.Resolve(e.X)
	case *ast.IndexListExpr:
		return x.Resolve(e.X)
	}
	if node == nil {
		return Func{}, false
	}
	cursor, _ := x.root.FindNode(node)
	if decl, ok := node.(*ast.FuncDecl); ok {
		return Func{cursor, decl.Recv, decl.Type, decl.Body}, true
	}
	lit := node.(*ast.FuncLit)
	return Func{cursor, nil, lit.Type, lit.Body}, true
}
