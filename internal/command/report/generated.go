package report

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// generatedCode returns the functions that the rewriter wrote for each block:
// its prefetches and versions, in their order in the files.
func (p *program) generatedCode() map[spot][]string {
	code := make(map[spot][]string)
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		text, fset := p.files[name].rewritten, token.NewFileSet()
		if text == nil {
			continue
		}
		tree, _ := parser.ParseFile(fset, name, text, parser.SkipObjectResolution) // the rewriter has formatted it
		for n := range ast.Preorder(tree) {
			call, ok := n.(*ast.CallExpr)
			if !ok || !isCompiledCall(call) {
				continue
			}
			// Line directives give the call the place of the block that it is for.
			at, functions, heading := fset.Position(call.Pos()), call.Args[3:], ""
			if first := slices.IndexFunc(functions, takesExec); first > 0 {
				functions = functions[first:] // the body came after an axis, sizes or steps
			}
			if len(functions) == 0 {
				functions, heading = call.Args[2:], "// Runs ahead of the block, to send its requests early.\n"
			}
			for _, function := range functions {
				source := text[fset.File(tree.Pos()).Offset(function.Pos()):fset.File(tree.Pos()).Offset(function.End())]
				code[spot{at.Filename, at.Line}] = append(code[spot{at.Filename, at.Line}], heading+tidy(string(source)))
			}
		}
	}
	return code
}

var lineDirective = regexp.MustCompile(`(?m)^//line .*\n`)

// tidy drops a function literal's line directives, and the indentation of its closing brace.
func tidy(function string) string {
	function = lineDirective.ReplaceAllString(function, "")
	last := function[strings.LastIndexByte(function, '\n')+1:]
	return strings.ReplaceAll(function, "\n"+last[:len(last)-len(strings.TrimLeft(last, "\t"))], "\n")
}

// takesExec tells a version of a block from the user's body.
func takesExec(e ast.Expr) bool {
	function, ok := e.(*ast.FuncLit)
	return ok && function.Type.Params.NumFields() > 0 && strings.HasSuffix(types.ExprString(function.Type.Params.List[0].Type), ".Exec")
}

// isCompiledCall recognizes the calls of rt.Block, rt.Prefetch and the like, whatever name rt has.
func isCompiledCall(call *ast.CallExpr) bool {
	if len(call.Args) < 3 {
		return false
	}
	space, ok := call.Args[0].(*ast.CallExpr)
	if !ok {
		return false
	}
	name, ok := space.Fun.(*ast.SelectorExpr)
	return ok && name.Sel.Name == "Tags"
}
