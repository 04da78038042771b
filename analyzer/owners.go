package analyzer

import (
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/compile"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
)

// widen adds the versions that run when a layout by owner fails the guards of the usual ones.
// They take as irregular what those take as closed forms, or as the thread's own elements.
func (p *planner) widen(b *block) {
	if !p.byOwner[b.file.Types.Path()] || b.kind().Over != knowledge.Indices {
		return
	}
	for _, v := range b.versions { // as they were before the loop
		for _, layouts := range v.Wider {
			if len(b.versions) < maxVersions {
				context := v.context
				if !b.copied {
					context.Scope = nil
				}
				guarded(func() { b.versions = append(b.versions, p.expanded(b, context, layouts)) })
			}
		}
	}
}

// usual returns how many of b's versions come before those that widen adds.
func (b *block) usual() int {
	if n := slices.IndexFunc(b.versions, func(v *version) bool { return v.layouts != compile.Regular }); n >= 0 {
		return n
	}
	return len(b.versions)
}

// nearOwners returns the packages that are linked with a call which makes a layout by owner. Other programs are spared the code.
func nearOwners(v *view.View) map[string]bool {
	makes, near := make(map[string]bool), make(map[string]bool)
	for _, p := range v.Packages {
		for _, used := range p.Info.Uses {
			if f, ok := used.(*types.Func); ok && f.Pkg() != nil && f.Pkg().Path() == knowledge.Par && knowledge.Of(f).Is(knowledge.ByOwner) {
				makes[p.Types.Path()] = true
			}
		}
	}
	for _, p := range v.Packages {
		linked, found := make(map[string]bool), false
		var visit func(*types.Package)
		visit = func(p *types.Package) {
			if !linked[p.Path()] {
				linked[p.Path()], found = true, found || makes[p.Path()]
				for _, imported := range p.Imports() {
					visit(imported)
				}
			}
		}
		visit(p.Types)
		for path := range linked {
			near[path] = near[path] || found
		}
	}
	return near
}
