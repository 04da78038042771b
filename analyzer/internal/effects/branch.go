package effects

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A flowGraph says which blocks of a function a branch decides over.
type flowGraph struct {
	collective map[*ssa.BasicBlock]bool
	// after holds, for each block, those that every path from it goes through, unless it fails.
	after [][]bool
}

func newFlowGraph(f *function) *flowGraph {
	g := &flowGraph{collective: make(map[*ssa.BasicBlock]bool)}
	for _, c := range f.calls {
		g.collective[c.Block()] = g.collective[c.Block()] || c.effects()&ir.Collective != 0
	}
	// A rank that fails in a function with collective calls takes the job with it.
	fails := func(b *ssa.BasicBlock) bool {
		_, panics := last(b).(*ssa.Panic)
		return panics || f.effects&ir.Collective != 0 && returnsFailure(b)
	}
	for range f.Blocks {
		g.after = append(g.after, slices.Repeat([]bool{true}, len(f.Blocks)))
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			if fails(b) {
				continue
			}
			for k, was := range g.after[b.Index] {
				if was && k != b.Index && (len(b.Succs) == 0 || !g.after[b.Succs[0].Index][k] || !g.after[b.Succs[len(b.Succs)-1].Index][k]) {
					g.after[b.Index][k], changed = false, true
				}
			}
		}
	}
	return g
}

func last(b *ssa.BasicBlock) ssa.Instruction { return b.Instrs[len(b.Instrs)-1] }

// returnsFailure reports whether a block returns an error that is evidently not nil.
func returnsFailure(b *ssa.BasicBlock) bool {
	ret, ok := last(b).(*ssa.Return)
	if !ok || len(ret.Results) == 0 {
		return false
	}
	err := ret.Results[len(ret.Results)-1]
	if err.Type() != types.Universe.Lookup("error").Type() {
		return false
	}
	switch err := err.(type) {
	case *ssa.Const:
		return false
	case *ssa.MakeInterface:
		return true
	case *ssa.Call:
		if callee := err.Call.StaticCallee(); callee != nil && knowledge.Of(callee.Object()).Is(knowledge.MakesError) {
			return true
		}
	case *ssa.UnOp:
		if _, sentinel := err.X.(*ssa.Global); sentinel {
			return true
		}
	}
	if len(b.Preds) != 1 || b.Preds[0].Succs[0] != b {
		return false
	}
	branch, _ := last(b.Preds[0]).(*ssa.If)
	if branch == nil {
		return false
	}
	test, _ := branch.Cond.(*ssa.BinOp)
	return test != nil && test.Op == token.NEQ && test.X.Type() == err.Type()
}

// decided returns the blocks that only some ranks run if they part at the end of
// from, and those where they meet again. It returns none if one way alone leads to
// a collective call, since the rules then have all ranks go the same way.
func (g *flowGraph) decided(from *ssa.BasicBlock) (apart, meetings []*ssa.BasicBlock) {
	var collective [2]bool
	for way, first := range from.Succs {
		seen := make(map[*ssa.BasicBlock]bool)
		for work := []*ssa.BasicBlock{first}; len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; seen[b] {
				continue
			}
			if seen[b] = true; b != from && g.after[from.Index][b.Index] {
				meetings = append(meetings, b)
			} else {
				apart, work, collective[way] = append(apart, b), append(work, b.Succs...), collective[way] || g.collective[b]
			}
		}
	}
	if collective[0] != collective[1] {
		return nil, nil
	}
	return apart, meetings
}
