package analyzer

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/commopt/commopt/analyzer/internal/effects"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/backend"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Options say how the plan will be used.
type Options struct {
	// Disable turns optimizations off.
	Disable plan.Optimizations
	// AfterBlockPass, if set, sees the block IR of each kernel after "lower", after each
	// pass that compiles it, and after "place". A block may be lowered several times.
	AfterBlockPass func(pass string, k *ir.Kernel)
	// AfterPass, if set, sees the loop IR of each kernel after each pass of the back end.
	AfterPass func(pass string, f *loop.Func)
	// ReadFile returns a source file as it was parsed. The default is os.ReadFile.
	ReadFile func(name string) ([]byte, error)
}

// Plan plans some packages together. They need syntax and types from one
// file set, and should include their dependencies that use par, since a block
// is compiled only if all the code that it reaches is in view.
func Plan(pkgs []*packages.Package, opts Options) *plan.Program {
	if !slices.ContainsFunc(pkgs, func(p *packages.Package) bool { return importsPar(p.Types) }) {
		return new(plan.Program)
	}
	var inView []*view.Package
	for _, p := range pkgs {
		inView = append(inView, &view.Package{Types: p.Types, Info: p.TypesInfo, Syntax: p.Syntax})
	}
	if opts.ReadFile == nil {
		opts.ReadFile = os.ReadFile
	}
	return newPlanner(view.New(pkgs[0].Fset, inView, opts.ReadFile), opts).plan()
}

func importsPar(p *types.Package) bool {
	return slices.ContainsFunc(p.Imports(), func(dep *types.Package) bool { return dep.Path() == knowledge.Par })
}

type planner struct {
	Options
	view    *view.View
	oracle  *effects.Oracle
	edits   scope.Edits
	blocks  []*block
	byCall  map[*ast.CallExpr]*block
	effects map[ast.Node]*stmtEffects
	byOwner map[string]bool    // the packages that may meet a layout by owner
	copied  map[token.Pos]bool // the calls whose function is, by their parentheses
}

func newPlanner(v *view.View, opts Options) *planner {
	return &planner{
		Options: opts, view: v, oracle: effects.Build(v), byOwner: nearOwners(v), edits: make(scope.Edits),
		byCall: make(map[*ast.CallExpr]*block), copied: make(map[token.Pos]bool), effects: make(map[ast.Node]*stmtEffects),
	}
}

func (p *planner) plan() *plan.Program {
	// Test files come last, so that the tags of the others do not depend on them.
	files := slices.Clone(p.view.Files)
	slices.SortFunc(files, func(a, b *view.File) int {
		return cmp.Or(cmp.Compare(a.Types.Path(), b.Types.Path()), compareBools(a.IsTest(), b.IsTest()), cmp.Compare(a.Name, b.Name))
	})
	for _, f := range files {
		p.findBlocks(f)
	}
	for _, b := range p.blocks {
		p.compile(b, lower.Context{View: p.view, Oracle: p.oracle})
	}
	p.specialize()

	program, byPath := new(plan.Program), make(map[string]*plan.Package)
	for _, f := range files {
		if path := f.Types.Path(); byPath[path] == nil {
			byPath[path] = &plan.Package{Path: path}
			program.Packages = append(program.Packages, byPath[path])
		}
	}
	lastTag := make(map[string]int)
	for _, b := range p.blocks {
		path := b.home.Types.Path()
		if b.versions != nil {
			lastTag[path] = p.place(b, lastTag[path])
		}
		byPath[path].Blocks = append(byPath[path].Blocks, &b.Block)
	}
	if !p.Disable.Has(plan.Overlap) {
		p.markPutless(files)
	}
	chains := p.findChains()
	notes, codes := make(map[*ir.Kernel][]backend.Note), make(map[*view.File]*loop.Edits)
	codeOf := func(f *view.File) *loop.Edits {
		if edits := p.edits.Of(f); codes[f] == nil {
			edits.Idle = idleImport(f, len(edits.Blocks))
			code, made := backend.File(edits, f.Types.Path(), backend.Options{Disabled: p.Disable.Names(), AfterPass: p.AfterPass})
			codes[f] = &code
			maps.Copy(notes, made)
		}
		return codes[f]
	}
	for _, f := range files {
		if edits := p.edits[f]; edits != nil && len(edits.Blocks)+len(edits.Copies)+len(edits.Labels)+len(edits.Bridges) > 0 {
			codeOf(f)
		}
	}
	if chains != nil {
		p.markChains(chains, codeOf) // once the back end has said what the kernels read
	}
	for _, b := range p.blocks {
		b.describeLoops(notes)
	}
	if chains != nil {
		p.describeChains(chains)
	}
	for _, f := range files {
		if !p.Disable.Has(plan.Overlap) && len(p.blocks) > 0 && f.Source != nil && !f.Model && importsPar(f.Types) {
			p.overlapTakes(f, codeOf)
		}
	}
	newest := newestVersion(files)
	for _, f := range files {
		if pkg := byPath[f.Types.Path()]; codes[f] != nil {
			p.keepOutOfLine(f, codes[f])
			pkg.Files = append(pkg.Files, &plan.File{Name: f.Name, Source: f.Source, Edits: *codes[f], Language: languageOf(f, newest)})
		}
	}
	for _, b := range p.blocks {
		b.describeCosts(p.Disable)
	}
	return program
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (p *planner) findBlocks(f *view.File) {
	if !importsPar(f.Types) {
		return
	}
	ast.PreorderStack(f.AST, nil, func(n ast.Node, stack []ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			if callee := typeutil.StaticCallee(f.Info, call); knowledge.Of(callee).Role == knowledge.Block {
				b := &block{file: f, home: f, call: call, callee: callee, stack: slices.Clone(stack)}
				p.blocks, p.byCall[call] = append(p.blocks, b), b
			}
		}
		return true
	})
}

// idleImport returns a use of package par for a file that would be left without one.
func idleImport(f *view.File, compiled int) (declaration string) {
	uses, qualifier := 0, ""
	ast.Inspect(f.AST, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		if name, ok := f.Info.Uses[id].(*types.PkgName); ok && name.Imported().Path() == knowledge.Par {
			qualifier = name.Name() + "."
		} else if obj := f.Info.Uses[id]; view.In(obj, knowledge.Par) && obj.Parent() == obj.Pkg().Scope() {
			uses++
		}
		return true
	})
	if uses == 0 || uses > compiled {
		return ""
	}
	return "var _ " + qualifier + "Domain"
}
