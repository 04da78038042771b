package survey

import (
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/explain"
	"github.com/commopt/commopt/internal/command/load"
)

// plan finds the hints. A decision may depend on any package in view, so the
// view is that of "commopt explain ./..." at the root of the module, with -test
// for test files. What that pattern leaves out is planned by its own name.
func (s *surveyor) plan(ctx context.Context) Report {
	r := s.newReport(Planned)
	for _, tests := range []bool{false, true} {
		wanted := func(name string) bool {
			_, open := s.Open[name]
			return open && isTest(name) == tests
		}
		files := slices.DeleteFunc(s.own(), func(name string) bool { return !wanted(name) })
		if len(files) == 0 {
			continue
		}
		draft := s.load(ctx, query{[]string{"./..."}, tests}, r)
		if draft == nil {
			continue
		}
		s.addHints(r, draft, wanted)
		for _, q := range s.queries(slices.DeleteFunc(files, func(name string) bool { return names(draft, name) })) {
			if draft := s.load(ctx, q, r); draft != nil {
				s.addHints(r, draft, wanted)
			}
		}
	}
	slices.SortStableFunc(r.Hints, func(a, b Hint) int { return compareSpans(a.Span, b.Span) })
	return r.Report
}

// names reports whether a draft's patterns matched the package of a file.
func names(draft *load.Draft, file string) bool {
	for _, pkg := range draft.Packages {
		if draft.Named[pkg.PkgPath] && slices.Contains(pkg.GoFiles, file) {
			return true
		}
	}
	return draft.Broken[file] != nil
}

func (s *surveyor) addHints(r *report, draft *load.Draft, wanted func(file string) bool) {
	if len(draft.Packages) == 0 {
		return
	}
	program := analyzer.Plan(draft.Packages, analyzer.Options{ReadFile: r.read})
	h := hinter{newLocator(r, draft.Packages), s.Root, wanted}
	for _, pkg := range program.Packages {
		if draft.Named[pkg.Path] {
			for _, b := range pkg.Blocks {
				h.block(b)
			}
		}
	}
}

type hinter struct {
	*locator
	root   string
	wanted func(file string) bool
}

func (h hinter) block(b *plan.Block) {
	described := explain.New([]*plan.Block{b}, h.root).Blocks[0]
	home, prefix := b.Pos, ""
	if b.Caller.IsValid() {
		home, prefix = b.Caller, explain.Noun(b.Call)+" in "+b.Func+" "
	}
	show := func(at token.Position, label string, part explain.Block) {
		if span, ok := h.position(at); ok && h.wanted(span.File) {
			owner, _ := h.position(home)
			h.Hints = append(h.Hints, Hint{span, label, h.detail(part), owner.File})
		}
	}
	// A hint's detail has only what the hint is about.
	only := func(arcs []explain.ArcReport, loops []explain.Note, costs []explain.Cost) explain.Block {
		part := described
		part.Arcs, part.Loops, part.Costs = arcs, loops, costs
		return part
	}
	add := func(at token.Position, label string, arcs ...explain.ArcReport) {
		show(at, label, only(arcs, nil, nil))
	}
	show(home, fmt.Sprintf("%s%s: %s", prefix, b.Mode, described.Gist()), described)
	if b.Caller.IsValid() {
		show(b.Pos, fmt.Sprintf("%s for a caller: %s", b.Mode, described.Gist()), described)
	}
	for i, note := range b.Loops {
		if note.Optimization == plan.Vectors.String() {
			show(note.Pos, note.Text, only(nil, described.Loops[i:i+1], nil))
		}
	}
	for i, cost := range b.Costs {
		alike := slices.DeleteFunc(slices.Clone(described.Costs), func(other explain.Cost) bool { return !other.SharesCause(described.Costs[i]) })
		show(cost.Pos, fmt.Sprintf("%s: %s", cost.Through, cost.What), only(nil, nil, alike))
	}
	if b.Mode == plan.Batched && !sameLine(b.ReasonPos, b.Pos) {
		add(b.ReasonPos, fmt.Sprintf("keeps a block in %s batched: %s", b.Func, b.Advice))
	}
	var requests []token.Position
	sentAt := map[token.Position][]explain.ArcReport{}
	for i, arc := range b.Arcs {
		for _, sink := range arc.Sinks {
			add(sink, fmt.Sprintf("tag %d: %s %s", arc.Tag, arc.Strategy, arc.Array), described.Arcs[i])
		}
		if arc.Strategy != plan.Local && arc.Strategy != plan.Scatter && arc.Strategy != plan.Wavefront { // those have no request
			if sentAt[arc.Request] == nil {
				requests = append(requests, arc.Request)
			}
			sentAt[arc.Request] = append(sentAt[arc.Request], described.Arcs[i])
		}
	}
	for _, at := range requests {
		if arcs := sentAt[at]; at == b.Pos {
			add(home, tags(arcs)+" sent as the block starts", arcs...)
		} else {
			add(at, tags(arcs)+" sent after this statement", arcs...)
		}
	}
}

func tags(arcs []explain.ArcReport) string {
	if len(arcs) == 1 {
		return fmt.Sprint("tag ", arcs[0].Tag)
	}
	var numbers []string
	for _, arc := range arcs {
		numbers = append(numbers, fmt.Sprint(arc.Tag))
	}
	return "tags " + strings.Join(numbers, ", ")
}

func sameLine(a, b token.Position) bool { return a.Filename == b.Filename && a.Line == b.Line }

// detail is explain's paragraph on a block.
func (h hinter) detail(b explain.Block) string {
	text := explain.Report{Blocks: []explain.Block{b}}.Text(func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(h.root, name)
		}
		return h.source(name), nil
	})
	paragraph, _, _ := strings.Cut(text, "\n\n")
	return paragraph
}
