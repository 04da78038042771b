package wavefront

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// mayCompileInFullView reports whether a block that is refused at a call may use the results of another
// package's function. A build inlines that, and may so find a closed form for an index where this check cannot.
func mayCompileInFullView(pass *analysis.Pass, block, at *ast.CallExpr) bool {
	if knowledge.Of(typeutil.Callee(pass.TypesInfo, at)).Role == knowledge.Sync {
		return false
	}
	var all []ast.Node
	declarations := map[types.Object][]ast.Node{}
	for _, file := range pass.Files {
		all = append(all, file)
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok {
				declarations[pass.TypesInfo.Defs[f.Name]] = []ast.Node{f}
			}
		}
	}
	seen := map[types.Object]bool{}
	for work := []ast.Node{block.Args[len(block.Args)-1]}; len(work) > 0; work = work[1:] {
		for n := range ast.Preorder(work[0]) {
			name, _ := n.(*ast.Ident)
			used := pass.TypesInfo.Uses[name]
			f, named := used.(*types.Func)
			if named {
				used = f.Origin()
			}
			if used == nil || used.Pkg() == nil || seen[used] {
				continue
			}
			seen[used] = true
			switch signature, callable := used.Type().Underlying().(*types.Signature); {
			case !callable:
			case declarations[used] != nil:
				work = append(work, declarations[used]...)
			case used.Pkg() == pass.Pkg: // a variable or an interface's method, which may stand for any function
				work, all = append(work, all...), nil
			case signature.Results().Len() > 0 && knowledge.Of(used) == knowledge.Func{}:
				return true
			}
		}
	}
	return false
}
