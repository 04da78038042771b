package analyzer

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/compile"
	"github.com/commopt/commopt/analyzer/internal/view"
)

// sources returns the updates that can reach an arc's reads: in its block, in
// earlier statements, in an earlier trip of a loop, or else the place where the
// array is made or enters the function.
func (p *planner) sources(b *block, arc *compile.Dependence) []token.Position {
	sources := slices.Clone(arc.Sources)
	if arc.Complete {
		return sources
	}
	if arc.Array == nil {
		return append(sources, b.Pos)
	}
	add := func(pos token.Position) {
		if !slices.Contains(sources, pos) {
			sources = append(sources, pos)
		}
	}
	array := p.aliasesOf(arc.Array)
	// scan goes backwards, and reports whether nothing earlier can reach the block.
	scan := func(list []ast.Stmt) (complete bool) {
		for _, s := range slices.Backward(list) {
			effects := p.effectsOf(b.file, s)
			for _, u := range effects.updates {
				if u.changes(array) {
					add(u.pos)
					complete = complete || u.complete && u.name == arc.Array.Name
				}
			}
			for root := range array.own {
				if !complete && s.Pos() <= root && root < s.End() {
					add(p.view.Fset.Position(s.Pos()))
					complete = true
				}
			}
			if complete {
				return true
			}
		}
		return false
	}
	var inner ast.Node = b.call
	for depth, n := range slices.Backward(b.stack) {
		list := statementsOf(n)
		if list != nil && scan(before(list, inner)) {
			break
		}
		if list != nil && describe(b.stack[depth-1]) == loopBody {
			trip := list[max(len(list)-lookBack, 0):]
			array.swapped = swappedWith(b.file.Info, trip, array.own)
			scan(trip)
			array.swapped = nil
		}
		if describe(n) == function {
			add(p.view.Fset.Position(n.Pos()))
			break
		}
		inner = n
	}
	return sources
}

// swappedWith returns the variables whose values some statements assign to one of roots.
func swappedWith(info *types.Info, list []ast.Stmt, roots map[token.Pos]bool) map[token.Pos]bool {
	swapped := make(map[token.Pos]bool)
	for _, s := range list {
		assign, ok := s.(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != len(assign.Rhs) {
			continue
		}
		for k := range assign.Lhs {
			to, _ := view.Root(info, assign.Lhs[k])
			if from, _ := view.Root(info, assign.Rhs[k]); to != nil && from != nil && roots[to.Pos()] {
				swapped[from.Pos()] = true
			}
		}
	}
	return swapped
}
