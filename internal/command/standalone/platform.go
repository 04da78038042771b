package standalone

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/internal/command/release"
	"github.com/commopt/commopt/internal/command/save"
)

// pinPlatform guards the files whose constants differ by platform, such as
// runtime.GOOS: a plan decides branches and indices by their values.
func (c *copier) pinPlatform(planned []*packages.Package) {
	inlined := map[string]bool{release.Module + "/runtime/par": true}
	for _, pkg := range planned {
		inlined[pkg.PkgPath] = true
	}
	for _, pkg := range planned {
		for _, file := range pkg.Syntax {
			var tags []string
			ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
				id, _ := n.(*ast.Ident)
				if constant, ok := pkg.TypesInfo.Uses[id].(*types.Const); ok && constant.Pkg() != nil {
					if fixed := c.fixedBy(constant); fixed != nil && !isPassedOn(pkg.TypesInfo, stack, inlined) {
						tags = append(tags, fixed...)
					}
				}
				return true
			})
			if slices.Sort(tags); tags != nil {
				place, _ := c.placeOf(filepath.Join(pkg.Dir, "commopt_"+filepath.Base(pkg.Fset.Position(file.Package).Filename)))
				c.tree[place] = save.Entry{Content: fmt.Appendf(nil, "%s\n//go:build !%s\n\npackage %s\n%s",
					save.Generated, strings.Join(slices.Compact(tags), " || !"), pkg.Name, guard)}
			}
		}
	}
}

// fixedBy returns the build tags that a constant's value depends on.
func (c *copier) fixedBy(constant *types.Const) []string {
	switch path := constant.Pkg().Path(); {
	case path == "runtime" && constant.Name() == "GOARCH":
		return []string{c.g.Arch}
	case path == "runtime", path == "os", path == "path/filepath":
		return []string{c.g.OS}
	case path == "syscall", strings.HasPrefix(path, "golang.org/x/sys/"):
		return []string{c.g.OS, c.g.Arch}
	}
	return nil
}

// isPassedOn reports whether the constant expression at the end of a stack is only an argument of a function that stays a call.
func isPassedOn(info *types.Info, stack []ast.Node, inlined map[string]bool) bool {
	for _, n := range slices.Backward(stack) {
		if x, ok := n.(ast.Expr); ok && info.Types[x].Value != nil {
			continue
		}
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return false
		}
		callee := typeutil.StaticCallee(info, call)
		return callee != nil && (!inlined[callee.Pkg().Path()] || callee.Name() == "Printf")
	}
	return false
}
