package pointerelement

import (
	"fmt"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

var problems = map[rule]string{
	plain:  "%s makes distributed elements of type %s, which holds a pointer",
	key:    "%s makes a table with keys of type %s, which holds a pointer",
	vector: "%s adds values of type %s, which is not made of numbers of one type",
}

func diagnostic(pkg *types.Package, u use, broken demand, part types.Type) analysis.Diagnostic {
	short := func(p *types.Package) string {
		if p == pkg {
			return ""
		}
		return p.Name()
	}
	element := u.args[broken.Param]
	problem := fmt.Sprintf(problems[broken.Rule], u.name.Name, types.TypeString(element, short))
	if part != element {
		problem += " (in " + types.TypeString(part, short) + ")"
	}
	d := analysis.Diagnostic{Pos: u.name.Pos(), End: u.name.End(), Message: problem + ": " + advice(u, broken.Rule, element)}
	if named, ok := types.Unalias(element).(*types.Named); ok && named.Obj().Pkg() == pkg {
		d.Related = []analysis.RelatedInformation{{Pos: named.Obj().Pos(), Message: "the type is declared here"}}
	}
	return d
}

func advice(u use, r rule, element types.Type) string {
	const flat = "numbers, bools, and arrays and structs of them"
	_, isSlice := element.Underlying().(*types.Slice)
	switch known := knowledge.Of(u.callee); {
	case r == vector:
		return "use a number, or an array or a struct such as [3]float64, and add other parts by themselves"
	case r == key:
		return "use one string, or " + flat
	case known.Is(knowledge.Broadcasts) && !known.Is(knowledge.Indirect):
		return "use " + flat + ", or par.BroadcastSlice for a slice or the bytes of a string"
	case isSlice:
		return "use " + flat + ", or par.NewLists for rows that vary in length"
	}
	return "use " + flat
}
