package effects

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/commopt/commopt/analyzer/internal/knowledge"
)

// Revealed reports whether the program could tell a type from a copy of its
// declaration: by an interface that holds it, an assertion, or reflection.
func (o *Oracle) Revealed(obj *types.TypeName) bool { return o.revealed()[obj.Pos()] }

func (o *Oracle) findRevealed() map[token.Pos]bool {
	revealed, generically := make(map[token.Pos]bool), false
	reveal := func(t types.Type) {
		eachName(t, func(obj *types.TypeName) {
			_, parameter := obj.Type().(*types.TypeParam)
			revealed[obj.Pos()], generically = true, generically || parameter
		})
	}
	for _, f := range o.ordered {
		for _, b := range f.Blocks {
			for _, instruction := range b.Instrs {
				if boxed, ok := instruction.(*ssa.MakeInterface); ok && !isOnlySorted(boxed) {
					reveal(boxed.X.Type())
				} else if assertion, ok := instruction.(*ssa.TypeAssert); ok {
					reveal(assertion.AssertedType)
				}
			}
		}
	}
	var passed []types.Type // to generic code in view
	for _, p := range o.view.Packages {
		for id, instance := range p.Info.Instances {
			generic := p.Info.Uses[id]
			for t := range instance.TypeArgs.Types() {
				if o.view.File(generic.Pos()) != nil {
					passed = append(passed, t)
				} else if !knowledge.Of(generic).Is(knowledge.BlindToTypeArgs) {
					reveal(t)
				}
			}
		}
	}
	for _, t := range passed {
		if generically {
			reveal(t)
		}
	}
	return revealed
}

// isOnlySorted reports whether a slice becomes an interface just for sort.Slice or the like.
func isOnlySorted(boxed *ssa.MakeInterface) bool {
	return !slices.ContainsFunc(*boxed.Referrers(), func(user ssa.Instruction) bool {
		call, ok := user.(*ssa.Call)
		return !ok || call.Call.StaticCallee() == nil || !knowledge.Of(call.Call.StaticCallee().Object()).Is(knowledge.BlindToBoxes)
	})
}

// eachName visits the declared types and type parameters that t is written with.
func eachName(t types.Type, visit func(*types.TypeName)) {
	var parts []types.Type
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		visit(t.Obj())
	case *types.Named:
		visit(t.Obj())
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			parts = append(parts, v.Type())
		}
	}
	for _, part := range parts {
		eachName(part, visit)
	}
}
