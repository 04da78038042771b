package capturedwrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/checks/internal/blocks"
)

// A search walks the code that the threads of one block run.
type search struct {
	info    *types.Info
	index   *blocks.Index
	visited map[visit]bool
	found   func(target ast.Expr, root *types.Var, accumulates bool)
}

// A visit is a function, and the set of its parameters that are the same in all threads.
type visit struct {
	body   *ast.BlockStmt
	common uint64
}

// A frame is one call that a thread is in.
type frame struct {
	blocks.Func
	caller *frame
	common map[types.Object]bool // parameters that have one value in all threads
}

// private reports whether each thread has its own v.
func (f *frame) private(v *types.Var) bool {
	return f != nil && (f.Declares(v) || f.caller.private(v))
}

func (s *search) block(b blocks.Block) {
	var common uint64
	if b.Body.Recv != nil {
		common = 1 // a method value has one receiver
	}
	s.enter(b.Body, nil, common)
}

// enter searches f. Bit i of common is for parameter i, counting a receiver.
func (s *search) enter(f blocks.Func, caller *frame, common uint64) {
	if s.visited[visit{f.Body, common}] || s.locks(f.Body) {
		return
	}
	s.visited[visit{f.Body, common}] = true
	in := &frame{Func: f, caller: caller, common: map[types.Object]bool{}}
	if caller != nil {
		maps.Copy(in.common, caller.common)
	}
	for i, param := range s.parameters(f) {
		in.common[param] = common>>i&1 == 1 && !s.changes(f.Body, param)
	}
	s.statements(in, f.Body)
}

func (s *search) parameters(f blocks.Func) (params []types.Object) {
	fields := f.Type.Params.List
	if f.Recv != nil {
		fields = slices.Concat(f.Recv.List, fields)
	}
	for _, field := range fields {
		if len(field.Names) == 0 {
			params = append(params, nil)
		}
		for _, name := range field.Names {
			params = append(params, s.info.Defs[name])
		}
	}
	return params
}

func (s *search) statements(in *frame, root ast.Node) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false // searched where it is called
		case *ast.BlockStmt:
			for _, stmt := range n.List {
				if s.statements(in, stmt); s.leavesOneThread(in, stmt) {
					break
				}
			}
			return false
		case *ast.IfStmt:
			if s.picksOneThread(in, n.Cond, token.EQL) {
				if n.Else != nil {
					s.statements(in, n.Else)
				}
				return false
			}
		case *ast.SwitchStmt:
			return n.Tag == nil || !s.isIndex(in, n.Tag)
		case *ast.CaseClause:
			return !slices.ContainsFunc(n.List, func(e ast.Expr) bool { return s.picksOneThread(in, e, token.EQL) })
		case *ast.CallExpr:
			s.call(in, n)
		}
		targets, accumulates := written(n)
		for _, target := range targets {
			if root := s.sharedRoot(in, target); root != nil {
				s.found(target, root, accumulates)
			}
		}
		return true
	})
}

// written returns what a statement assigns to.
func written(n ast.Node) (targets []ast.Expr, accumulates bool) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Tok != token.ASSIGN && n.Tok != token.DEFINE
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}, true
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}, false
	}
	return nil, false
}

func (s *search) call(in *frame, call *ast.CallExpr) {
	f, ok := s.index.Resolve(call.Fun)
	if !ok {
		return
	}
	args := call.Args
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if sel := s.info.Selections[method]; sel != nil && sel.Kind() == types.MethodVal {
			args = slices.Concat([]ast.Expr{method.X}, args)
		}
	}
	if params := f.Type.Params.List; len(params) > 0 {
		if _, variadic := params[len(params)-1].Type.(*ast.Ellipsis); variadic { // a fresh slice, as a rule
			args = args[:min(len(args), len(s.parameters(f))-1)]
		}
	}
	var common uint64
	for i, arg := range args {
		if s.commonRoot(in, arg) != nil {
			common |= 1 << i
		}
	}
	s.enter(f, in, common)
}

// sharedRoot returns the variable through which all threads reach the memory
// that e names, or nil if they may each reach their own.
func (s *search) sharedRoot(in *frame, e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := s.info.Uses[e].(*types.Var); ok && !in.private(v) {
			return v
		}
	case *ast.StarExpr:
		return s.commonRoot(in, e.X)
	case *ast.SelectorExpr:
		if sel := s.info.Selections[e]; sel == nil {
			return s.sharedRoot(in, e.Sel)
		} else if sel.Indirect() {
			return s.commonRoot(in, e.X)
		}
		return s.sharedRoot(in, e.X)
	case *ast.IndexExpr:
		if s.info.Types[e.Index].Value == nil && s.commonRoot(in, e.Index) == nil {
			return nil
		}
		switch s.info.TypeOf(e.X).Underlying().(type) {
		case *types.Slice, *types.Map, *types.Pointer:
			return s.commonRoot(in, e.X)
		}
		return s.sharedRoot(in, e.X)
	}
	return nil
}

// commonRoot returns the variable that gives e one value in all threads, or nil
// if it may have several.
func (s *search) commonRoot(in *frame, e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := s.info.Uses[e].(*types.Var); ok && in.common[v] {
			return v
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return s.sharedRoot(in, e.X)
		}
	}
	return s.sharedRoot(in, e)
}

// changes reports whether body may give v another value.
func (s *search) changes(body ast.Node, v types.Object) bool {
	for n := range ast.Preorder(body) {
		targets, _ := written(n)
		if address, ok := n.(*ast.UnaryExpr); ok && address.Op == token.AND {
			targets = []ast.Expr{address.X}
		}
		for _, target := range targets {
			if id, ok := ast.Unparen(target).(*ast.Ident); ok && s.info.Uses[id] == v {
				return true
			}
		}
	}
	return false
}

// locks reports whether body may keep other threads out, by a lock, an atomic
// or a channel.
func (s *search) locks(body ast.Node) bool {
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.SendStmt:
			return true
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		case *ast.CallExpr:
			if f, ok := typeutil.Callee(s.info, n).(*types.Func); ok && slices.Contains(lockNames, f.Name()) {
				return true
			}
		}
	}
	return false
}

var lockNames = []string{"Lock", "TryLock", "lock", "Acquire", "CompareAndSwap", "Swap", "CompareAndSwapInt32", "CompareAndSwapUint32"}

// picksOneThread reports whether cond may be true (for op ==) or false (for
// op !=) in a single thread, as i == 0 is.
func (s *search) picksOneThread(in *frame, cond ast.Expr, op token.Token) bool {
	e, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	switch {
	case !ok:
		return false
	case e.Op == op:
		return s.isIndex(in, e.X) || s.isIndex(in, e.Y)
	case e.Op == token.LAND && op == token.EQL, e.Op == token.LOR && op == token.NEQ:
		return s.picksOneThread(in, e.X, op) || s.picksOneThread(in, e.Y, op)
	}
	return false
}

// leavesOneThread recognizes "if i != 0 { return }".
func (s *search) leavesOneThread(in *frame, stmt ast.Stmt) bool {
	guard, ok := stmt.(*ast.IfStmt)
	if !ok || len(guard.Body.List) == 0 {
		return false
	}
	_, returns := guard.Body.List[len(guard.Body.List)-1].(*ast.ReturnStmt)
	return returns && s.picksOneThread(in, guard.Cond, token.NEQ)
}

// isIndex reports whether e is a parameter that may differ in every thread.
func (s *search) isIndex(in *frame, e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok {
		return false
	}
	common, isParameter := in.common[s.info.Uses[id]]
	return isParameter && !common
}
