// Package floatreducer defines a check for custom reducers and tables that add floats.
//
//	par.NewReducer(w, 0.0, func(a, b float64) float64 { return a + b })
//
// Float addition is not associative, so the result changes with the number of
// ranks. par.NewSum adds exactly, and rounds once.
package floatreducer

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/edit"
	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/checks/internal/trace"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer is the check.
var Analyzer = parcheck.Check{
	Name:     "floatreducer",
	Doc:      "report custom reducers and tables whose operation adds floats",
	Kinds:    []trace.Kind{trace.FloatAddition},
	Describe: describe,
}.Analyzer()

func describe(pass *analysis.Pass, f trace.Fault) parcheck.Words {
	if f.What == "NewTable" {
		return parcheck.Words{
			Problem: "the table's merge adds floats, so its values change with the number of ranks",
			Advice:  "add integers, such as cents, or use par.Add on a par.Array",
		}
	}
	return parcheck.Words{
		Problem: "the reducer adds floats, so its result changes with the number of ranks",
		Advice:  "use a par.NewSum, which is exact, for each sum, or a par.NewSums for all",
		Fixes:   useSum(pass, f),
	}
}

// useSum replaces a reducer that starts from 0 and does nothing but add.
func useSum(pass *analysis.Pass, f trace.Fault) []analysis.SuggestedFix {
	call, ok := f.Context.Syntax().(*ast.CallExpr)
	if !ok || len(call.Args) != 3 {
		return nil
	}
	op, ok := call.Args[2].(*ast.FuncLit)
	identity := pass.TypesInfo.Types[call.Args[1]].Value
	if !ok || identity == nil || constant.Sign(identity) != 0 || !onlyAdds(pass.TypesInfo, op) {
		return nil
	}
	at := edit.At(pass, call)
	par, edits, ok := at.Import(knowledge.Par)
	if !ok {
		return nil
	}
	sum := par + ".NewSum[" + at.Text(op.Type.Results.List[0].Type) + "](" + at.Text(call.Args[0]) + ")"
	return edit.Fix("Use par.NewSum", append(edits, edit.Replace(call, sum))...)
}

func onlyAdds(info *types.Info, op *ast.FuncLit) bool {
	result, ok := op.Body.List[0].(*ast.ReturnStmt)
	if !ok || len(result.Results) != 1 {
		return false
	}
	sum, ok := ast.Unparen(result.Results[0]).(*ast.BinaryExpr)
	if !ok || sum.Op != token.ADD {
		return false
	}
	x, _ := sum.X.(*ast.Ident)
	y, _ := sum.Y.(*ast.Ident)
	return info.Uses[x] != nil && info.Uses[y] != nil
}
