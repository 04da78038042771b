// Package load turns package patterns into the type-checked packages that the
// analyzer may read and the rewriter may change.
//
// go/packages either type-checks every dependency from source or compiles the
// named packages only to throw the result away, and both cost more than
// rewriting does. This loader parses the packages in view, and has the go
// command compile only what lies outside them.
package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/release"
)

// Runtime starts the import paths of the runtime. With what it shares with the launcher, it is never in view.
const Runtime = "github.com/commopt/commopt/runtime/"

var sharedWithLauncher = regexp.MustCompile(`^github\.com/commopt/commopt/internal/(atomicfile|job)(/|$)`)

// A View is the source that commopt may change.
type View struct {
	// Packages are the named packages and their dependencies, which come first,
	// but for those of a [Fetched] module that does not use par.
	Packages []*packages.Package
	// Named holds the import paths of those that the patterns matched, and of
	// their external tests.
	Named map[string]bool
}

// A listed is one package as go list describes it.
type listed struct {
	ImportPath, Name, Dir, ForTest, Export string
	Standard, DepOnly                      bool
	GoFiles, CgoFiles, CompiledGoFiles     []string
	InvalidGoFiles, Imports, EmbedPatterns []string
	ImportMap                              map[string]string
	Module                                 *packages.Module
	Error                                  *struct{ Pos, Err string }

	inView   bool
	forFacts bool // loaded from source, for the checks
}

const listedFields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,InvalidGoFiles,Imports,ImportMap,EmbedPatterns,Module,Error"

// path strips the suffix that tells a test variant apart: "p [p.test]".
func (l *listed) path() string {
	path, _, _ := strings.Cut(l.ImportPath, " ")
	return path
}

func (l *listed) isTestMain() bool {
	return l.Name == "main" && strings.HasSuffix(l.ImportPath, ".test")
}

func (l *listed) isRuntime() bool {
	return strings.HasPrefix(l.ImportPath, Runtime) || sharedWithLauncher.MatchString(l.ImportPath)
}

func (l *listed) fromSource() bool { return l.forFacts || l.inView }

// Fetched reports whether a module is one version of someone's, in the module cache or vendored, and so not the user's to edit.
func Fetched(m *packages.Module) bool {
	return m != nil && !m.Main && (m.Replace == nil || m.Replace.Version != "")
}

// markView takes a fetched module whole if it uses par, so that its blocks compile as they do for its author.
func markView(all []*listed) {
	usesPar := map[string]bool{} // by module
	for _, l := range importers(all, func(l *listed) bool { return l.path() == Runtime+"par" }) {
		if l.Module != nil {
			usesPar[l.Module.Path] = true
		}
	}
	for _, l := range all {
		l.inView = !l.Standard && !l.isTestMain() && !l.isRuntime() && (!Fetched(l.Module) || usesPar[l.Module.Path])
	}
}

// importers returns the packages outside the runtime that import a chosen one, directly or not. Dependencies come first in all.
func importers(all []*listed, chosen func(*listed) bool) (found []*listed) {
	reaches := map[string]bool{}
	for _, l := range all {
		reaches[l.ImportPath] = chosen(l) || slices.ContainsFunc(l.Imports, func(id string) bool { return reaches[id] })
		if reaches[l.ImportPath] && !l.isRuntime() && !l.isTestMain() {
			found = append(found, l)
		}
	}
	return found
}

// Packages loads what the patterns name, with its tests if asked. If the source
// does not compile, the error is gocmd.Diagnostics.
func Packages(ctx context.Context, g *gocmd.Go, patterns []string, tests bool) (*View, error) {
	listing, err := List(ctx, g, patterns, tests)
	if err != nil {
		return nil, err
	}
	return listing.Load(ctx)
}

// A Listing is the first and cheap half of [Packages]: it knows the packages and their files.
type Listing struct {
	loader *loader
	view   *View
}

// List runs go list once, and parses nothing.
func List(ctx context.Context, g *gocmd.Go, patterns []string, tests bool) (*Listing, error) {
	ld := newLoader(g, patterns, tests)
	view, err := ld.survey(ctx)
	if err != nil {
		return nil, ld.reword(ctx, err)
	}
	return &Listing{ld, view}, nil
}

// Packages returns those in view, which have no syntax or types before [Listing.Load].
func (ls *Listing) Packages() []*packages.Package { return ls.view.Packages }

// Load is the second half of [Packages]. Call it at most once.
func (ls *Listing) Load(ctx context.Context) (*View, error) {
	if err := ls.loader.load(ctx); err != nil {
		return nil, ls.loader.reword(ctx, err)
	}
	return ls.view, nil
}

// reword prefers the compiler's wording of a fault, which is the one that users know.
func (ld *loader) reword(ctx context.Context, err error) error {
	if _, ok := errors.AsType[sourceError](err); ok {
		if _, compiler := ld.g.List(ctx, slices.Concat([]string{"-export"}, ld.query)...); compiler != nil {
			return compiler
		}
	}
	return err
}

// A sourceError is a fault that the compiler is expected to report too.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

type loader struct {
	g     *gocmd.Go
	query []string
	fset  *token.FileSet
	all   []*listed // dependencies first
	byID  map[string]*packages.Package

	printed []byte // all, as go list gave it

	libraries bool
	faults    *faults // nil if the first fault ends loading
}

