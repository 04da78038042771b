package analyzer

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/compile"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// lookBack is how many statements before a block are searched, for a place to
// make a request and for an arc's sources. It keeps planning linear.
const lookBack = 64

// place gives a compiled block's arcs their tags and raises their requests. It
// returns the last tag.
func (p *planner) place(b *block, tag int) int {
	edits := p.edits.Of(b.file)
	if !b.copied {
		_, literal := b.call.Args[1].(*ast.FuncLit)
		edits.Blocks = append(edits.Blocks, ir.Replacement{Offset: b.file.Offset(b.call.Lparen), Literal: literal, Kernels: b.kernels()})
	}
	for _, v := range b.versions {
		for literal, label := range v.lowered.Labels {
			there := scope.At(p.view, p.edits, literal.Pos())
			labels, offset := p.edits.Of(there.File).Labels, there.File.Offset(literal.Pos())
			if label.RT = there.Import(knowledge.RT, "rt"); labels[offset].Captured == nil {
				labels[offset] = label
			}
		}
		tag = p.placeArcs(b, v, tag)
		v.Kernel.Thin = b.kind().Axes > 1 && v.Kernel.Callee == "" && p.isThin(b.call.Args[0])
		p.afterBlockPass("place", v.Kernel)
		b.Compared = append(b.Compared, v.Compared...)
	}
	slices.Sort(b.Compared)
	b.Compared = slices.Compact(b.Compared)
	return tag
}

func (p *planner) placeArcs(b *block, v *version, tag int) int {
	edits := p.edits.Of(b.file)
	repeats, prefetches := p.oracle.Repeats(b.call.Lparen), make(map[ast.Stmt]*ir.Prefetch)
	for _, arc := range v.Dependences {
		tag++
		if !arc.Request.IsValid() {
			arc.Request = b.Pos
		}
		raised := arc.CanRaise && v.layouts == compile.Regular && !b.copied && len(v.Kernel.Assumed) == 0 && p.raise(b, v, arc, prefetches)
		if again := repeats || arc.Repeats; arc.Key != nil && again {
			arc.Strategy = plan.Schedule
		} else if !raised {
			arc.Key = nil // nothing would use the schedule
		}
		arc.Tag, arc.Transfer.Strategy = tag, string(arc.Strategy)
		if v.layouts != compile.Regular {
			continue
		}
		described := &plan.Arc{Tag: tag, Array: arc.Name, Strategy: arc.Strategy, Sources: p.sources(b, arc), Request: arc.Request, Stop: arc.Stop}
		for _, sink := range arc.Sinks {
			if pos := ir.AsWritten(sink.Pos); !slices.Contains(described.Sinks, pos) {
				described.Sinks = append(described.Sinks, pos)
			}
		}
		b.Arcs = append(b.Arcs, described)
	}
	for _, s := range slices.SortedFunc(maps.Keys(prefetches), func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) }) {
		edits.Prefetches = append(edits.Prefetches, *prefetches[s])
	}
	return tag
}

