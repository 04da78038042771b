package survey

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/command/load"
)

// check runs the checks on the packages that have an open file.
func (s *surveyor) check(ctx context.Context, checks []*analysis.Analyzer) Report {
	r := s.newReport(Checked)
	checks = guard(checks, r.read)
	for _, q := range s.queries(s.own()) {
		if draft := s.load(ctx, q, r); draft != nil && len(draft.Packages) > 0 {
			r.runChecks(checks, draft)
		}
	}
	// A package and its test variant find the same things.
	order := func(a, b Finding) int {
		return cmp.Or(compareSpans(a.Span, b.Span), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(r.Findings, order)
	r.Findings = slices.CompactFunc(r.Findings, func(a, b Finding) bool { return order(a, b) == 0 })
	return r.Report
}

func compareSpans(a, b Span) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start))
}

func (r *report) runChecks(checks []*analysis.Analyzer, draft *load.Draft) {
	// Facts come only from packages that have syntax.
	for _, pkg := range slices.Collect(packages.Postorder(draft.Packages)) {
		for path, dep := range pkg.Imports {
			if dep.Syntax == nil {
				delete(pkg.Imports, path)
			}
		}
	}
	named := slices.DeleteFunc(slices.Clone(draft.Packages), func(pkg *packages.Package) bool { return !draft.Named[pkg.PkgPath] })
	graph, err := checker.Analyze(checks, named, nil)
	if err != nil {
		r.fault(err)
		return
	}
	for action := range graph.All() {
		inherited := slices.ContainsFunc(action.Deps, func(dep *checker.Action) bool { return dep.Err != nil })
		if action.Err != nil && !inherited {
			r.fault(fmt.Errorf("the check %s failed on %s: %w", action.Analyzer.Name, action.Package.PkgPath, action.Err))
		}
	}
	l := newLocator(r, draft.Packages)
	for _, action := range graph.Roots {
		for _, d := range action.Diagnostics {
			l.addFinding(action.Analyzer.Name, d)
		}
	}
}

func (l *locator) addFinding(check string, d analysis.Diagnostic) {
	span, ok := l.span(d.Pos, d.End)
	if !ok {
		return
	}
	f := Finding{Span: span, Check: check, Message: d.Message, URL: d.URL}
	for _, related := range d.Related {
		if span, ok := l.span(related.Pos, related.End); ok && filepath.IsAbs(span.File) {
			f.Related = append(f.Related, Note{span, related.Message})
		}
	}
	for _, suggested := range d.SuggestedFixes {
		if fix, ok := l.fix(suggested); ok {
			f.Fixes = append(f.Fixes, fix)
		}
	}
	f.Fixes = append(f.Fixes, l.silence(f, d.Pos))
	l.Findings = append(l.Findings, f)
}

func (l *locator) fix(suggested analysis.SuggestedFix) (Fix, bool) {
	fix := Fix{Title: suggested.Message}
	for _, edit := range suggested.TextEdits {
		span, ok := l.exact(edit.Pos, edit.End)
		if !ok {
			return Fix{}, false
		}
		fix.Edits = append(fix.Edits, l.edit(span, string(edit.NewText)))
	}
	return fix, len(fix.Edits) > 0
}

// edit keeps to the file's line endings.
func (l *locator) edit(span Span, text string) Note {
	source := l.source(span.File)
	if first, _, _ := bytes.Cut(source, []byte("\n")); !bytes.HasSuffix(first, []byte("\r")) {
		return Note{span, text}
	}
	// No position lies between \r and \n.
	for _, offset := range []*int{&span.Start, &span.End} {
		if *offset > 0 && bytes.HasPrefix(source[*offset-1:], []byte("\r\n")) {
			*offset--
		}
	}
	return Note{span, strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)}
}

// silence puts the comment above the finding's line, or at its end if the line
// starts inside a string or a comment.
func (l *locator) silence(f Finding, pos token.Pos) Fix {
	source, comment := l.source(f.File), "//commopt:ignore "+f.Check+" reason"
	at := bytes.LastIndexByte(source[:f.Start], '\n') + 1
	line, _, _ := bytes.Cut(source[at:], []byte("\n"))
	text := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]) + comment + "\n"
	if tree := l.trees[l.fset.File(pos)]; tree != nil && insideToken(tree, pos-token.Pos(f.Start-at)) {
		at, text = at+len(line), " "+comment
	}
	edit := l.edit(Span{f.File, at, at}, text)
	return Fix{Title: "Silence this " + f.Check + " finding with a comment", Edits: []Note{edit}, Silences: true}
}

func insideToken(tree *ast.File, pos token.Pos) bool {
	inside := func(n ast.Node) bool { return n.Pos() < pos && pos < n.End() }
	for n := range ast.Preorder(tree) {
		if _, ok := n.(*ast.BasicLit); ok && inside(n) {
			return true
		}
	}
	return slices.ContainsFunc(tree.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return inside(c) })
	})
}
