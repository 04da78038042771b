package effects

import (
	"go/types"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
	"github.com/commopt/commopt/analyzer/internal/view"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// anything is the effects of code that has nothing to do with par.
const anything = ir.Reads | ir.Varies | ir.Writes | ir.Panics | ir.Loops

// Outside returns the effects of a function that is not in view, without those of its callbacks.
func (o *Oracle) Outside(fn *types.Func) ir.Effects {
	if fn == nil || fn.Pkg() == nil || o.view.File(fn.Pos()) != nil {
		return anything // one in view without a body is C or assembly
	}
	switch path, known := fn.Pkg().Path(), knowledge.Of(fn); {
	case path == knowledge.Par:
		return parEffects(known)
	case path == knowledge.Comm && known.Is(knowledge.Local):
		return ir.Varies
	case path == knowledge.Comm:
		return anything | ir.Messages
	case known.Is(knowledge.NoEffects):
		return plainEffects(known)
	}
	uses, ok := o.usesPar[fn.Pkg()]
	if !ok {
		uses = view.Imports(fn.Pkg(), knowledge.Par)
		o.usesPar[fn.Pkg()] = uses
	}
	if uses {
		return anything | ir.Unknown
	}
	return anything
}

// plainEffects returns those that have nothing to do with a function's role.
func plainEffects(known knowledge.Func) (all ir.Effects) {
	if !known.Is(knowledge.NoPanic) {
		all |= ir.Panics
	}
	if known.IsAny(knowledge.Reads | knowledge.Local) {
		all |= ir.Varies
	}
	if known.Is(knowledge.Prints) {
		all |= ir.Writes
	}
	return all
}

var roleEffects = map[knowledge.Role]ir.Effects{
	knowledge.Launch:     ir.Collective,
	knowledge.Collective: ir.Collective,
	knowledge.Create:     ir.Collective,
	knowledge.Block:      ir.Collective,
	knowledge.Read:       ir.Gets,
	knowledge.Element:    ir.Gets, // so that a helper that names an element is inlined
	knowledge.Update:     ir.Updates,
	knowledge.Sync:       ir.Syncs,
	knowledge.Put:        ir.Puts,
	knowledge.Borrow:     ir.Borrows | ir.Writes | ir.Varies,
	knowledge.Fail:       ir.Raises,
}

func parEffects(known knowledge.Func) ir.Effects {
	all := roleEffects[known.Role] | plainEffects(known)
	if known.Is(knowledge.Barrier) {
		all |= ir.Messages // so that no request rises out of what is timed
	}
	if known.Role == knowledge.Put && known.Is(knowledge.Keyed) {
		all |= ir.Writes | ir.Varies // unlike a reducer, a table cannot drop what another rank's thread has put
	}
	if known.Is(knowledge.Overwrites) {
		all |= ir.Updates
	}
	return all
}

// isUniform reports whether a function's results are the same on all ranks, or else its arguments have to be.
func isUniform(known knowledge.Func) bool {
	return known.Is(knowledge.Runtime) && known.Differs == "" && !known.IsAny(knowledge.PerIndex|knowledge.Pure)
}

// isDeterministic reports whether all that a function returns and writes follows from its arguments and the command line.
func isDeterministic(known knowledge.Func) bool {
	return known.Is(knowledge.Deterministic) && known.Differs == ""
}
