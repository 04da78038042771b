package standalone

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/save"
)

// guard ends a file that could change what the plan relies on, and that the plan has not seen.
const guard = `
var _ int = "commopt did not plan for this build: run commopt rewrite -o with its packages, -tags, GOOS and GOARCH"
`

// markGoFiles puts in the rewritten files, marks all that were planned as generated, and guards those that were not.
func (c *copier) markGoFiles(planned []*packages.Package, rewritten save.Files) error {
	seen, inFolder := map[string]bool{}, map[string][]*packages.Package{}
	for _, pkg := range planned {
		inFolder[pkg.Dir] = append(inFolder[pkg.Dir], pkg)
		for _, name := range pkg.GoFiles {
			if seen[name] = true; !c.goFiles[name] {
				return fmt.Errorf("%s is part of the build, but of no module that can be copied", name)
			}
		}
	}
	for name := range c.goFiles {
		place, _ := c.placeOf(name)
		entry := c.tree[place]
		if c.embedded[name] && rewritten[name] == nil {
			continue
		}
		text, err := c.g.Overlay.ReadFile(name)
		if err != nil {
			return err
		}
		switch isTest := strings.HasSuffix(name, "_test.go"); {
		case rewritten[name] != nil:
			entry.Content = append([]byte(save.Generated+"\n"), rewritten[name]...)
		case seen[name]:
			entry.Content = marked(name, text)
		case isTest && !c.tests && !inTestdata(c.top, name):
			delete(c.tree, place)
			continue
		case c.bearsOnPlan(name, text, inFolder[filepath.Dir(name)], planned):
			entry.Content = append(marked(name, text), guard...)
		}
		c.tree[place] = entry
	}
	return nil
}

// bearsOnPlan reports whether a file could join a planned package of its folder, or call one that uses par.
func (c *copier) bearsOnPlan(name string, text []byte, neighbours, planned []*packages.Package) bool {
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return false // it does not compile as it is
	}
	joins := func(pkg *packages.Package) bool {
		// The tests of a package that knows nothing of par run no block, unless they import one that does.
		return pkg.Name == file.Name.Name && (!strings.HasSuffix(name, "_test.go") || c.usesPar[pkg.PkgPath])
	}
	isScript := bytes.Contains(text[:file.Package-1], []byte("//go:build ignore"))
	return !isScript && slices.ContainsFunc(neighbours, joins) || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		path, _ := strconv.Unquote(spec.Path.Value)
		return c.usesPar[path] && slices.ContainsFunc(planned, func(pkg *packages.Package) bool { return pkg.PkgPath == path })
	})
}

// marked returns a file with the mark of generated code. As in a rewritten file, positions stay those of the source.
func marked(name string, text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	header, fset := []byte(save.Generated+"\n"), token.NewFileSet()
	if file, err := parser.ParseFile(fset, name, text, parser.PackageClauseOnly); err == nil && !strings.ContainsAny(name, "\r\n") {
		end := fset.Position(file.Name.End())
		// The directive needs a line of its own, outside any comment or string.
		if rest, after, _ := bytes.Cut(text[end.Offset:], []byte("\n")); len(after) > 0 && !bytes.ContainsAny(rest, "*`") {
			return slices.Concat(header, text[:end.Offset], rest, fmt.Appendf(nil, "\n\n//line %s:%d\n", end.Filename, end.Line+1), after)
		}
	}
	return append(header, text...)
}
