package chain

import (
	"go/ast"
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// addWrites adds what a node assigns, without its children.
func (p *Program) addWrites(cells ir.Cells, info *types.Info, n ast.Node) {
	var targets []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		targets = n.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{n.X}
	case *ast.RangeStmt:
		targets = []ast.Expr{n.Key, n.Value}
	case *ast.CallExpr:
		switch builtinOf(info, n) {
		case "append", "copy", "clear", "delete":
			addElementWrites(cells, info.TypeOf(n.Args[0]))
		}
	}
	_, ranges := n.(*ast.RangeStmt)
	for _, target := range targets {
		id, _ := target.(*ast.Ident)
		// A new variable is no block's yet. But before Go 1.22, all trips of a loop have one.
		if obj := info.Defs[id]; target != nil && (obj == nil || ranges && p.view.File(n.Pos()).HasOldLoops()) {
			p.addTarget(cells, info, target)
		}
	}
}

// addResults adds a function's named ones.
func (p *Program) addResults(cells ir.Cells, function ast.Node) {
	results := view.TypeOf(function).Results
	for k := 0; results != nil && k < len(results.List); k++ {
		for _, name := range results.List[k].Names {
			p.addTarget(cells, p.infoAt(function), name)
		}
	}
}

func (p *Program) addTarget(cells ir.Cells, info *types.Info, target ast.Expr) {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		if obj, ok := info.ObjectOf(e).(*types.Var); ok {
			if cells.AddObject(obj); p.view.Variable(obj).Addressed {
				addPointees(cells, obj.Type())
			}
		}
	case *ast.SelectorExpr:
		if obj, ok := info.Uses[e.Sel].(*types.Var); ok {
			cells.AddObject(obj.Origin())
			addPointees(cells, obj.Type())
		}
	case *ast.IndexExpr:
		addElementWrites(cells, info.TypeOf(e.X))
	case *ast.StarExpr:
		cells.AddAliases(info.TypeOf(e))
		addPointees(cells, info.TypeOf(e))
	}
}

func addElementWrites(cells ir.Cells, container types.Type) {
	if pointer, ok := ir.Core(container).(*types.Pointer); ok {
		container = pointer.Elem()
	}
	if c, ok := ir.Core(container).(interface{ Elem() types.Type }); ok {
		cells.AddUnnamed(ir.AsElement, c.Elem())
		addPointees(cells, c.Elem())
	}
}

// addPointees adds what a pointer into a value of a type may refer to.
func addPointees(cells ir.Cells, t types.Type) {
	cells.AddUnnamed(ir.ByPointer, t)
	switch u := ir.Core(t).(type) {
	case *types.Struct:
		for field := range u.Fields() {
			addPointees(cells, field.Type())
		}
	case *types.Array:
		addPointees(cells, u.Elem())
	}
}

// AddCallees adds to Lazy what the functions that a block calls, and does not inline, read of the program's memory.
func (p *Program) AddCallees(block *ast.CallExpr) {
	seen := make(map[ast.Node]bool)
	var enter func(call *ast.CallExpr)
	enter = func(call *ast.CallExpr) {
		callees, _ := p.oracle.Callees(call.Lparen)
		for _, f := range callees {
			if p.view.File(f.Pos()) == nil {
				continue
			}
			inlined, info := call == block || p.oracle.Body(f)&ir.Touches != 0, p.infoAt(f)
			if !inlined {
				p.addReceiver(call, f)
			}
			if seen[f] {
				continue
			}
			seen[f] = true
			ast.Inspect(f, func(n ast.Node) bool {
				if inner, ok := n.(*ast.CallExpr); ok {
					enter(inner)
				}
				if !inlined {
					addReads(p.Lazy, info, n, f)
				}
				return true
			})
		}
	}
	enter(block)
}

// addReceiver adds to Lazy the value that a call of a method copies from behind a pointer.
func (p *Program) addReceiver(call *ast.CallExpr, function ast.Node) {
	method, _ := function.(*ast.FuncDecl)
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	s := p.infoAt(call).Selections[selector]
	if method == nil || method.Recv == nil || s == nil || !s.Indirect() && !types.IsInterface(s.Recv()) {
		return
	}
	t := p.infoAt(method).TypeOf(method.Recv.List[0].Type)
	if _, byPointer := t.Underlying().(*types.Pointer); !byPointer {
		p.Lazy.AddUnnamed(ir.ByPointer, t)
	}
}

// addReads adds what a node of a function reads of memory that may outlast the call.
func addReads(cells ir.Cells, info *types.Info, n, function ast.Node) {
	switch n := n.(type) {
	case *ast.Ident:
		if v, ok := info.Uses[n].(*types.Var); ok && (v.IsField() || v.Pos() < function.Pos() || v.Pos() >= function.End()) {
			cells.AddRead(v.Origin())
		}
	case *ast.SelectorExpr:
		addEmbedded(cells, info.Selections[n])
	case *ast.StarExpr:
		if tv := info.Types[n]; tv.IsValue() {
			cells.AddUnnamed(ir.ByPointer, tv.Type)
		}
	case *ast.IndexExpr:
		cells.AddElements(info.TypeOf(n.X))
	case *ast.RangeStmt:
		cells.AddElements(info.TypeOf(n.X))
	case *ast.CallExpr:
		for _, arg := range n.Args {
			if t := info.TypeOf(arg); t != nil {
				if _, grows := ir.Core(t).(*types.Map); grows || builtinOf(info, n) != "len" {
					cells.AddElements(t)
				}
			}
		}
	}
}

// addEmbedded adds the embedded fields that a selector reads on its way.
func addEmbedded(cells ir.Cells, s *types.Selection) {
	if s == nil {
		return
	}
	t := s.Recv()
	for at, k := range s.Index() {
		pointer, indirect := ir.Core(t).(*types.Pointer)
		if indirect {
			t = pointer.Elem()
		}
		if fields, ok := ir.Core(t).(*types.Struct); ok && at < len(s.Index())-1 {
			cells[ir.CellOf(fields.Field(k))] = fields.Field(k).Name()
			t = fields.Field(k).Type()
		}
	}
}

// builtinOf returns the name of the built-in function that a call calls, or "".
func builtinOf(info *types.Info, call *ast.CallExpr) string {
	if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok {
		if b, ok := info.Uses[id].(*types.Builtin); ok {
			return b.Name()
		}
	}
	return ""
}
