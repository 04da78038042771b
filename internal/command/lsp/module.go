package lsp

import (
	"maps"
	"slices"

	"github.com/commopt/commopt/internal/command/lsp/survey"
)

// A module holds what the surveys of one have found. Between surveys, and while
// code does not compile, that follows the text; what is edited is dropped.
type module struct {
	findings []survey.Finding
	hints    []hint
}

type hint struct {
	survey.Hint
	old bool // its code has not compiled since
}

func (m *module) follow(e edit) {
	m.hints = keep(m.hints, func(h *hint) bool { return e.move(&h.Span) })
	m.findings = keep(m.findings, func(f *survey.Finding) bool {
		f.Fixes = keep(f.Fixes, func(fix *survey.Fix) bool { return e.moveFix(fix, f.Span) })
		f.Related = keep(f.Related, func(n *survey.Note) bool { return e.move(&n.Span) })
		return e.move(&f.Span)
	})
}

// moveFix reports whether e lies wholly before or wholly after a fix and its
// finding. Text between a fix's edits may be what makes it right.
func (e edit) moveFix(fix *survey.Fix, finding survey.Span) bool {
	before, after := true, true
	compare := func(span survey.Span) {
		if span.File == e.path {
			before, after = before && e.end < span.Start, after && e.start > span.End
		}
	}
	compare(finding)
	for i := range fix.Edits {
		compare(fix.Edits[i].Span)
		e.move(&fix.Edits[i].Span)
	}
	return before || after
}

// keep filters a list in place, with a function that may change its elements.
func keep[T any](list []T, wanted func(*T) bool) []T {
	n := 0
	for i := range list {
		if wanted(&list[i]) {
			list[n], n = list[i], n+1
		}
	}
	return slices.Delete(list, n, len(list))
}

// accept replaces what a report has news of, and reports whether hints have changed.
func (m *module) accept(r survey.Report) (changed bool) {
	broken := map[string]bool{}
	for _, name := range r.Broken {
		broken[name] = true
	}
	unknown := func(name string) bool { return r.Stalled || broken[name] }
	if r.Stage == survey.Checked {
		m.findings = keep(m.findings, func(f *survey.Finding) bool {
			return unknown(f.File) && !slices.ContainsFunc(r.Findings, func(fresh survey.Finding) bool { return fresh.File == f.File })
		})
		m.findings = append(m.findings, r.Findings...)
		return false
	}
	before := slices.Clone(m.hints)
	m.hints = keep(m.hints, func(h *hint) bool {
		h.old = true
		return unknown(h.Owner) && !slices.ContainsFunc(r.Hints, func(fresh survey.Hint) bool { return fresh.Owner == h.Owner })
	})
	for _, h := range r.Hints {
		m.hints = append(m.hints, hint{Hint: h})
	}
	return !slices.Equal(before, m.hints)
}

// findingsByFile gathers those of all modules.
func (s *session) findingsByFile() map[string][]survey.Finding {
	byFile := map[string][]survey.Finding{}
	for _, root := range slices.Sorted(maps.Keys(s.modules)) {
		for _, f := range s.modules[root].findings {
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	return byFile
}

// forgetFiles drops the closed files that nothing refers to.
func (s *session) forgetFiles() {
	used := map[string]bool{}
	for _, m := range s.modules {
		for _, f := range m.findings {
			used[f.File] = true
			for _, n := range f.Related {
				used[n.File] = true
			}
			for _, fix := range f.Fixes {
				for _, n := range fix.Edits {
					used[n.File] = true
				}
			}
		}
	}
	maps.DeleteFunc(s.files, func(path string, f *file) bool { return !f.open && !used[path] })
}
