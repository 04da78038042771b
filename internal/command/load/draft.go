package load

import (
	"context"
	"errors"
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/gocmd"
)

// A Draft is a view of source that is being edited. It leaves out the packages
// that do not compile, and those that import them.
type Draft struct {
	View
	// Broken says, for each file that only such packages have, what is wrong.
	Broken map[string]error
}

// DraftOptions say what to load beside the named packages.
type DraftOptions struct {
	Tests bool
	// Libraries gives syntax to the dependencies that use the runtime but are not
	// in view, so that analyzers can derive facts from them, as under go vet.
	Libraries bool
}

// NewDraft is [Packages] for an editor. An unused variable or import is no fault here.
func NewDraft(ctx context.Context, g *gocmd.Go, patterns []string, opts DraftOptions) (*Draft, error) {
	ld := newLoader(g, patterns, opts.Tests)
	ld.libraries, ld.faults = opts.Libraries, &faults{byID: map[string]error{}}
	view, err := ld.survey(ctx)
	if err == nil {
		err = ld.load(ctx)
	}
	if err != nil {
		return nil, err
	}
	draft := &Draft{View: *view, Broken: map[string]error{}}
	for _, l := range ld.all {
		if err := ld.faults.of(l.ImportPath); err != nil && l.inView {
			for _, name := range resolve(l.Dir, slices.Concat(l.GoFiles, l.CgoFiles, l.InvalidGoFiles)) {
				draft.Broken[name] = err
			}
		}
	}
	draft.Packages = slices.DeleteFunc(draft.Packages, func(pkg *packages.Package) bool { return ld.faults.of(pkg.ID) != nil })
	for _, pkg := range draft.Packages {
		for _, name := range pkg.GoFiles {
			delete(draft.Broken, name)
		}
	}
	return draft, nil
}

// isUnused recognizes the errors that leave a package's types complete. The
// type checker does not export its error codes.
func isUnused(err error) bool {
	e, ok := errors.AsType[types.Error](err)
	return ok && e.Soft && strings.Contains(e.Msg, "and not used")
}

// fail returns the error that ends loading, or in a draft only notes it.
func (ld *loader) fail(id string, err error) error {
	if ld.faults == nil {
		return sourceError{err}
	}
	ld.faults.add(id, err)
	return nil
}

// faults holds the first fault of each package. A nil one holds none.
type faults struct {
	mu   sync.Mutex
	byID map[string]error
}

func (f *faults) add(id string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byID[id] == nil {
		f.byID[id] = err
	}
}

func (f *faults) of(id string) error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byID[id]
}

// reach reports whether pkg has a fault, counting those of its imports.
func (f *faults) reach(pkg *packages.Package) bool {
	for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
		if err := f.of(pkg.Imports[path].ID); err != nil {
			f.add(pkg.ID, err)
		}
	}
	return f.of(pkg.ID) != nil
}
