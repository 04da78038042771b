package ir_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/analyzer"
	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/testtools/irtest"
)

const twoPhases = `-- p.go --
package p

import "github.com/commopt/commopt/runtime/par"

func f(w *par.World, u *par.Array[int]) {
	par.For(u.Domain(), func(i int) {
		x := u.Get(i - 1)
		w.Sync()
		u.Set(i, x)
	})
}
`

// Each case damages the finished kernel of twoPhases, whose steps are a request, a loop, the end of a phase and a loop.
func TestVerifyFindsFaults(t *testing.T) {
	first := func(k *ir.Kernel) *ir.Loop { return k.Steps[1].Loop }
	read := func(k *ir.Kernel) *ir.Expr { return first(k).Body[0].Rhs[0] }
	add := func(k *ir.Kernel, stmts ...*ir.Stmt) { first(k).Body = append(first(k).Body, stmts...) }
	for want, damage := range map[string]func(*ir.Kernel){
		"x is used outside its scope":         func(k *ir.Kernel) { k.Spilled = nil },
		"x is defined twice":                  func(k *ir.Kernel) { add(k, ir.Define(k.Spilled[0], ir.Int(0))) },
		"x is assigned, and not marked":       func(k *ir.Kernel) { add(k, ir.Store(ir.Ref(k.Spilled[0]), ir.Int(0))) },
		"one assignment is in two places":     func(k *ir.Kernel) { add(k, first(k).Body[0]) },
		"malformed expression":                func(k *ir.Kernel) { read(k).Payload = ir.Token(0) },
		"malformed if":                        func(k *ir.Kernel) { add(k, &ir.Stmt{Kind: ir.If}) },
		"break is not inside elsewhere":       func(k *ir.Kernel) { add(k, &ir.Stmt{Kind: ir.Break, Target: &ir.Label{Name: "elsewhere"}}) },
		"sync does not belong here":           func(k *ir.Kernel) { add(k, &ir.Stmt{Kind: ir.Sync}) },
		"control runs off the end of state 0": func(k *ir.Kernel) { first(k).States = [][]*ir.Stmt{list(define("a"))} },
		"there is no state 1":                 func(k *ir.Kernel) { first(k).States = [][]*ir.Stmt{{{Kind: ir.Goto, State: 1}}} },
		"is read before the wait for it":      func(k *ir.Kernel) { first(k).Late = nil },
		"does not follow its request":         func(k *ir.Kernel) { k.Steps = k.Steps[1:] },
		"is requested twice":                  func(k *ir.Kernel) { k.Steps = slices.Insert(k.Steps, 0, k.Steps[0]) },
		"is closed, and lacks a form":         func(k *ir.Kernel) { read(k).AsAccess().Forms = nil },
		"has a number that is not shared":     func(k *ir.Kernel) { read(k).AsAccess().Forms[0].K = ir.Ref(k.Index[0]) },
		"is no sink of its transfer":          func(k *ir.Kernel) { read(k).AsAccess().Ordinal++ },
		"is streamed, and has no inspector":   func(k *ir.Kernel) { read(k).AsAccess().Route = ir.Streamed },
		"is awaited outside a worklist":       func(k *ir.Kernel) { read(k).AsAccess().Route = ir.Awaited },
	} {
		var k *ir.Kernel
		irtest.Load(t, txtar.Parse([]byte(twoPhases))).Plan(t, analyzer.Options{AfterBlockPass: func(_ string, last *ir.Kernel) { k = last }})
		if err := k.Verify(); err != nil {
			t.Fatalf("before any damage: %v", err)
		}
		damage(k)
		if err := k.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault with %q", err, want)
		}
	}
}
