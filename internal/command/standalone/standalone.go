// Package standalone makes a rewritten copy of a module that plain go build
// builds, wherever the copy lies.
//
// The copy has the current module at its top. The other modules of its workspace
// and those that a folder replaces come along, as do those in the module cache that
// use par. Directives are changed or added to name the copies.
//
// A plan holds only for the code that it has seen: another caller could pass a
// function that the plan has ruled out. So [Survey.Patterns] takes in every
// package that uses par, and a file that was still left out, such as one for
// another platform, fails to compile and says why.
package standalone

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/command/library"
	"github.com/commopt/commopt/internal/command/release"
	"github.com/commopt/commopt/internal/command/save"
)

// A Survey is what the go command says of the modules to copy.
type Survey struct {
	// Patterns are the packages to plan: those that were named, and all others of the main modules that use par.
	Patterns []string

	g        *gocmd.Go
	tests    bool
	mains    []*packages.Module
	vendor   string          // the folder in use, or ""
	usesPar  map[string]bool // by import path
	needed   map[string]bool // the packages' folders, and those above them
	embedded map[string]bool
}

// A listed is one package as go list describes it.
type listed struct {
	ImportPath, Dir, ForTest                    string
	DepOnly, Standard                           bool
	Imports                                     []string
	EmbedFiles, TestEmbedFiles, XTestEmbedFiles []string
	Module                                      *packages.Module
}

const listedFields = "ImportPath,Dir,ForTest,DepOnly,Standard,Imports,EmbedFiles,TestEmbedFiles,XTestEmbedFiles,Module"

// NewSurvey looks at the main modules. Without tests, the copy has no _test.go files of theirs.
func NewSurvey(ctx context.Context, g *gocmd.Go, patterns []string, tests bool) (*Survey, error) {
	if slices.ContainsFunc(patterns, func(p string) bool { return strings.HasSuffix(p, ".go") }) {
		return nil, errors.New("-o writes a whole module, so name packages and not files")
	}
	s := &Survey{g: g, tests: tests, usesPar: map[string]bool{release.Module + "/runtime/par": true}, needed: map[string]bool{}, embedded: map[string]bool{}}
	var err error
	if s.mains, err = list[packages.Module](ctx, g, "-m", "-json"); err != nil {
		return nil, err
	}
	if len(s.mains) == 0 || s.mains[0].Dir == "" {
		return nil, fmt.Errorf("-o writes a whole module, and %s is in none", g.Dir)
	}
	all, err := list[listed](ctx, g, slices.Concat([]string{"-e", "-deps", "-test=" + strconv.FormatBool(tests), "-json=" + listedFields, "--", "work"}, patterns)...)
	if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, l := range all { // dependencies come first
		if slices.ContainsFunc(l.Imports, func(id string) bool { return s.usesPar[id] }) {
			s.usesPar[l.ImportPath] = true
		}
		if s.usesPar[l.ImportPath] && !l.DepOnly && l.ForTest != "" {
			named[l.ForTest] = true
		} else if s.usesPar[l.ImportPath] && !l.DepOnly && !strings.HasSuffix(l.ImportPath, ".test") {
			named[l.ImportPath] = true
		}
		if l.Module != nil && l.Dir != "" {
			s.note(l)
		}
	}
	if s.Patterns = slices.Concat(patterns, slices.Sorted(maps.Keys(named))); len(s.Patterns) == 0 {
		s.Patterns = []string{"work"}
	}
	return s, nil
}

func (s *Survey) note(l *listed) {
	for dir := l.Dir; !s.needed[dir]; dir = filepath.Dir(dir) {
		s.needed[dir] = true
	}
	for _, name := range slices.Concat(l.EmbedFiles, l.TestEmbedFiles, l.XTestEmbedFiles) {
		s.embedded[filepath.Join(l.Dir, name)] = true
	}
	if vendor := filepath.Join(s.home(), "vendor"); !l.Module.Main && l.Dir == filepath.Join(vendor, l.ImportPath) {
		s.vendor = vendor
	}
}

// home is the folder of go.work, or else of go.mod.
func (s *Survey) home() string {
	if s.g.Workspace != "" {
		return filepath.Dir(s.g.Workspace)
	}
	return s.mains[0].Dir
}

// Everything returns the pattern for the main modules' packages, at the top of the copy.
func (s *Survey) Everything() string {
	if s.g.Workspace != "" {
		return "work"
	}
	return "./..."
}

func list[T any](ctx context.Context, g *gocmd.Go, args ...string) (all []*T, err error) {
	out, err := g.List(ctx, args...)
	if err != nil {
		return nil, err
	}
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		all = append(all, new(T))
		if err := dec.Decode(all[len(all)-1]); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
	}
	return all, nil
}

// Write makes dir the copy, given the packages that were planned and the files that were rewritten.
func (s *Survey) Write(ctx context.Context, dir string, planned []*packages.Package, rewritten save.Files) error {
	l, err := s.newLayout(library.Cached(s.g, planned))
	if err != nil {
		return err
	}
	c := &copier{Survey: s, layout: l, tree: save.Tree{}, goFiles: map[string]bool{}}
	for root := range l.places {
		if save.Within(dir, root) {
			return fmt.Errorf("%s holds the source, in %s; name another folder", dir, root)
		}
	}
	if err := c.copyModules(); err != nil {
		return err
	}
	if err := errors.Join(c.markGoFiles(planned, rewritten), c.redirect()); err != nil {
		return err
	}
	c.pinPlatform(planned)
	return c.tree.Save(ctx, dir)
}

// A copier gathers the files of the copy.
type copier struct {
	*Survey
	*layout
	tree    save.Tree
	goFiles map[string]bool // by their names in the source
}
