package analyzer

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"github.com/commopt/commopt/analyzer/internal/chain"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// findChains lets the blocks in loops be put off, if they can be. It returns nil if there are none.
func (p *planner) findChains() *chain.Program {
	fit := make(map[*ast.CallExpr]bool)
	for _, b := range p.blocks {
		if !p.Disable.Has(plan.Chains) && b.whyAlone() == "" {
			fit[b.call] = true
		}
	}
	if len(fit) == 0 {
		return nil
	}
	chains := chain.New(p.view, p.oracle, fit, p.copied)
	for _, b := range p.blocks {
		if !fit[b.call] || !chains.IsLooped(b.call) {
			continue
		}
		chains.AddCallees(b.call)
		for _, v := range b.versions[:b.usual()] {
			if whyAlone(v.Kernel) == "" {
				v.Kernel.Chaining = &ir.Chaining{Changing: chains.Changing, Lazy: chains.Lazy}
				if !p.Disable.Has(plan.DeepHalos) {
					v.depth = p.planDepth(b, v.Kernel)
				}
			}
		}
	}
	for _, edits := range p.edits {
		for _, prefetch := range edits.Prefetches {
			if whyAlone(prefetch.Kernel) == "" {
				prefetch.Kernel.Chaining = prefetch.For.Chaining
			}
		}
	}
	return chains
}

// whyAlone says why no version of a block can be put off, or returns "".
func (b *block) whyAlone() (why string) {
	why = "it is batched"
	for _, k := range b.kernels()[:b.usual()] {
		if why = whyAlone(k); why == "" {
			break
		}
	}
	return why
}

// whyAlone says why a kernel cannot be put off, or returns "".
func whyAlone(k *ir.Kernel) string {
	switch {
	case k.Element != nil:
		return "it runs over the elements of a Lists"
	case k.Wavefront:
		return "it is a wavefront"
	case k.Given != nil:
		return "it runs over lines, tiles or entries"
	case k.Votes:
		return "the ranks compare some numbers before it starts"
	}
	loops := 0
	for _, step := range k.Steps {
		switch t := step.Transfer; step.Kind {
		case ir.Threads:
			if loops++; loops > 1 || step.Loop.States != nil {
				return "it reads at an irregular index"
			} else if why := whyNotLater(step.Loop.Body); why != "" {
				return why
			}
		case ir.Request, ir.Wait:
			if t.Array == nil || t.Route == ir.Streamed || t.Route == ir.Logged && !t.Bounded && t.Strategy != ir.LocalArc {
				return "it reads or updates at an irregular index"
			} else if t.Array.Lists {
				return "it uses a Lists"
			}
		default:
			return "it has several phases"
		}
	}
	return ""
}

// whyNotLater says what a thread does that the program could notice.
func whyNotLater(body []*ir.Stmt) (why string) {
	ir.EachExpr(body, func(e *ir.Expr) {
		switch {
		case e.Kind == ir.Touch && e.AsAccess().IsLists():
			why = "it uses a Lists"
		case e.Kind == ir.Closure:
			why = "it has a function literal that is not inlined"
		case e.Effects&(ir.Writes|ir.Borrows|ir.Unknown|ir.Messages|ir.Collective) != 0:
			why = "it has side effects"
		case e.Kind == ir.Call && (e.AsCall().Intrinsic == ir.Exit):
			why = "it may end the job"
		}
	})
	if ir.Any(body, func(s *ir.Stmt) bool { return s.Kind == ir.Assign && slices.ContainsFunc(s.Lhs, writesMemory) }) {
		return "it has side effects"
	} else if ir.Any(body, rangesOverState) {
		return "it ranges over a map, a channel or a function"
	}
	return why
}

// rangesOverState reports whether a statement is a loop whose trips no copy of its operand would fix.
func rangesOverState(s *ir.Stmt) bool {
	if s.Kind == ir.Range {
		switch ir.Core(s.Rhs[0].Type).(type) {
		case *types.Map, *types.Chan, *types.Signature:
			return true
		}
	}
	return false
}

func writesMemory(target *ir.Expr) bool { return target.Kind != ir.Underscore && target.Root() == nil }

