package effects

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// A variable has one node, whenever it is read. But one that rank 0 alone has set
// is the same everywhere from its broadcast on:
//
//	if w.Rank() == 0 {
//		n = read()
//	}
//	n = par.Broadcast(w, n)
//
// So the loads and stores before such an assignment get a node of their own.

type beforeAgreement struct{ variable *ssa.Alloc }

func findAgreements(f *function, before map[ssa.Instruction]node) {
	for _, c := range f.calls {
		// The elements of a slice are no part of its variable.
		if known := knowledge.Of(outsideCallee(c)); c.Value() == nil || !known.Is(knowledge.Broadcasts) || known.Is(knowledge.Indirect) {
			continue
		}
		for _, user := range *c.Value().Referrers() {
			if store, ok := user.(*ssa.Store); ok {
				noteAgreement(store, before)
			}
		}
	}
}

func noteAgreement(agreement *ssa.Store, before map[ssa.Instruction]node) {
	variable, ok := agreement.Addr.(*ssa.Alloc)
	if !ok {
		return
	}
	// Code after the agreement may have kept the address, so nothing early may run later.
	early, ok := accessesBefore(agreement, variable)
	later := blocksAfter(agreement.Block(), variable.Block())
	if ok && !slices.ContainsFunc(early, func(access ssa.Instruction) bool { return later[access.Block()] }) {
		for _, access := range early {
			before[access] = beforeAgreement{variable}
		}
	}
}

// accessesBefore returns the loads and stores through an address that can run
// without the agreement. It fails if the address can get away by then.
func accessesBefore(agreement *ssa.Store, address ssa.Value) (early []ssa.Instruction, ok bool) {
	for _, user := range *address.Referrers() {
		if follows(user, agreement) {
			continue
		}
		switch x := user.(type) {
		case *ssa.Store:
			ok, early = x.Val != address, append(early, x)
		case *ssa.UnOp:
			ok, early = x.Op == token.MUL, append(early, x)
		case *ssa.FieldAddr, *ssa.IndexAddr:
			var inner []ssa.Instruction
			inner, ok = accessesBefore(agreement, x.(ssa.Value))
			early = append(early, inner...)
		default:
			ok = false
		}
		if !ok {
			return nil, false
		}
	}
	return early, true
}

// follows reports whether a is b, or runs only after it.
func follows(a, b ssa.Instruction) bool {
	if block := a.Block(); block == b.Block() {
		return slices.Index(block.Instrs, a) >= slices.Index(block.Instrs, b)
	}
	return b.Block().Dominates(a.Block())
}

// blocksAfter returns the blocks that can run after start, short of reaching stop.
func blocksAfter(start, stop *ssa.BasicBlock) map[*ssa.BasicBlock]bool {
	seen := make(map[*ssa.BasicBlock]bool)
	for work := slices.Clone(start.Succs); len(work) > 0; {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; b != stop && !seen[b] {
			seen[b], work = true, append(work, b.Succs...)
		}
	}
	return seen
}
