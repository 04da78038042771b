package compile

import (
	"github.com/commopt/commopt/analyzer/internal/region"
	"github.com/commopt/commopt/analyzer/internal/slicing"
	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// planWavefront gives each array an arc. That of an updated one carries the dependences between the
// threads, as the ranks finish their strips. What is only read travels before the first thread runs.
func (c *compiler) planWavefront() {
	k := c.kernel
	ir.Each(k.Body, func(s *ir.Stmt) {
		if s.Kind == ir.Sync {
			panic(&ir.Refusal{Pos: s.Pos, Reason: "a wavefront has no phases", Advice: "remove the Sync", Fatal: true})
		}
	})
	var g grouper
	eachAccess(k.Body, func(_ *ir.Stmt, e *ir.Expr) {
		a := e.AsAccess()
		if a.Array == nil || a.OfMember() || a.IsLists() {
			panic(&ir.Refusal{Pos: a.Pos, Reason: "a wavefront is pipelined only over arrays that it names", Advice: "name each array, and use no Lists", Unroll: c.result.Unroll})
		}
		strategy, updates := plan.Push, c.result.Updates[a.Array]
		if updates != nil {
			this := "this " + string(a.Op) + " of " + a.Array.Name + ": "
			if h := region.HindranceOf(a, updates[0]); h != nil && h.Unordered {
				panic(&ir.Refusal{Pos: a.Pos, Reason: "the wavefront cannot order " + this + h.Why, Advice: h.Advice, Unroll: c.result.Unroll, Fatal: true})
			} else if h != nil && k.InTurns == nil {
				k.InTurns = &ir.Refusal{Pos: a.Pos, Reason: "the ranks take turns, because of " + this + h.Why, Advice: h.Advice}
			}
			strategy = plan.Wavefront
		}
		a.Route = ir.InRows
		c.hoistForms(a.Forms)
		r := g.add(e, strategy, 0)
		if r.Stop = "the start of the wavefront"; !a.Op.IsRead() {
			r.Sources, r.Stop = append(r.Sources, ir.AsWritten(a.Pos)), "the threads before it, whose rows are sent a strip at a time"
		}
	})
	for _, r := range g.requests {
		k.Steps, c.result.Dependences = append(k.Steps, &ir.Step{Kind: ir.Request, Transfer: r.Transfer}), append(c.result.Dependences, r.Dependence)
	}
	k.Steps, k.Stage = append(k.Steps, &ir.Step{Kind: ir.Threads, Loop: &ir.Loop{Body: k.Body, InOrder: true}}), ir.Cut
	c.segments, c.tree = []*segment{{requests: g.requests}}, slicing.NewTree(k.Body)
}
