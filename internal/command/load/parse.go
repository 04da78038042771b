package load

import (
	"context"
	"go/ast"
	"go/parser"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// parse fills in the syntax of the packages in view. A package and
// its test variant share the trees of the files that both have.
func (ld *loader) parse(ctx context.Context) error {
	translated, err := ld.runCgo(ctx, (*listed).fromSource)
	if err != nil {
		return err
	}
	type parsed struct {
		tree *ast.File
		err  error
	}
	files := map[string]*parsed{}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, l := range ld.all {
		if !l.fromSource() {
			continue
		}
		pkg := ld.byID[l.ImportPath]
		pkg.CompiledGoFiles = pkg.GoFiles
		if len(l.CgoFiles) > 0 {
			pkg.CompiledGoFiles = resolve(l.Dir, translated[l.ImportPath])
		}
		for _, name := range pkg.CompiledGoFiles {
			if files[name] == nil {
				file := new(parsed)
				files[name] = file
				group.Go(func() error {
					file.tree, file.err = ld.parseFile(name)
					return nil
				})
			}
		}
	}
	_ = group.Wait() // each file has its own error
	for _, l := range ld.all {
		pkg := ld.byID[l.ImportPath]
		for _, name := range pkg.CompiledGoFiles {
			if files[name].err == nil {
				pkg.Syntax = append(pkg.Syntax, files[name].tree)
			} else if err := ld.fail(pkg.ID, files[name].err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ld *loader) parseFile(name string) (*ast.File, error) {
	source, err := ld.g.Overlay.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return parser.ParseFile(ld.fset, name, source, parser.ParseComments|parser.SkipObjectResolution)
}

// runCgo returns the files that the compiler sees, by package, if a chosen
// package uses cgo. Asking for them always would double the cost of listing.
func (ld *loader) runCgo(ctx context.Context, chosen func(*listed) bool) (map[string][]string, error) {
	if !slices.ContainsFunc(ld.all, func(l *listed) bool { return chosen(l) && len(l.CgoFiles) > 0 }) {
		return nil, nil
	}
	all, err := ld.list(ctx, slices.Concat([]string{"-deps", "-compiled", "-json=ImportPath,CompiledGoFiles,Error"}, ld.query))
	files := map[string][]string{}
	for _, l := range all {
		files[l.ImportPath] = l.CompiledGoFiles
	}
	return files, err
}

func resolve(dir string, names []string) []string {
	for i, name := range names {
		if !filepath.IsAbs(name) {
			names[i] = filepath.Join(dir, name)
		}
	}
	return names
}
