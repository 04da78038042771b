// Package wavefront defines a check for wavefronts that cannot be pipelined, because of
// a dependence between their threads or a Sync.
//
//	par.Wavefront2(d, 1, 1, func(i, j int) {
//		a.Set(i, j, a.Get(j, i)) // may need any row, at any column
//	})
//
// The ranks could only take turns, which is right but no faster than one rank.
// The planner decides, so the check plans each package that starts a wavefront.
package wavefront

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/checks/internal/parcheck"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer is the check.
var Analyzer = finding.Par(&analysis.Analyzer{
	Name: "wavefront",
	Doc:  "report wavefronts with a dependence that cannot be ordered, or a Sync",
	Run:  run,
})

func run(pass *analysis.Pass) (any, error) {
	if !startsWavefront(pass.TypesInfo) {
		return nil, nil
	}
	pkg := &packages.Package{Fset: pass.Fset, Types: pass.Pkg, TypesInfo: pass.TypesInfo, Syntax: pass.Files}
	program := analyzer.Plan([]*packages.Package{pkg}, analyzer.Options{ReadFile: parsedSource(pass)})
	reported := map[ast.Node]bool{}
	for _, planned := range program.Packages {
		for _, b := range planned.Blocks {
			if !b.Refused {
				continue
			}
			block, at := callAt(pass, b.Pos), callAt(pass, b.ReasonPos)
			if block == nil || at == nil || reported[at] || mayCompileInFullView(pass, block, at) {
				continue
			}
			reported[at] = true
			pass.Report(analysis.Diagnostic{
				Pos: at.Pos(), End: at.Fun.End(), Message: b.Reason + ": " + b.Advice,
				Related: []analysis.RelatedInformation{{Pos: block.Pos(), End: block.Fun.End(), Message: parcheck.BlockStarts}},
			})
		}
	}
	return nil, nil
}

func startsWavefront(info *types.Info) bool {
	for _, used := range info.Uses {
		if f, ok := used.(*types.Func); ok && f.Pkg() != nil && f.Pkg().Path() == knowledge.Par && knowledge.Of(f).Over == knowledge.Wavefront {
			return true
		}
	}
	return false
}

// parsedSource keeps from the planner a file for which the driver has parsed an overlay.
func parsedSource(pass *analysis.Pass) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		source, err := pass.ReadFile(name)
		if slices.ContainsFunc(pass.Files, func(f *ast.File) bool {
			parsed := pass.Fset.File(f.FileStart)
			return parsed.Name() == name && parsed.Size() != len(source)
		}) {
			return nil, errors.Join(err, errors.New(name+" is not as it was parsed"))
		}
		return source, err
	}
}

// callAt returns the innermost call that starts at a position, or nil.
func callAt(pass *analysis.Pass, at token.Position) (found *ast.CallExpr) {
	for _, file := range pass.Files {
		for n := range ast.Preorder(file) {
			if call, ok := n.(*ast.CallExpr); ok && pass.Fset.Position(call.Pos()) == at {
				found = call
			}
		}
	}
	return found
}
