package view

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"sort"
)

// A child is one scope among its siblings, which are sorted by their starts.
type child struct {
	*types.Scope
	order int       // among its parent's children
	reach token.Pos // the last end of it and those before it
}

// ScopeAt returns the innermost scope at pos. [types.Scope.Innermost] gives the
// same, but tries each function of the file and each block of the function.
func (f *File) ScopeAt(pos token.Pos) *types.Scope {
	for scope := f.Info.Scopes[f.AST]; ; {
		children, found := f.childrenOf(scope), child{order: scope.NumChildren()}
		// Siblings may nest, as a literal in a range clause does in its loop. Then the first counts.
		for i := sort.Search(len(children), func(i int) bool { return children[i].Pos() > pos }) - 1; i >= 0 && children[i].reach > pos; i-- {
			if children[i].Contains(pos) && children[i].order < found.order {
				found = children[i]
			}
		}
		if found.Scope == nil {
			return scope
		}
		scope = found.Scope
	}
}

func (f *File) childrenOf(scope *types.Scope) []child {
	children := f.children[scope]
	if len(children) == scope.NumChildren() {
		return children
	}
	children = make([]child, scope.NumChildren())
	for i := range children {
		children[i] = child{Scope: scope.Child(i), order: i}
	}
	slices.SortFunc(children, func(a, b child) int { return cmp.Compare(a.Pos(), b.Pos()) })
	reach := token.NoPos
	for i := range children {
		reach = max(reach, children[i].End())
		children[i].reach = reach
	}
	if f.children == nil {
		f.children = make(map[*types.Scope][]child)
	}
	f.children[scope] = children
	return children
}
