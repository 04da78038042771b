package analyzer

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
)

// thinRow is the most threads in a row that the runtime would fold.
const thinRow = 12

// isThin reports whether the last extent of a domain is evidently a small constant. That chooses
// between two loops that are both right for any domain.
func (p *planner) isThin(domain ast.Expr) bool {
	t := thinness{p.view, make(map[token.Pos]bool), false}
	return t.allThin(domain) && t.found
}

type thinness struct {
	*view.View
	seen  map[token.Pos]bool
	found bool // a constant
}

// allThin reports whether all that may flow to a number, a domain or an array is thin.
func (t *thinness) allThin(e ast.Expr) bool {
	info := t.File(e.Pos()).Info
	if value := info.Types[e].Value; value != nil {
		n, exact := constant.Int64Val(constant.ToInt(value))
		t.found = true
		return exact && n <= thinRow
	}
	call, isCall := ast.Unparen(e).(*ast.CallExpr)
	if !isCall {
		return t.originsThin(view.Named(info, e))
	}
	callee := typeutil.Callee(info, call)
	if !view.In(callee, knowledge.Par) {
		return t.originsThin(callee)
	}
	switch method, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr); callee.Name() {
	case "Slice", "Domain":
		return method != nil && t.allThin(method.X)
	case "Block", "Cyclic", "BlockCyclic", "Cuts":
		return len(call.Args) > 1 && t.allThin(call.Args[1])
	case "Block2", "Block3", "Product", "NewArray", "NewArray2", "NewArray3":
		return t.allThin(call.Args[len(call.Args)-1])
	}
	return false
}

func (t *thinness) originsThin(obj types.Object) bool {
	if obj == nil || t.seen[obj.Pos()] {
		return obj != nil
	}
	t.seen[obj.Pos()] = true
	if facts := t.Variable(obj); facts.Addressed || facts.Mutated && types.Identical(obj.Type(), types.Typ[types.Int]) {
		return false // such as a flag, or the size of a multigrid level
	}
	for _, origin := range t.Origins(obj) {
		if !t.allThin(origin) {
			return false
		}
	}
	return t.Origins(obj) != nil
}
