package closed

import (
	"go/token"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// colour returns the one that the threads have for which a test comes out so, or nil:
//
//	(i+j)%2 == c    i&1 != 0
func (f *finder) colour(test *ir.Expr, holds bool) *ir.Colour {
	switch op := test.Operator(); {
	case test.Kind == ir.Unary && op == token.NOT:
		return f.colour(test.Args[0], !holds)
	case test.ShortCircuits() && holds == (op == token.LAND):
		if first := f.colour(test.Args[0], holds); first != nil {
			return first
		}
		return f.fork().colour(test.Args[1], holds)
	case test.Kind != ir.Binary || op != token.EQL && op != token.NEQ || !ir.IsInt(test.Args[0].Type):
		return nil
	}
	rest, value := f.form(test.Args[0]), f.form(test.Args[1])
	if rest != nil && rest.Op == ir.Uniform {
		rest, value = value, rest
	}
	if rest == nil || value == nil || value.Op != ir.Uniform || rest.Op != "Mod" && rest.Op != "And" {
		return nil
	}
	colours, known := rest.K.IntValue()
	if rest.Op == "And" {
		colours, known = colours+1, known && colours&(colours+1) == 0
	}
	// What is not even is odd, whatever its sign.
	n, constant := value.K.IntValue()
	if !known || colours < 2 || holds != (test.Operator() == token.EQL) && (colours != 2 || !constant || n != 0) {
		return nil
	}
	return &ir.Colour{Of: rest.A, Colours: colours}
}
