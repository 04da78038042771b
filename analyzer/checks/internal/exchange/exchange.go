// Package exchange owns the fix that makes a Send and a Recv one Sendrecv.
//
//	if err := comm.Send(c, out, right, 0); err != nil {
//		return err
//	}
//	st, err := comm.Recv(c, in, left, 0)
//
// becomes
//
//	st, err := comm.Sendrecv(c, out, right, 0, in, left, 0)
//
// Sendrecv has the results of Recv, so the receive's statement stays, and the
// send's goes.
package exchange

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/checks/internal/dryrun"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Fix is a [dryrun.Fixer].
func Fix(pass *analysis.Pass, f dryrun.Fault) []analysis.SuggestedFix {
	info := pass.TypesInfo
	first, second := locate(info, f.Path), locate(info, f.Partner)
	if first == nil || second == nil || first.list[0] != second.list[0] || first.end > second.start {
		return nil
	}
	send, recv := first, second
	if first.name == "Recv" {
		send, recv = second, first
	}
	if send.name != "Send" || recv.name != "Recv" || send.checked && !recv.checked ||
		types.ExprString(send.call.Args[0]) != types.ExprString(recv.call.Args[0]) ||
		!canMove(pass, send, recv, first.list[first.end:second.start]) || f.Aliased && send == second {
		return nil
	}
	source, err := pass.ReadFile(pass.Fset.File(send.call.Pos()).Name())
	if err != nil {
		return nil
	}
	text := text{pass.Fset.File(send.call.Pos()), source}
	removal, ok := send.removal(info, text)
	if !ok || len(source) != text.file.Size() {
		return nil
	}
	at := recv.call.Args[1].Pos()
	edits := []analysis.TextEdit{
		{Pos: recv.callee.Pos(), End: recv.callee.End(), NewText: []byte("Sendrecv")},
		{Pos: at, End: at, NewText: fmt.Appendf(nil, "%s, %s, %s, ", text.of(send.call.Args[1]), text.of(send.call.Args[2]), text.of(send.call.Args[3]))},
		removal,
	}
	return []analysis.SuggestedFix{{Message: "Send and receive at once, with Sendrecv", TextEdits: edits}}
}

// A half is a call, and the statements that make it and check its error.
type half struct {
	call       *ast.CallExpr
	callee     *ast.Ident
	name       string
	path       []ast.Node
	list       []ast.Stmt
	start, end int // in list
	checked    bool
}

// locate returns nil unless the call is made for certain, in a plain form.
func locate(info *types.Info, path []ast.Node) *half {
	call, ok := path[0].(*ast.CallExpr)
	if !ok || len(call.Args) != 4 {
		return nil
	}
	h := &half{call: call, path: path}
	switch fun := call.Fun.(type) {
	case *ast.SelectorExpr:
		h.callee = fun.Sel
	case *ast.Ident:
		h.callee = fun
	}
	if h.callee == nil || typeutil.StaticCallee(info, call) == nil {
		return nil
	}
	h.name = h.callee.Name
	rest := path[1:]
	if wrapper, ok := rest[0].(*ast.CallExpr); ok { // such as must(...)
		if _, alone := rest[1].(*ast.ExprStmt); !alone || wrapper.Args[len(wrapper.Args)-1] != call {
			return nil
		}
		h.checked, rest = true, rest[1:]
	}
	var result ast.Expr
	switch stmt := rest[0].(type) {
	case *ast.ExprStmt:
	case *ast.ReturnStmt:
		h.checked = true
	case *ast.AssignStmt:
		if result = stmt.Lhs[len(stmt.Lhs)-1]; len(stmt.Rhs) > 1 {
			return nil
		}
		h.checked = types.ExprString(result) != "_"
		if test, ok := rest[1].(*ast.IfStmt); ok && test.Init == stmt && testsError(test, result) {
			rest, result = rest[1:], nil
		}
	default:
		return nil
	}
	switch parent := rest[1].(type) {
	case *ast.BlockStmt:
		h.list = parent.List
	case *ast.CaseClause:
		h.list = parent.Body
	}
	if h.start = slices.Index(h.list, rest[0].(ast.Stmt)); h.start < 0 {
		return nil
	}
	if h.end = h.start + 1; result != nil && h.end < len(h.list) {
		if test, ok := h.list[h.end].(*ast.IfStmt); ok && test.Init == nil && testsError(test, result) {
			h.end++
		}
	}
	return h
}

func testsError(test *ast.IfStmt, err ast.Expr) bool {
	return test.Else == nil && types.ExprString(test.Cond) == types.ExprString(err)+" != nil"
}

