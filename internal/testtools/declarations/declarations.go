// Package declarations gives the types of a package of this module or of the standard
// library, without the go command.
//
// They are read from the real source, so they cannot drift. Only the exported
// declarations are checked, and what they mention, which leaves out most of the
// package's own imports.
package declarations

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/commopt/commopt/internal/testtools/scratch"
)

// Fset holds the positions of all that is imported.
var Fset = token.NewFileSet()

var (
	mu       sync.Mutex
	imported = map[string]*types.Package{"unsafe": types.Unsafe}
)

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

// Import returns the same package each time that it is given a path.
func Import(importPath string) (*types.Package, error) {
	mu.Lock()
	defer mu.Unlock()
	return importLocked(importPath)
}

func importLocked(importPath string) (*types.Package, error) {
	if pkg := imported[importPath]; pkg != nil {
		return pkg, nil
	}
	files, err := parsePackage(importPath)
	if err != nil {
		return nil, fmt.Errorf("importing %s: %w", importPath, err)
	}
	keepExports(files)
	pkg, err := (&types.Config{Importer: importer(importLocked), IgnoreFuncBodies: true}).Check(importPath, Fset, files, nil)
	if err == nil {
		imported[importPath] = pkg
	}
	return pkg, err
}

// parsePackage reads a package of this module or of the standard library.
func parsePackage(importPath string) (files []*ast.File, err error) {
	context := build.Default
	context.CgoEnabled = false
	dir := filepath.Join(context.GOROOT, "src", importPath)
	if inside, ok := strings.CutPrefix(importPath, scratch.Commopt+"/"); ok {
		root, err := scratch.Root()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(root, inside)
	}
	pkg, err := context.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	for _, name := range pkg.GoFiles {
		f, err := parser.ParseFile(Fset, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// keepExports deletes the declarations and imports that no exported declaration leads to.
func keepExports(files []*ast.File) {
	kept, mentioned := make(map[ast.Decl]bool), make(map[string]bool)
	needed := func(id *ast.Ident) bool { return id.IsExported() || mentioned[id.Name] && id.Name != "_" }
	for known := -1; known < len(kept); {
		known = len(kept)
		for _, f := range files {
			for _, decl := range f.Decls {
				if !kept[decl] && isNeeded(decl, needed) {
					kept[decl] = true
					trim(decl, mentioned)
				}
			}
		}
	}
	for _, f := range files {
		f.Decls = slices.DeleteFunc(f.Decls, func(d ast.Decl) bool { return !kept[d] })
		for _, spec := range f.Imports {
			if mentioned[importName(spec)+"."] {
				f.Decls = slices.Insert(f.Decls, 0, ast.Decl(&ast.GenDecl{Tok: token.IMPORT, Specs: []ast.Spec{spec}}))
			}
		}
	}
}

func isNeeded(decl ast.Decl, needed func(*ast.Ident) bool) bool {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		return needed(fn.Name) && (fn.Recv == nil || needed(receiverType(fn)))
	}
	return slices.ContainsFunc(decl.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			return needed(spec.Name)
		case *ast.ValueSpec:
			return slices.ContainsFunc(spec.Names, needed)
		}
		return false
	})
}

func receiverType(method *ast.FuncDecl) *ast.Ident {
	for n := range ast.Preorder(method.Recv.List[0].Type) {
		if id, ok := n.(*ast.Ident); ok {
			return id
		}
	}
	return nil
}

// trim empties a declaration's function bodies, hides the types of its unexported fields, and
// notes the names in the rest. A name that may be a package's is noted with its dot too.
func trim(decl ast.Decl, mentioned map[string]bool) {
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			n.List = nil
		case *ast.StructType:
			for _, field := range n.Fields.List {
				if field.Names != nil && !slices.ContainsFunc(field.Names, (*ast.Ident).IsExported) {
					field.Type = &ast.InterfaceType{Methods: new(ast.FieldList)}
				}
			}
		case *ast.SelectorExpr:
			if id, ok := n.X.(*ast.Ident); ok {
				mentioned[id.Name+"."] = true
			}
		case *ast.Ident:
			mentioned[n.Name] = true
		}
		return true
	})
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	importPath, _ := strconv.Unquote(spec.Path.Value) // it has been parsed
	return path.Base(strings.TrimSuffix(importPath, "/v2"))
}