// describeChains gives each block that may be put off its notes.
func (p *planner) describeChains(chains *chain.Program) {
	loops := chains.Loops(func(call *ast.CallExpr) string {
		if slices.ContainsFunc(p.blocks, func(b *block) bool { return b.call == call && b.copied }) {
			return "it is compiled anew for each caller of its function"
		}
		return p.byCall[call].whyAlone()
	})
	for _, b := range p.blocks {
		around := loops[b.call]
		if around == nil || b.whyAlone() != "" {
			continue
		}
		name := plan.Chains.String()
		b.note(plan.Note{Optimization: name, Pos: p.view.Fset.Position(around.Pos), Text: "may run as one with the next blocks of this loop, a tile at a time"})
		for _, stop := range around.Stops {
			b.note(plan.Note{Optimization: name, Pos: p.view.Fset.Position(stop.Pos), Text: "ends before a statement that " + stop.Reason, EndsChain: true})
		}
		for _, v := range b.versions {
			if v.depth != nil {
				b.note(*v.depth)
			}
		}
	}
}

// planDepth says on which ranks a kernel's threads may run, and returns its note if it has a bearing on deep halos.
func (p *planner) planDepth(b *block, k *ir.Kernel) *plan.Note {
	note := &plan.Note{Optimization: plan.DeepHalos.String(), Pos: b.Pos, Text: "over a slow link, may take its halos from one exchange for several steps"}
	stray := slices.ContainsFunc(k.Steps, func(step *ir.Step) bool {
		return step.Kind == ir.Request && (step.Transfer.Route == ir.Logged || step.Transfer.Sinks[0].AsAccess().Dims != len(k.Index)) ||
			step.Kind == ir.Threads && slices.ContainsFunc(step.Loop.Writes, func(w ir.Write) bool { return w.Region != nil })
	})
	unlike := firstUnlike(p.oracle, k)
	k.Chaining.AnyRank = unlike == nil
	switch {
	case !stray && !slices.ContainsFunc(b.Arcs, func(a *plan.Arc) bool { return a.Strategy == plan.Push }):
		return nil
	case unlike != nil:
		if note.Text = "takes a halo in each step, since it uses a value that may differ between ranks"; unlike.Pos.IsValid() {
			note.Pos = ir.AsWritten(unlike.Pos)
		}
		note.Advice = "compute that from constants and flags, or pass it through par.Broadcast"
	case stray:
		var whyNot string
		if k.Chaining.Edge, whyNot = chain.Edge(k); whyNot == "" {
			note.Text = "over a slow link, may set the boundary in a deep halo too"
			break
		}
		note.Text = "ends a deep halo, since its threads are not laid out as the elements that they use, and " + whyNot
		note.Advice = "run it over a slice of the array's domain, and let each thread update its own element"
	}
	return note
}

// markChains adds the statements that begin and pause chains to the code of the files.
func (p *planner) markChains(chains *chain.Program, codeOf func(*view.File) *loop.Edits) {
	for _, function := range chains.Marks() {
		first := function.Body.List[0]
		there := scope.At(p.view, p.edits, function.Body.Lbrace+1)
		f, name := there.File, unusedName(function.Body, "chain", there)
		code := codeOf(f)
		top := f.Offset(first.Pos())
		code.Before[top] = slices.Insert(code.Before[top], 0, statement("var "+name+" "+there.Import(knowledge.RT, "rt")+".Chain"), statement("defer "+name+".End()"))
		for _, m := range function.Marks {
			if at, call := f.Offset(m.Stmt.Pos()), name+"."+m.Method+"()"; m.Deferred {
				code.After[at] = append(code.After[at], statement("defer "+call))
			} else {
				code.Before[at] = append(code.Before[at], statement(call))
			}
		}
	}
}

// statement returns one that is printed as some text.
func statement(text string) *loop.Stmt {
	return &loop.Stmt{Kind: loop.DeclareType, Rhs: []*loop.Expr{loop.New(&loop.Opaque{Text: []string{text}}, nil)}}
}

// unusedName returns one that hides nothing in a function's body, and that nothing there hides.
func unusedName(body *ast.BlockStmt, stem string, there *scope.Scope) string {
	used := make(map[string]bool)
	ast.Inspect(body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			used[id.Name] = true
		}
		return true
	})
	name := there.Local(stem)
	for n := 2; used[name]; n++ {
		name = there.Local(stem + strconv.Itoa(n))
	}
	return name
}
