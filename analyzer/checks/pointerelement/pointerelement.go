// Package pointerelement defines a check for arrays, lists and reducers whose
// element type holds a pointer.
//
//	par.NewArray[string](d) // panics: elements travel as their bytes
//
// It follows type parameters through generic functions and methods, also of other packages.
package pointerelement

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/checks/internal/finding"
	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Analyzer is the check.
var Analyzer = finding.Par(&analysis.Analyzer{
	Name:     "pointerelement",
	Doc:      "report par arrays, lists and reducers whose element type holds a pointer",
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
type elements struct{ Params []int }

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
	known := map[*types.Func][]int{}
	paramsOf := func(f *types.Func) []int {
		var imported elements
		switch {
		case knowledge.Of(f).Is(knowledge.Ships):
			return []int{0}
		case f.Pkg() != pass.Pkg && pass.ImportObjectFact(f, &imported):
			return imported.Params
		}
		return known[f]
	}
	all := uses(pass)
	for grew := true; grew; {
		grew, found = false, nil
		for _, u := range all {
			for _, k := range paramsOf(u.callee) {
				s := search{seen: map[types.Type]bool{}}
				if part := s.pointerIn(u.args[k]); part != nil {
					found = append(found, diagnostic(pass.Pkg, u, u.args[k], part))
				}
				for _, met := range s.params {
					if param := position(u.within, met); param >= 0 && !slices.Contains(known[u.within], param) {
						known[u.within], grew = append(known[u.within], param), true
					}
				}
			}
		}
	}
	for f, params := range known {
		pass.ExportObjectFact(f, &elements{params})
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

// A search goes through the parts of one type.
type search struct {
	seen   map[types.Type]bool
	params []*types.TypeParam // the type parameters that it met
}

// pointerIn returns a part of t that is or holds a pointer, or nil.
func (s *search) pointerIn(t types.Type) types.Type {
	if s.seen[t] {
		return nil
	}
	s.seen[t] = true
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		s.params = append(s.params, param)
		return nil
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		return s.pointerIn(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if part := s.pointerIn(field.Type()); part != nil {
				return part
			}
		}
		return nil
	case *types.Basic:
		if u.Kind() != types.String && u.Kind() != types.UnsafePointer {
			return nil
		}
	}
	return t
}

func diagnostic(pkg *types.Package, u use, element, part types.Type) analysis.Diagnostic {
	short := func(p *types.Package) string {
		if p == pkg {
			return ""
		}
		return p.Name()
	}
	problem := fmt.Sprintf("%s makes distributed elements of type %s, which holds a pointer", u.name.Name, types.TypeString(element, short))
	if part != element {
		problem += " (in " + types.TypeString(part, short) + ")"
	}
	advice := "use numbers, bools, and arrays and structs of them"
	if known := knowledge.Of(u.callee); known.Is(knowledge.Broadcasts) && !known.Is(knowledge.Indirect) {
		advice += ", or par.BroadcastSlice for a slice or the bytes of a string"
	} else if _, ok := element.Underlying().(*types.Slice); ok {
		advice += ", or par.NewLists for rows that vary in length"
	}
	d := analysis.Diagnostic{Pos: u.name.Pos(), End: u.name.End(), Message: problem + ": " + advice}
	if named, ok := types.Unalias(element).(*types.Named); ok && named.Obj().Pkg() == pkg {
		d.Related = []analysis.RelatedInformation{{Pos: named.Obj().Pos(), Message: "the type is declared here"}}
	}
	return d
}
