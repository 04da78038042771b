// Package library lets the go command build rewritten code of modules that lie
// in the module cache, which it refuses to overlay.
//
// Such a module is copied, and the rewritten files are laid over the copy. An
// overlay of go.mod or go.work then replaces the module by it:
//
//	replace example.com/solver v1.2.0 => /home/ann/.cache/go-build/commopt/solver@v1.2.0-5f0c3a9d41e7b268
//
// Line directives give the files of the copy the names that they have in the module cache.
package library

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/save"
)

// Shared returns what to overlay for some rewritten files. The copies are kept for all of the user's builds.
func Shared(g *gocmd.Go, planned []*packages.Package, rewritten save.Files) (save.Files, error) {
	s := store(filepath.Join(g.BuildCache, "commopt"))
	return redirect(g, planned, rewritten, func(name string, c contents) (string, error) { return s.keep(name, c, time.Now()) })
}

// Private is [Shared] for an overlay that has to last. The copies are among the files that it returns, below dir.
func Private(g *gocmd.Go, planned []*packages.Package, rewritten save.Files, dir string) (save.Files, error) {
	copies := save.Files{}
	files, err := redirect(g, planned, rewritten, func(name string, c contents) (string, error) {
		root := filepath.Join(dir, "_modules", name)
		for file, text := range c {
			copies[filepath.Join(root, file)] = text
		}
		return root, nil
	})
	maps.Copy(copies, files)
	return copies, err
}

// Cached returns the dependencies among the modules of some packages that lie in the module cache.
func Cached(g *gocmd.Go, pkgs []*packages.Package) (cached []*packages.Module) {
	for _, pkg := range pkgs {
		m := pkg.Module
		if m == nil || m.Main || m.Dir == "" || !save.Within(g.ModuleCache, m.Dir) {
			continue
		}
		if !slices.ContainsFunc(cached, func(other *packages.Module) bool { return other.Path == m.Path }) {
			cached = append(cached, m)
		}
	}
	return cached
}

// Name returns a name for the folder of a module's copy.
func Name(m *packages.Module) string { return path.Base(m.Path) + "@" + m.Version }

// redirect has place make a copy of each cached module that is rewritten, and return its folder.
func redirect(g *gocmd.Go, planned []*packages.Package, rewritten save.Files, place func(name string, c contents) (string, error)) (save.Files, error) {
	cached, names := Cached(g, planned), rewritten.Names()
	changed := slices.DeleteFunc(slices.Clone(cached), func(m *packages.Module) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return save.Within(m.Dir, name) })
	})
	files := maps.Clone(rewritten)
	for _, m := range changed {
		c, err := read(m)
		if err != nil {
			return nil, err
		}
		root, err := place(Name(m)+"-"+c.digest(), c)
		if err != nil {
			return nil, fmt.Errorf("copying %s %s out of the module cache: %w", m.Path, m.Version, err)
		}
		move(files, m, c, root, planned)
		if err := overlayDirective(g, files, m, root); err != nil {
			return nil, err
		}
	}
	if g.TrimsPaths() {
		trimDirectives(files, planned, g.Version)
	}
	return files, nil
}

// move lays m's rewritten files over its copy, and gives its other Go files their own names back.
func move(files save.Files, m *packages.Module, c contents, root string, planned []*packages.Package) {
	for _, pkg := range planned {
		for _, name := range pkg.GoFiles {
			rel := save.Relative(m.Dir, name)
			copied := filepath.Join(root, rel)
			switch {
			case !save.Within(m.Dir, name), files[copied] != nil: // a test variant has the same files
			case files[name] != nil:
				files[copied] = files[name]
				delete(files, name)
			case !isEmbedded(name, planned):
				files[copied] = fmt.Appendf(nil, "//line %s:1:1\n%s", name, bytes.TrimPrefix(c[rel], []byte("\ufeff")))
			}
		}
	}
}

// isEmbedded reports whether a file is data too, and so has to keep its bytes.
func isEmbedded(name string, planned []*packages.Package) bool {
	for _, pkg := range planned {
		for _, pattern := range pkg.EmbedPatterns {
			if !save.Within(pkg.Dir, name) {
				break
			}
			matches, _ := fs.Glob(os.DirFS(pkg.Dir), strings.TrimPrefix(pattern, "all:")) // the go command reports a bad one
			if slices.ContainsFunc(matches, func(match string) bool { return save.Within(filepath.Join(pkg.Dir, match), name) }) {
				return true
			}
		}
	}
	return false
}

// Directives are those of a go.mod or a go.work file.
type Directives interface {
	AddReplace(oldPath, oldVersion, newPath, newVersion string) error
	Cleanup()
}

// Replace has a folder stand in for m. It leaves m's other versions alone, since their requirements count too.
func Replace(d Directives, m *packages.Module, dir string) error {
	defer d.Cleanup()
	return d.AddReplace(m.Path, m.Version, dir, "")
}

// overlayDirective adds a replacement to the overlay of the file whose directives have the last word.
func overlayDirective(g *gocmd.Go, files save.Files, m *packages.Module, dir string) (err error) {
	name := cmp.Or(g.Workspace, g.ModFile)
	text := files[name]
	if text == nil {
		if text, err = g.Overlay.ReadFile(name); err != nil {
			return err
		}
	}
	if g.Workspace != "" {
		work, err := modfile.ParseWork(name, text, nil)
		if err == nil {
			err = Replace(work, m, dir)
			files[name] = modfile.Format(work.Syntax)
		}
		return err
	}
	mod, err := modfile.Parse(name, text, nil)
	if err == nil {
		err = Replace(mod, m, dir)
		files[name] = modfile.Format(mod.Syntax)
	}
	return err
}