// canMove reports whether the send's arguments mean the same at the receive.
func canMove(pass *analysis.Pass, send, recv *half, between []ast.Stmt) bool {
	info, declared := pass.TypesInfo, map[string]bool{}
	for _, stmt := range between {
		if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
			for _, name := range assign.Lhs {
				if declared[types.ExprString(name)] = true; info.Defs[name.(*ast.Ident)] == nil {
					return false
				}
			}
		} else if _, ok := stmt.(*ast.DeclStmt); !ok {
			return false
		}
		for n := range ast.Preorder(stmt) {
			if name, ok := n.(*ast.Ident); ok && info.Defs[name] != nil {
				declared[name.Name] = true
			}
		}
		if !isPure(pass, stmt, 0) {
			return false
		}
	}
	var changed []ast.Expr
	if recv.start < send.start { // the send must not use what the receive gives
		if readsElements(send.call) || !isPure(pass, send.call.Args[1], maxHelpers) || recv.checkedLater() {
			return false
		}
		changed = append(changed, recv.call.Args[1])
		if assign, ok := recv.path[1].(*ast.AssignStmt); ok {
			changed = append(changed, assign.Lhs...)
		}
	}
	for _, e := range changed {
		declared[rootName(e)] = true
	}
	for _, arg := range send.call.Args {
		for n := range ast.Preorder(arg) {
			if name, ok := n.(*ast.Ident); ok && declared[name.Name] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(slices.Concat(send.call.Args, recv.call.Args), func(arg ast.Expr) bool { return !isPure(pass, arg, 0) })
}

// readsElements reports whether n may read a buffer, under any name.
func readsElements(n ast.Node) bool {
	for n := range ast.Preorder(n) {
		switch n.(type) {
		case *ast.IndexExpr, *ast.StarExpr:
			return true
		}
	}
	return false
}

// rootName returns the variable or field that an expression is a part of.
func rootName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		return rootName(e.X)
	case *ast.IndexExpr:
		return rootName(e.X)
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return rootName(e.X)
	}
	return types.ExprString(e)
}

// maxHelpers is how deep isPure looks into the package's functions.
const maxHelpers = 3

// isPure reports whether evaluating n changes nothing.
func isPure(pass *analysis.Pass, n ast.Node, depth int) bool {
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.IncDecStmt, *ast.SendStmt, *ast.RangeStmt:
			return false
		case *ast.AssignStmt:
			if n.Tok != token.DEFINE {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		case *ast.CallExpr:
			if !pass.TypesInfo.Types[n.Fun].IsType() && !isPureFunction(pass, typeutil.Callee(pass.TypesInfo, n), depth) {
				return false
			}
		}
	}
	return true
}

func isPureFunction(pass *analysis.Pass, callee types.Object, depth int) bool {
	if callee == nil {
		return false
	}
	for _, file := range pass.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Pos() == callee.Pos() {
				return fn.Body != nil && depth < maxHelpers && isPure(pass, fn.Body, depth+1)
			}
		}
	}
	if callee.Pkg() == nil {
		return slices.Contains([]string{"make", "len", "cap", "min", "max"}, callee.Name())
	}
	known := knowledge.Of(callee)
	return known.Role == knowledge.Query && known.Is(knowledge.Local)
}

// removal returns the edit that takes the send's statements away.
func (h *half) removal(info *types.Info, t text) (edit analysis.TextEdit, ok bool) {
	from, to := h.list[h.start].Pos(), h.list[h.end-1].End()
	if _, returns := h.list[h.start].(*ast.ReturnStmt); returns {
		return analysis.TextEdit{Pos: h.call.Pos(), End: h.call.End(), NewText: []byte("nil")}, true
	}
	removed := func(pos token.Pos) bool { return from <= pos && pos < to }
	moved := func(pos token.Pos) bool { return h.call.Pos() <= pos && pos < h.call.End() }
	// An import or a variable must not lose its last use, nor a use its variable.
	usedInside, usedOutside := map[types.Object]bool{}, map[types.Object]bool{}
	for n := range ast.Preorder(h.path[len(h.path)-1]) {
		if name, ok := n.(*ast.Ident); ok && info.Uses[name] != nil {
			if removed(name.Pos()) && !moved(name.Pos()) {
				usedInside[info.Uses[name]] = true
			} else {
				usedOutside[info.Uses[name]] = true
			}
		}
	}
	edit = t.lines(from, to)
	for object := range usedInside {
		v, isVar := object.(*types.Var)
		_, isImport := object.(*types.PkgName)
		switch {
		case removed(object.Pos()) && usedOutside[object]:
			edit = analysis.TextEdit{Pos: from, End: to, NewText: []byte("var " + object.Name() + " error")}
		case !removed(object.Pos()) && !usedOutside[object] && (isImport || isVar && v.Kind() == types.LocalVar):
			return edit, false
		}
	}
	return edit, !h.checkedLater()
}

// checkedLater reports whether the call's error is kept for code that is not a part of h.
func (h *half) checkedLater() bool {
	_, assigns := h.list[h.start].(*ast.AssignStmt)
	return assigns && h.checked && h.end == h.start+1
}

type text struct {
	file   *token.File
	source []byte
}

func (t text) of(n ast.Node) string {
	return string(t.source[t.file.Offset(n.Pos()):t.file.Offset(n.End())])
}

// lines returns the edit that deletes a range, and the line break before it if it has its lines to itself.
func (t text) lines(from, to token.Pos) analysis.TextEdit {
	start, end := t.file.Offset(from), t.file.Offset(to)
	if end >= len(t.source) || t.source[end] != '\n' && t.source[end] != '\r' {
		return analysis.TextEdit{Pos: from, End: to}
	}
	for start > 0 && (t.source[start-1] == '\t' || t.source[start-1] == ' ') {
		start--
	}
	for _, ending := range []byte("\n\r") {
		if start > 0 && t.source[start-1] == ending {
			start--
		}
	}
	return analysis.TextEdit{Pos: t.file.Pos(start), End: to}
}