func newLoader(g *gocmd.Go, patterns []string, tests bool) *loader {
	return &loader{g: g, query: slices.Concat([]string{fmt.Sprint("-test=", tests), "--"}, patterns), fset: token.NewFileSet()}
}

func (ld *loader) survey(ctx context.Context) (*View, error) {
	var err error
	if ld.printed, err = ld.g.List(ctx, slices.Concat([]string{"-e", "-deps", "-json=" + listedFields}, ld.query)...); err != nil {
		return nil, err
	}
	if ld.all, err = ld.decode(ld.printed); err != nil {
		return nil, err
	}
	if par := slices.IndexFunc(ld.all, func(l *listed) bool { return l.path() == Runtime+"par" && l.Dir != "" }); par >= 0 {
		if err := release.RuntimeAt(ld.all[par].Dir, ld.all[par].Module).Fits(); err != nil {
			return nil, err
		}
	}
	for _, l := range ld.all {
		if !l.isRuntime() && !l.isTestMain() && slices.Contains(l.Imports, Runtime+"rt") {
			return nil, fmt.Errorf("%s is code that commopt has rewritten, since it imports runtime/rt: "+
				"build the folder of rewrite -o with go build, and restore the source of what rewrite -w replaced", l.ImportPath)
		}
	}
	markView(ld.all)
	if ld.libraries {
		for _, l := range importers(ld.all, (*listed).isRuntime) {
			l.forFacts = true
		}
	}
	return ld.link(), nil
}

func (ld *loader) load(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() error { return ld.findExports(ctx) })
	group.Go(func() error { return ld.parse(ctx) })
	if err := group.Wait(); err != nil {
		return err
	}
	return ld.check()
}

func (ld *loader) list(ctx context.Context, args []string) ([]*listed, error) {
	out, err := ld.g.List(ctx, slices.Concat([]string{"-e"}, args)...)
	if err != nil {
		return nil, err
	}
	return ld.decode(out)
}

func (ld *loader) decode(out []byte) ([]*listed, error) {
	var all []*listed
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		l := new(listed)
		if err := dec.Decode(l); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if l.Error != nil {
			if err := ld.fail(l.ImportPath, fmt.Errorf("%s: %s", l.ImportPath, l.Error.Err)); err != nil {
				return nil, err
			}
		}
		all = append(all, l)
	}
	return all, nil
}

// link builds the import graph.
func (ld *loader) link() *View {
	view := &View{Named: map[string]bool{}}
	ld.byID = map[string]*packages.Package{}
	for _, l := range ld.all {
		pkg := &packages.Package{
			ID: l.ImportPath, Name: l.Name, PkgPath: l.path(), Dir: l.Dir, ForTest: l.ForTest, Module: l.Module, EmbedPatterns: l.EmbedPatterns,
			Fset: ld.fset, Types: types.NewPackage(l.path(), l.Name), Imports: map[string]*packages.Package{},
		}
		if l.ImportPath == "unsafe" {
			pkg.Types = types.Unsafe
		}
		if l.fromSource() {
			pkg.GoFiles = resolve(l.Dir, slices.Concat(l.GoFiles, l.CgoFiles))
		}
		ld.byID[pkg.ID] = pkg
		if l.inView {
			view.Packages = append(view.Packages, pkg)
			if !l.DepOnly {
				view.Named[pkg.PkgPath] = true
			}
		}
	}
	for _, l := range ld.all {
		imports := ld.byID[l.ImportPath].Imports
		for _, id := range l.Imports {
			if dep := ld.byID[id]; dep != nil { // all but "C"
				imports[dep.PkgPath] = dep
			}
		}
		for written, id := range l.ImportMap {
			if dep := ld.byID[id]; dep != nil {
				imports[written] = dep
			}
		}
		if len(l.CgoFiles) > 0 {
			for _, path := range []string{"unsafe", "syscall", "runtime/cgo"} { // what cgo's output imports
				if dep := ld.byID[path]; dep != nil {
					imports[path] = dep
				}
			}
		}
	}
	return view
}

// findExports has the go command compile the packages just outside the view.
func (ld *loader) findExports(ctx context.Context) error {
	fromSource := map[string]bool{}
	border := map[string][]*packages.Package{} // a test variant exports what the plain package does
	args := []string{"-export", "-json=ImportPath,Export,Error", "--"}
	for _, l := range ld.all {
		fromSource[l.ImportPath] = l.fromSource()
	}
	for id, pkg := range ld.byID {
		for _, dep := range pkg.Imports {
			if fromSource[id] && !fromSource[dep.ID] && dep.Types != types.Unsafe && ld.faults.of(dep.ID) == nil {
				if border[dep.PkgPath] == nil {
					args = append(args, dep.PkgPath)
				}
				border[dep.PkgPath] = append(border[dep.PkgPath], dep)
			}
		}
	}
	if len(border) == 0 {
		return nil
	}
	compiled, err := ld.list(ctx, args)
	for _, l := range compiled {
		for _, pkg := range border[l.ImportPath] {
			if pkg.ExportFile = l.Export; l.Export == "" {
				err = cmp.Or(err, ld.fail(pkg.ID, fmt.Errorf("%s does not compile", l.ImportPath)))
			}
		}
	}
	return err
}
