package backend

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
	"github.com/commopt/commopt/internal/compiler/trips"
)

// widenTrips gives vectors to a thread's own loop, if its trips are independent:
//
//	for j := range n { mItems[at+j] *= f }
//
//	j := 0
//	if rt.Vectors(128) && n >= rt.Lanes64 { ... }
//	for ; j < n; j++ { mItems[at+j] *= f }
func widenTrips(k *kernel) {
	if slices.Contains(k.file.Disabled, "simd") {
		return
	}
	for _, n := range k.nests() {
		aliased := false // a thread may read its own update under another name
		ir.EachExpr(n.loop.Plan.Body, func(e *ir.Expr) { aliased = aliased || e.Kind == ir.Touch && e.AsAccess().Aliases != nil })
		if !aliased && !n.threads.Checked && n.loop.Plan.States == nil && k.plan.Element == nil && !ir.Any(n.loop.Plan.Body, ir.Is(ir.Want)) {
			n.threads.Body = k.withTrips(n, n.threads.Body)
		}
	}
}

// withTrips tries the outer loops first, whose vectors do more between their set-ups.
func (k *kernel) withTrips(n nest, list []*loop.Stmt) (result []*loop.Stmt) {
	for _, s := range list {
		var init *loop.Stmt
		last := len(result) - 1
		if last >= 0 && result[last].Init && s.Kind == loop.For {
			init = result[last]
		}
		if code := k.inVectors(n, init, s); code == nil {
			s.Body, s.Else = k.withTrips(n, s.Body), k.withTrips(n, s.Else)
			result = append(result, s)
		} else if init != nil {
			result = append(result[:last], code...)
		} else {
			result = append(result, code...)
		}
	}
	return result
}

// fewestTrips is the least constant count that makes up for starting vectors.
const fewestTrips = 8

func (k *kernel) inVectors(n nest, init, s *loop.Stmt) []*loop.Stmt {
	l := trips.Independent(init, s, k.vectorizer().Length)
	if l == nil {
		return nil
	} else if count, known := l.End.Op.(loop.Const); known && count.Int < fewestTrips {
		return nil
	} else if known {
		l.End = loop.Number(count.Int) // it may be written as a float
	}
	end := loop.Define(loop.NewVar(loop.Int, "end"), l.End).At(s.Pos)
	all := &loop.Stmt{Kind: loop.Threads, Label: s.Label, Lhs: []*loop.Expr{nil, end.Lhs[0], l.Counter.Ref()}, Body: l.Body}
	wide := *all
	// For the trips, a thread's own element is one like any other.
	whole := loop.Clone(&loop.Stmt{Kind: loop.Scope, Label: s.Label, Body: l.Body})[0]
	loop.Each(whole.Body, func(inner *loop.Stmt) {
		inner.Rewrite(func(e *loop.Expr) *loop.Expr {
			if loop.Is[loop.Load](e) {
				return loop.New(loop.Index{}, e.Type, e.Args...).Doing(ir.Gets)
			}
			return e
		})
	})
	wide.Label, wide.Body = whole.Label, whole.Body
	description, refusal := k.vectorizer().WidenTrips(&wide)
	if refusal != nil {
		return nil
	}
	k.note(s.Pos, description)
	all.Else, l.Counter.Mutated = wide.Else, true
	vectors := all.Else[0]
	for _, pair := range l.Apart {
		vectors.Rhs[0] = loop.Operation(vectors.Rhs[0], token.LAND, k.call("Apart", loop.Bool, pair[:]...))
	}
	code := withVectorsFrom(l.Start, all)
	loop.Each(code, func(inner *loop.Stmt) {
		if inner.Kind == loop.If && inner.Rhs[0] == vectors.Rhs[0] {
			k.wideTrips[n.threads] = append(k.wideTrips[n.threads], inner)
		}
	})
	for _, inner := range code {
		inner.Pos = s.Pos
	}
	code[0].Comments = s.Comments
	if init != nil {
		code[0].Comments = slices.Concat(init.Comments, s.Comments)
	}
	return append([]*loop.Stmt{end}, code...)
}
