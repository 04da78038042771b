package loop

import (
	"go/token"
	"go/types"
	"strings"
	"testing"
)

func TestVerifyNamesTheRuleThatIsBroken(t *testing.T) {
	x, f := NewVar(Int, "x"), NewVar(types.Typ[types.Float64], "f")
	define := func(v *Var) *Stmt { return Define(v, New(Const{Text: "0"}, v.Type)) }
	use := Discard(x.Ref())
	for want, body := range map[string][]*Stmt{
		"":                                   {define(x), use},
		"x is defined twice":                 {define(x), define(x)},
		"x is used outside its scope":        {{Kind: Scope, Body: []*Stmt{define(x)}}, use},
		"occurs twice":                       {define(x), use, use},
		"a jump lies outside its target":     {{Kind: Scope, Label: &Label{"a"}}, {Kind: Break, Label: &Label{"a"}}},
		"threads lie outside a Loop":         {{Kind: Threads}},
		"vectors lie outside threads":        {{Kind: Loop, Body: []*Stmt{{Kind: Vectors}}}},
		"Halo() lies outside threads":        {Discard(New(Halo{}, Int))},
		"x is int, and f is float64":         {define(x), define(f), Discard(Operation(x.Ref(), token.ADD, f.Ref()))},
		"f is float64, and x is int":         {define(x), define(f), Assignment(f.Ref(), token.ASSIGN, x.Ref())},
		"x[x] is no element of its slice":    {define(x), Discard(New(Load{}, Int, x.Ref(), x.Ref()))},
		"2 values are assigned to 1 targets": {define(x), Assignment(x.Ref(), token.ASSIGN, x.Ref(), x.Ref())},
	} {
		err := Verify(&Func{Body: body})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACloneHasItsOwnVariablesAndLabels(t *testing.T) {
	outer, inner, label := NewVar(Int, "outer"), NewVar(Int, "inner"), &Label{"done"}
	scope := &Stmt{Kind: Scope, Label: label, Body: []*Stmt{
		Define(inner, outer.Ref()),
		Assignment(outer.Ref(), token.ADD_ASSIGN, inner.Ref()),
		{Kind: Break, Label: label},
	}}
	clone := Clone(scope)[0]
	f := &Func{Params: []*Var{outer}, Body: []*Stmt{scope, clone}}
	if err := Verify(f); err != nil || clone.Label == label {
		t.Errorf("%v in %s", err, f)
	}
	original, copied := scope.Body[1], clone.Body[1]
	if !Equal(original.Lhs[0], copied.Lhs[0]) || Equal(original.Rhs[0], copied.Rhs[0]) {
		t.Errorf("only inner should differ in %s", f)
	}
}
