package finish

import (
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Label dissolves the scopes that no jump leaves, and keeps only the labels that Go needs.
func Label(f *loop.Func) {
	named := make(map[*loop.Label]bool)
	isJump := func(s *loop.Stmt) bool { return s.Kind == loop.Break || s.Kind == loop.Continue }
	loop.Each(f.Body, func(s *loop.Stmt) { named[s.Label] = named[s.Label] || isJump(s) })
	f.Body = loop.Replace(f.Body, func(s *loop.Stmt) []*loop.Stmt {
		if s.Kind == loop.Scope && !named[s.Label] {
			return s.Body
		}
		return []*loop.Stmt{s}
	})

	clear(named)
	var walk func(list []*loop.Stmt, innermostLoop, innermost *loop.Label)
	walk = func(list []*loop.Stmt, innermostLoop, innermost *loop.Label) {
		for _, s := range list {
			continues, breaks := innermostLoop, innermost
			switch {
			case s.Kind == loop.Continue && s.Label == innermostLoop, s.Kind == loop.Break && s.Label == innermost:
				s.Label = nil
			case isJump(s):
				named[s.Label] = true
			case s.Kind == loop.For || s.Kind == loop.Range:
				continues, breaks = s.Label, s.Label
			case s.Kind == loop.Scope || s.Kind == loop.Switch:
				breaks = s.Label
			}
			for _, inner := range s.Lists() {
				walk(*inner, continues, breaks)
			}
			if !named[s.Label] {
				s.Label = nil
			}
		}
	}
	walk(f.Body, nil, nil)
}

// FoldHeaders puts the statement that starts a For into its header, and "else { if" on one line.
func FoldHeaders(f *loop.Func) {
	var fold func(list []*loop.Stmt) []*loop.Stmt
	fold = func(list []*loop.Stmt) (folded []*loop.Stmt) {
		for _, s := range list {
			for _, inner := range s.Lists() {
				*inner = fold(*inner)
			}
			if n := len(folded) - 1; n >= 0 && s.Kind == loop.For && folded[n].Init && folded[n].Kind == loop.Assign && folded[n].Pos.Line == s.Pos.Line {
				s.Head, s.Comments, folded = folded[n:n+1:n+1], slices.Concat(folded[n].Comments, s.Comments), folded[:n:n]
			}
			// Without a line of its own, a test that panics would name the wrong one.
			if len(s.Else) == 1 && s.Kind == loop.If && s.Else[0].Kind == loop.If && s.Else[0].Comments == nil && !s.Else[0].Rhs[0].Has(ir.Panics) {
				s.Else[0].Chained = true
			}
			folded = append(folded, s)
		}
		return folded
	}
	f.Body = fold(f.Body)
}
