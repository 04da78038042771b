// Package pointerelement defines a check for arrays, lists, tables and reducers whose
// element type holds a pointer, and for sums of what is no number.
//
//	par.NewArray[string](d) // panics: elements travel as their bytes
//	par.NewSum[bool](w)     // panics too
//
// It follows type parameters through generic functions and methods, also of other packages.
package pointerelement

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// Analyzer is the check.
var Analyzer = finding.Par(&analysis.Analyzer{
	Name:     "pointerelement",
	Doc:      "report par arrays, lists, tables and reducers whose element type holds a pointer, and sums of what is no number",
	Requires: []*analysis.Analyzer{finder},
	Run: func(pass *analysis.Pass) (any, error) {
		for _, d := range pass.ResultOf[finder].([]analysis.Diagnostic) {
			pass.Report(d)
		}
		return nil, nil
	},
})

// finder keeps the facts apart from the check, which so runs only on the packages asked for.
var finder = &analysis.Analyzer{
	Name:       "parelements",
	Doc:        "find the type parameters that become elements of distributed data",
	Requires:   []*analysis.Analyzer{sketch.Analyzer},
	FactTypes:  []analysis.Fact{new(elements)},
	ResultType: reflect.TypeFor[[]analysis.Diagnostic](),
	Run:        find,
}

// elements lists the type parameters of a function and its receiver that go into an element type.
type elements struct{ Demands []demand }

func (*elements) AFact() {}

// A use is a mention of a generic function or of a generic type's method.
type use struct {
	name   *ast.Ident
	callee *types.Func
	args   []types.Type
	within *types.Func // nil at package level
}

func find(pass *analysis.Pass) (result any, err error) {
	defer finding.Recover(&err)
	var found []analysis.Diagnostic
	if pass.ResultOf[sketch.Analyzer].(*sketch.Program) == nil {
		return found, nil
	}
	known := map[*types.Func][]demand{}
	demandsOf := func(f *types.Func) []demand {
		var imported elements
		if own := demandsOfPar(f); own != nil {
			return own
		} else if f.Pkg() != pass.Pkg && pass.ImportObjectFact(f, &imported) {
			return imported.Demands
		}
		return known[f]
	}
	all := uses(pass)
	for grew := true; grew; {
		grew, found = false, nil
		for _, u := range all {
			for _, d := range demandsOf(u.callee) {
				s := search{seen: map[types.Type]bool{}}
				if part := s.breach(u.args[d.Param], d.Rule); part != nil {
					found = append(found, diagnostic(pass.Pkg, u, d, part))
				}
				for _, met := range s.params {
					if passed := (demand{position(u.within, met.param), met.rule}); passed.Param >= 0 && !slices.Contains(known[u.within], passed) {
						known[u.within], grew = append(known[u.within], passed), true
					}
				}
			}
		}
	}
	for f, demands := range known {
		pass.ExportObjectFact(f, &elements{demands})
	}
	return found, nil
}

func uses(pass *analysis.Pass) (all []use) {
	for _, file := range pass.Files {
		for _, decl := range file.Decls {
			var within *types.Func
			if d, ok := decl.(*ast.FuncDecl); ok {
				within, _ = pass.TypesInfo.Defs[d.Name].(*types.Func)
			}
			for n := range ast.Preorder(decl) {
				if name, ok := n.(*ast.Ident); ok {
					if f, ok := pass.TypesInfo.Uses[name].(*types.Func); ok {
						if args := typeArguments(pass.TypesInfo, name, f); len(args) > 0 {
							all = append(all, use{name, f.Origin(), args, within})
						}
					}
				}
			}
		}
	}
	return all
}

// position counts the type parameters of f's receiver before its own. It returns -1 for another's.
func position(f *types.Func, param *types.TypeParam) int {
	if f == nil {
		return -1
	}
	all := slices.Collect(f.Signature().RecvTypeParams().TypeParams())
	return slices.Index(slices.AppendSeq(all, f.Signature().TypeParams().TypeParams()), param)
}

// typeArguments returns those of f's receiver, and then its own.
func typeArguments(info *types.Info, name *ast.Ident, f *types.Func) []types.Type {
	own := slices.Collect(info.Instances[name].TypeArgs.Types())
	if f.Signature().Recv() == nil {
		return own
	}
	receiver := types.Unalias(f.Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	if named, ok := receiver.(*types.Named); ok {
		return append(slices.Collect(named.TypeArgs().Types()), own...)
	}
	return nil
}
