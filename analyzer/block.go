package analyzer

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/compile"
	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/backend"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A block is a call of par.For or the like, and what is planned for it.
type block struct {
	plan.Block
	file   *view.File
	call   *ast.CallExpr
	callee *types.Func
	stack  []ast.Node // from the file inwards

	home   *view.File // where its code goes
	copied bool

	versions []*version // none if it stays batched
}

// A version is a block compiled for one possibility of each function value and interface that it calls.
type version struct {
	*compile.Result
	context lower.Context
	lowered *lower.Block
	layouts compile.Layouts
	depth   *plan.Note // on deep halos
}

func (b *block) kind() knowledge.Func { return knowledge.Of(b.callee) }

func (b *block) kernels() (kernels []*ir.Kernel) {
	for _, v := range b.versions {
		kernels = append(kernels, v.Kernel)
	}
	return kernels
}

// describeLoops takes the back end's notes on b's kernels.
func (b *block) describeLoops(notes map[*ir.Kernel][]backend.Note) {
	for _, k := range b.kernels()[:b.usual()] {
		for _, n := range notes[k] {
			b.note(plan.Note{Optimization: n.Optimization, Pos: n.Pos, Text: n.Text, Advice: n.Advice})
		}
		if k.PutsNothing {
			b.note(plan.Note{Optimization: plan.Overlap.String(), Pos: b.Pos, Text: "puts nothing, so the messages of a later Take may travel while it runs"})
		}
	}
}

func (b *block) note(n plan.Note) {
	if !slices.Contains(b.Loops, n) {
		b.Loops = append(b.Loops, n)
	}
}

const (
	maxVersions = 8
	// expansions is how many nested loops may be written out to find a block's arrays,
	// and how many nested calls inlined to count their trips.
	expansions = 3
)

// compile plans a block. The context has a scope only for a copy.
func (p *planner) compile(b *block, context lower.Context) {
	b.Pos, b.Call, b.Mode = p.view.Fset.Position(b.call.Pos()), b.callee.Name(), plan.Compiled
	for _, n := range b.stack {
		if d, ok := n.(*ast.FuncDecl); ok {
			b.Func = d.Name.Name
		}
	}
	refusal := guarded(func() { b.versions = p.versions(b, context) })
	// A table may have gaps, or be shorter than a loop that was written out: then no version starts.
	if context.PerThread = true; refusal != nil || slices.ContainsFunc(b.kernels(), assumesAnEntry) {
		guarded(func() { b.versions = append(b.versions, p.versions(b, context)...) })
	}
	if b.versions != nil {
		p.widen(b)
		return
	}
	b.Mode, b.Reason, b.ReasonPos, b.Advice, b.Refused = plan.Batched, refusal.Reason, ir.AsWritten(refusal.Pos), refusal.Advice, refusal.Fatal
	if !b.ReasonPos.IsValid() {
		b.ReasonPos = b.Pos
	}
}

func assumesAnEntry(k *ir.Kernel) bool {
	return slices.ContainsFunc(k.Assumed, func(test *ir.Expr) bool {
		return test.Any(func(e *ir.Expr) bool { return e.Kind == ir.Index || e.Kind == ir.Field })
	})
}

// versions tries every combination of the choices that lowering comes upon.
func (p *planner) versions(b *block, context lower.Context) (versions []*version) {
	if b.kind().Over == knowledge.Wavefront && p.Disable.Has(plan.Pipelines) {
		ir.Refuse(b.Pos, "", "pipelines are turned off")
	} else if b.file.Source == nil {
		ir.Refuse(b.Pos, "move the block to a file that does not import C", "the file uses cgo")
	}
	if len(b.call.Args) != b.callee.Signature().Params().Len() {
		ir.Refuse(b.Pos, "pass the domain and the body separately", "the domain and the body come from one call")
	}
	for pending := []map[string]int{{}}; len(pending) > 0; pending = pending[1:] {
		context.Choices = pending[0]
		v := p.expanded(b, context, compile.Regular)
		versions = append(versions, v)
		for _, name := range slices.Sorted(maps.Keys(v.lowered.Alternatives)) {
			if _, chosen := context.Choices[name]; chosen {
				continue
			}
			for k := v.lowered.Alternatives[name] - 1; k >= 0; k-- {
				if context.Choices[name] = k; k > 0 {
					pending = append(pending, maps.Clone(context.Choices))
				}
			}
		}
		if len(versions)+len(pending) > maxVersions+1 {
			ir.Refuse(b.Pos, "call the functions by name", "its function values and interfaces have more than %d combinations", maxVersions)
		}
	}
	return versions
}

// expanded compiles a version, and then again with the loops and calls written out that the compiler asks for.
func (p *planner) expanded(b *block, context lower.Context, layouts compile.Layouts) (best *version) {
	var first *ir.Refusal
	context.Unroll, context.Inline = make(map[ast.Stmt]bool), make(map[token.Position]bool)
	for range 1 + expansions {
		v := &version{context: context, layouts: layouts}
		if context.Scope == nil {
			v.context.Scope = scope.At(p.view, p.edits, b.call.Pos())
		}
		refusal := ir.Try(func() {
			v.lowered = lower.Body(v.context, b.call, b.kind())
			v.Result = compile.Block(v.lowered, v.context.Scope, p.factsAt(b.call), p.Disable, layouts, p.afterBlockPass)
			if v.Kernel.Pos = b.Pos; v.Kernel.Given != nil || v.Kernel.Wavefront {
				v.Kernel.Callee = b.callee.Name()
			}
		})
		if first = cmp.Or(first, refusal); refusal == nil {
			best = v
		} else {
			v.Result = &compile.Result{Unroll: refusal.Unroll}
		}
		if v.Unroll == nil && v.Inline == nil {
			break
		}
		for _, counter := range v.Unroll {
			context.Unroll[v.lowered.Unrollable[counter]] = true
		}
		for _, call := range v.Inline {
			context.Inline[ir.AsWritten(call)] = true
		}
	}
	if best == nil {
		panic(first)
	}
	return best
}

func (p *planner) afterBlockPass(pass string, k *ir.Kernel) {
	if p.AfterBlockPass != nil {
		p.AfterBlockPass(pass, k)
	}
}

// guarded returns why a step of planning gave up, if it did.
func guarded(step func()) (refusal *ir.Refusal) {
	defer func() {
		// Batched mode is right for every block, so a fault here need not stop the build.
		if value := recover(); value != nil {
			refusal = &ir.Refusal{Reason: fmt.Sprint(plan.InternalError, value), Advice: "report this as a bug in commopt"}
		}
	}()
	return ir.Try(step)
}
