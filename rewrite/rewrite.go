package rewrite

import (
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/loop"
)

const rtPath = "github.com/commopt/commopt/runtime/rt"

// Files returns the new contents of the files that a plan changes, by name, for a toolchain such as go1.26.8.
func Files(p *plan.Program, toolchain string) (map[string][]byte, error) {
	return write(p.Packages, false, toolchain)
}

// Listing is [Files] for a reader. It has no line directives, and no check of how it was built.
func Listing(packages []*plan.Package) (map[string][]byte, error) { return write(packages, true, "") }

func write(packages []*plan.Package, listing bool, toolchain string) (map[string][]byte, error) {
	var files []*file
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, pkg := range packages {
		for _, source := range pkg.Files {
			f := &file{File: source, pkg: pkg.Path, marks: newMarks(source, !listing, toolchain), words: make(map[string]bool)}
			files = append(files, f)
			f.generate(&group)
		}
	}
	_ = group.Wait()
	used := make(map[string]bool)
	for _, f := range files {
		maps.Copy(used, f.words)
	}
	files = slices.DeleteFunc(files, func(f *file) bool {
		return !f.chooseBridges(used) && len(f.calls)+len(f.before)+len(f.Edits.Labels) == 0
	})

	var pieces []*piece
	for _, f := range files {
		if !listing {
			f.addProbe()
		}
		pieces = append(pieces, f.cut()...)
	}
	for _, p := range pieces {
		group.Go(func() (err error) {
			p.result, err = p.render()
			return p.blame(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := make(map[string][]byte)
	for _, p := range pieces {
		if result[p.Name] = append(result[p.Name], p.result...); p.last {
			var err error
			if result[p.Name], err = p.marks.resolve(result[p.Name]); err != nil {
				return nil, p.blame(err)
			}
		}
	}
	return result, nil
}

// addProbe adds a function that is compiled with the package's own flags, and so shows what they do to its kernels.
func (f *file) addProbe() {
	for _, name := range slices.Sorted(maps.Keys(f.Edits.Imports)) {
		if f.Edits.Imports[name] == rtPath && f.words[name+"."] {
			top := f.marks.at(origin{Position: token.Position{Filename: f.Name, Line: 1}})
			f.appended = append(f.appended, top+fmt.Sprintf("var _ = %s.RefuseFusing(%q, func(x, y, z float64) float64 { return x*y + z })", name, f.pkg))
			return
		}
	}
}

func (f *file) blame(err error) error {
	if err != nil {
		return fmt.Errorf("rewriting %s, which is a bug in commopt: %w", f.Name, err)
	}
	return nil
}

// A file is one that is being rewritten.
type file struct {
	*plan.File
	pkg   string
	marks *marks
	mu    sync.Mutex // for add

	calls         map[int]call     // by the offset of the call's parenthesis
	before, after map[int][]string // by the offset of a statement
	appended      []string
	words         map[string]bool // of the new code
}

// A call is what replaces a call's function, and the arguments that it gains.
type call struct{ callee, first, last, maker string }

// generate prints the new code. The blocks, which are most of it, are left to a group.
func (f *file) generate(group *errgroup.Group) {
	f.calls, f.before, f.after = make(map[int]call), f.print(f.Edits.Before), f.print(f.Edits.After)
	for _, label := range f.Edits.Labels {
		f.noteWords(label.RT + ".Label")
	}
	for offset, edit := range f.Edits.Calls {
		group.Go(func() error {
			p := newCodePrinter(f.marks)
			f.add(offset, call{p.expressions(edit.Callee), p.expressions(edit.First...), p.expressions(edit.Last...), edit.Maker})
			return nil
		})
	}
}

func (f *file) print(statements map[int][]*loop.Stmt) map[int][]string {
	texts := make(map[int][]string)
	for offset, list := range statements {
		for _, s := range list {
			text := newCodePrinter(f.marks).statement(s)
			texts[offset] = append(texts[offset], text)
			f.noteWords(text)
		}
	}
	return texts
}

func (f *file) add(offset int, c call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls[offset] = c
	f.noteWords(c.callee + ";" + c.first + ";" + c.last)
}

// noteWords records the identifiers of some code, with a dot after those that may name a package.
func (f *file) noteWords(text string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for qualifier, previous := "", token.ILLEGAL; previous != token.EOF; {
		_, kind, word := s.Scan()
		if kind == token.PERIOD && qualifier != "" {
			f.words[qualifier+"."] = true
		}
		if qualifier = ""; kind == token.IDENT {
			if f.words[word] = true; previous != token.PERIOD {
				qualifier = word
			}
		}
		previous = kind
	}
}

func (f *file) chooseBridges(used map[string]bool) bool {
	for _, name := range slices.Sorted(maps.Keys(f.Edits.Bridges)) {
		if !used[name] {
			continue
		}
		for _, b := range f.Edits.Bridges[name] {
			f.appended = append(f.appended, b.Comment+f.marks.at(origin{Position: b.Pos})+b.Source)
			f.noteWords(b.Source)
		}
	}
	return f.appended != nil
}
