package irtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/testtools/declarations"
)

// Path is the import path of the files at the top of an archive.
const Path = "example.com/p"

// A Program is the type-checked Go files of an archive.
type Program struct {
	Fset     *token.FileSet
	Packages []*packages.Package // each after those that it imports

	archive *txtar.Archive
}

// Load type-checks the Go files of an archive.
func Load(t testing.TB, archive *txtar.Archive) *Program {
	t.Helper()
	p := &Program{Fset: declarations.Fset, archive: archive}
	for _, f := range archive.Files {
		if isSource(f) {
			if _, err := p.load(packageOf(f)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return p
}

func packageOf(f txtar.File) string { return path.Join(Path, path.Dir(f.Name)) }

func (p *Program) load(importPath string) (*types.Package, error) {
	for _, known := range p.Packages {
		if known.PkgPath == importPath {
			return known.Types, nil
		}
	}
	pkg := &packages.Package{ID: importPath, PkgPath: importPath, Fset: p.Fset, TypesInfo: newInfo()}
	for _, f := range p.archive.Files {
		if isSource(f) && packageOf(f) == importPath {
			syntax, err := parser.ParseFile(p.Fset, f.Name, f.Data, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			pkg.Syntax = append(pkg.Syntax, syntax)
		}
	}
	if pkg.Syntax == nil {
		return declarations.Import(importPath)
	}
	var err error
	pkg.Types, err = (&types.Config{Importer: importer(p.load)}).Check(importPath, p.Fset, pkg.Syntax, pkg.TypesInfo)
	p.Packages = append(p.Packages, pkg)
	return pkg.Types, err
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

func newInfo() *types.Info {
	return &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue),
		Instances:    make(map[*ast.Ident]types.Instance),
		Defs:         make(map[*ast.Ident]types.Object),
		Uses:         make(map[*ast.Ident]types.Object),
		Implicits:    make(map[ast.Node]types.Object),
		Selections:   make(map[*ast.SelectorExpr]*types.Selection),
		Scopes:       make(map[ast.Node]*types.Scope),
		FileVersions: make(map[*ast.File]string),
	}
}

// ReadFile returns a file of the archive.
func (p *Program) ReadFile(name string) ([]byte, error) {
	for _, f := range p.archive.Files {
		if f.Name == name {
			return f.Data, nil
		}
	}
	return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
}

// Setting returns what follows "name:" on a line of the archive's comment, or "".
func (p *Program) Setting(name string) string {
	for line := range strings.Lines(string(p.archive.Comment)) {
		if value, ok := strings.CutPrefix(line, name+":"); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// Plan runs the analyzer on p's files, also without the optimizations that the setting "disable" lists.
func (p *Program) Plan(t testing.TB, opts analyzer.Options) *plan.Program {
	t.Helper()
	opts.ReadFile = p.ReadFile
	if err := opts.Disable.Set(p.Setting("disable")); err != nil {
		t.Fatal(err)
	}
	return analyzer.Plan(p.Packages, opts)
}