// statementsOf returns the list of statements that a node has, if any.
func statementsOf(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// before returns the statements of a list that come before one of them.
func before(list []ast.Stmt, s ast.Node) []ast.Stmt {
	n, _ := slices.BinarySearchFunc(list, s.Pos(), func(s ast.Stmt, pos token.Pos) int { return int(s.Pos() - pos) })
	return list[max(n-lookBack, 0):n]
}

// raise moves a request above the statements before its block, as far as they
// leave its array and its indices alone.
func (p *planner) raise(b *block, v *version, arc *compile.Dependence, prefetches map[ast.Stmt]*ir.Prefetch) bool {
	depth := len(b.stack) - 1
	own, isStatement := b.stack[depth].(*ast.ExprStmt)
	if !isStatement {
		return false
	}
	if b.kind().Over != knowledge.Indices {
		arc.Stop = "the block's start, which decides its threads"
		return false
	}
	var domain *ir.Expr
	if ir.Try(func() { domain = lower.Expr(v.context, b.call.Args[0]) }) != nil || domain.AllEffects()&(ir.Impure|ir.Gets|ir.Loops) != 0 {
		arc.Stop = "the block's domain, which cannot be computed twice"
		return false
	}
	needs := needsOf(v.Kernel, arc.Transfer, domain)
	if slices.ContainsFunc(needs.arrays, func(a *ir.Array) bool { return a.Members }) {
		arc.Stop = "the block's start, where a slice of arrays is listed"
		return false
	}
	for _, array := range needs.arrays {
		needs.aliases = append(needs.aliases, p.aliasesOf(array))
	}
	earlier := before(statementsOf(b.stack[depth-1]), own)
	var top ast.Stmt
	request, work := p.view.Fset.Position(b.stack[depth-2].Pos()), false
	arc.Stop = "the start of " + describe(b.stack[depth-2])
	if len(earlier) == lookBack {
		arc.Stop = fmt.Sprintf("the limit of %d statements", lookBack)
	}
	for _, s := range slices.Backward(earlier) {
		effects, at := p.effectsOf(b.file, s), p.view.Fset.Position(s.Pos())
		if why := needs.conflict(effects); why != "" {
			request, arc.Stop = at, fmt.Sprintf("line %d %s", at.Line, why)
			break
		}
		top, work = s, work || effects.work
	}
	if !work {
		return false
	}
	arc.Request = request
	if prefetches[top] == nil {
		k := v.Kernel
		domainType, _ := v.context.Scope.Type(domain.Type)
		prefetches[top] = &ir.Prefetch{
			Offset: b.file.Offset(top.Pos()), Block: b.Pos, Domain: domain, DomainType: domainType, For: k,
			Kernel: &ir.Kernel{Pos: k.Pos, Index: k.Index, True: k.True, Len: k.Len, Types: k.Types, Prologue: k.Prologue, Outside: k.Outside, RT: k.RT},
		}
	}
	k := prefetches[top].Kernel
	k.Steps = append(k.Steps, &ir.Step{Kind: ir.Request, Transfer: arc.Transfer})
	for _, g := range v.Kernel.Guards {
		known := slices.ContainsFunc(k.Guards, func(other ir.Guard) bool { return other.Arrays[0] == g.Arrays[0] && other.Test == g.Test })
		if len(g.Arrays) == 1 && slices.Contains(needs.arrays, g.Arrays[0]) && !known {
			k.Guards = append(k.Guards, g)
		}
	}
	return true
}

const (
	loopBody = "the loop's body"
	function = "the function"
)

// describe names the construct that a list of statements belongs to.
func describe(n ast.Node) string {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return loopBody
	case *ast.FuncDecl, *ast.FuncLit:
		return function
	}
	return "the branch"
}

// needs is what a request depends on.
type needs struct {
	arrays  []*ir.Array
	aliases []aliases  // of each of them
	objects []*ir.Expr // variables and fields outside the block
}

func needsOf(k *ir.Kernel, t *ir.Transfer, domain *ir.Expr) (n needs) {
	var note func(e *ir.Expr)
	note = func(e *ir.Expr) {
		if e.Declared() != nil {
			n.objects = append(n.objects, e)
		} else if e.Kind == ir.Touch && !slices.Contains(n.arrays, e.AsAccess().Array) {
			n.arrays = append(n.arrays, e.AsAccess().Array)
		}
		for _, s := range k.Prologue {
			if v := e.AsVar(); v != nil && v.Shared && slices.ContainsFunc(s.Lhs, func(target *ir.Expr) bool { return target.AsVar() == v }) {
				s.Rhs[0].Each(note)
			}
		}
	}
	domain.Each(note)
	n.arrays = []*ir.Array{t.Array}
	t.Array.Expr.Each(note)
	if t.Inspector != nil {
		ir.EachExpr(t.Inspector.Body, note)
		for _, value := range t.Key.Values {
			value.Each(note)
		}
		return n
	}
	for _, sink := range t.Sinks {
		for _, form := range sink.AsAccess().Forms {
			form.Any(func(part *ir.Form) bool {
				if part.K != nil {
					part.K.Each(note)
				}
				return false
			})
		}
	}
	return n
}

// conflict says why a request cannot rise above a statement.
func (n needs) conflict(effects *stmtEffects) string {
	for _, u := range effects.updates {
		for _, array := range n.aliases {
			if u.changes(array) && u.name == array.name {
				return "updates " + array.name
			} else if u.changes(array) {
				return "may update " + array.name
			}
		}
	}
	for _, e := range n.objects {
		if effects.assigned[e.Declared().Pos()] {
			return "sets " + e.Declared().Name()
		}
	}
	return effects.barrier
}
