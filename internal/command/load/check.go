package load

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"os"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// check gives every package its types. Dependencies come first, so export data
// that mentions a package in view finds the objects made from its source.
func (ld *loader) check() error {
	for _, l := range ld.all {
		var err error
		switch pkg := ld.byID[l.ImportPath]; {
		case l.fromSource():
			err = ld.checkSource(pkg)
		case pkg.ExportFile != "":
			err = readExports(pkg)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (ld *loader) checkSource(pkg *packages.Package) error {
	if ld.faults.reach(pkg) {
		return nil
	}
	pkg.TypesSizes = types.SizesFor("gc", ld.g.Arch)
	pkg.TypesInfo = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	config := &types.Config{Importer: importer(pkg.Imports), Sizes: pkg.TypesSizes}
	if pkg.Module != nil {
		config.GoVersion = "go" + cmp.Or(pkg.Module.GoVersion, "1.16") // as the go command takes a missing go line
	}
	if ld.faults != nil {
		config.Error = func(err error) {
			if !isUnused(err) {
				ld.faults.add(pkg.ID, err)
			}
		}
	}
	if err := types.NewChecker(config, ld.fset, pkg.Types, pkg.TypesInfo).Files(pkg.Syntax); err != nil && ld.faults == nil {
		return sourceError{err}
	}
	return nil
}

type importer map[string]*packages.Package

func (imports importer) Import(path string) (*types.Package, error) {
	if pkg := imports[path]; pkg != nil {
		return pkg.Types, nil
	}
	return nil, fmt.Errorf("go list does not know of the import %q", path)
}

func readExports(pkg *packages.Package) error {
	file, err := os.Open(pkg.ExportFile)
	if err != nil {
		return err
	}
	defer file.Close()

	known := map[string]*types.Package{}
	for dep := range packages.Postorder([]*packages.Package{pkg}) {
		known[dep.PkgPath] = dep.Types
	}
	data, err := gcexportdata.NewReader(file) //nolint:staticcheck // go list exports archives until Go 1.28
	if err == nil {
		_, err = gcexportdata.Read(data, pkg.Fset, known, pkg.PkgPath)
	}
	if err != nil {
		return fmt.Errorf("reading the types of %s (is commopt built with an older Go than the go command?): %w", pkg.PkgPath, err)
	}
	return nil
}
