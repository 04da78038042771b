package scope

import (
	"go/token"
	"go/types"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// Builtin returns a predeclared name, and refuses the block if that is shadowed.
func (s *Scope) Builtin(name string, at token.Position) string {
	if !s.Sees(types.Universe.Lookup(name)) {
		ir.Refuse(at, "rename what shadows it", "the built-in %s is shadowed at the block", name)
	}
	return name
}
