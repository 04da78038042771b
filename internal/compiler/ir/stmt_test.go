package ir_test

import (
	"go/types"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/compiler/ir"
)

func variable(name string) *ir.Var { return &ir.Var{Name: name, Type: types.Typ[types.Int]} }

func list(stmts ...*ir.Stmt) []*ir.Stmt { return stmts }

func define(name string) *ir.Stmt { return ir.Define(variable(name), ir.Int(0)) }

func when(name string, body ...*ir.Stmt) *ir.Stmt {
	return &ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{ir.Ref(variable(name))}, Body: body}
}

func forever(body ...*ir.Stmt) *ir.Stmt {
	return &ir.Stmt{Kind: ir.For, Target: &ir.Label{Name: "loop"}, Body: body}
}

func TestScoped(t *testing.T) {
	exit := &ir.Label{Name: "exit"}
	leave := func() *ir.Stmt { return &ir.Stmt{Kind: ir.Break, Target: exit} }
	for _, test := range []struct {
		name string
		body []*ir.Stmt
		want string
	}{
		{"what follows a break is dropped", list(define("a"), leave(), define("b")), `
a := 0`},
		{"what follows an early exit becomes its else", list(when("p", define("a"), leave()), define("b")), `
if p
    a := 0
else
    b := 0`},
		{"leaving the last loop leaves the list", list(forever(when("p", leave()))), `
for @loop
    if p
        break @loop`},
		{"a loop with code after it needs the scope", list(forever(when("p", leave())), define("a")), `
scope @exit
    for @loop
        if p
            break @exit
    a := 0`},
		{"so does an exit that two paths go round", list(when("p", when("q", leave())), define("a")), `
scope @exit
    if p
        if q
            break @exit
    a := 0`},
	} {
		if got := ir.Dump(ir.Scoped(exit, test.body, new(ir.Stmt))); strings.TrimSpace(got) != strings.TrimSpace(test.want) {
			t.Errorf("%s: got\n%s\nwant%s", test.name, got, test.want)
		}
	}
}
