package ir_test

import (
	"go/token"
	"go/types"
	"testing"

	"github.com/commopt/commopt/internal/compiler/ir"
)

func TestEqual(t *testing.T) {
	x := ir.Ref(variable("x"))
	minus := func(a *ir.Expr, n int64) *ir.Expr { return ir.Operation(a, token.SUB, ir.Int(n)) }
	spelled := func(e *ir.Expr, text ...string) *ir.Expr {
		e.Source = ir.Written(text...)
		return e
	}
	call := func(function string) *ir.Expr {
		return spelled(&ir.Expr{Kind: ir.Call, Payload: new(ir.Callee), Args: []*ir.Expr{x}}, function+"(", ")")
	}
	signed, unsigned := types.Typ[types.Int8], types.Typ[types.Uint8]
	for _, test := range []struct {
		a, b *ir.Expr
		want bool
	}{
		{minus(x, 1), spelled(minus(x, 1), "", "-", ""), true},
		{ir.Int(16), spelled(ir.Int(16), "0x10"), true},
		{call("f"), call("f"), true},
		{call("f"), call("g"), false},
		{x, ir.Ref(variable("x")), false},
		{minus(x, 1), minus(x, 2), false},
		{minus(x, 1), ir.Operation(x, token.ADD, ir.Int(1)), false},
		{ir.Int(1), ir.Integer(1, signed, "int8"), false},
		{ir.Conversion(x, signed, "int8"), ir.Conversion(x, unsigned, "uint8"), false},
	} {
		if got := ir.Equal(test.a, test.b); got != test.want {
			t.Errorf("Equal(%s, %s) = %v", test.a, test.b, got)
		}
	}
}
