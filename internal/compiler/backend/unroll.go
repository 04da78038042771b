package backend

import (
	"fmt"
	"go/constant"
	"go/token"
	"maps"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// unroll writes out the trips of constant inner loops. A read whose form ranged over all
// trips gets the form of one, and so can have a lane, and the body may be fit for vectors:
//
//	for p := -1; p <= 1; p++ { if p != 0 { s += u[i+p] } }
//
//	p := -1; s += u[i+p]
//	p2 := 1; s += u[i+p2]
//
// The counter stays a variable, since Go computes with constants differently.
func unroll(k *kernel) {
	for _, n := range k.nests() {
		n.threads.Body = k.unrollList(n.threads.Body, nil)
	}
}

// mostUnrolled is how many statements a nest of loops may become.
const mostUnrolled = 128

// counters has the values of those that have been written out.
type counters map[*loop.Var]int64

func (k *kernel) unrollList(list []*loop.Stmt, known counters) (result []*loop.Stmt) {
	for at, s := range list {
		count, counted := countOf(list[:at], s)
		switch holds, decided := known.truth(s); {
		case decided && holds:
			result = append(result, k.unrollList(s.Body, known)...)
		case decided:
			result = append(result, k.unrollList(s.Else, known)...)
		case counted && unrolledSize(list[max(at-1, 0):at+1], s) <= mostUnrolled:
			if s.Kind == loop.For {
				result = result[:len(result)-1]
			}
			result = append(result, k.writeOut(s, count, known)...)
		default:
			s.Body, s.Else = k.unrollList(s.Body, known), k.unrollList(s.Else, known)
			result = append(result, s)
		}
		if loop.Ends(result) {
			break
		}
	}
	return result
}

// A count is the values first to end-1 of a loop's counter, which may be nil.
type count struct {
	counter    *loop.Var
	first, end int64
}

func constantOf(e *loop.Expr) (int64, bool) {
	c, _ := e.Op.(loop.Const)
	return c.Int, c.IsInt && ir.IsInt(e.Type) && max(c.Int, -c.Int) < 1<<30
}

// countOf recognizes "for v := range n" and "for v := first; v < end; v++", after the statements before it.
func countOf(before []*loop.Stmt, s *loop.Stmt) (c count, ok bool) {
	switch n := len(before) - 1; {
	case s.Kind == loop.Range:
		if c.end, ok = constantOf(s.Rhs[0]); len(s.Lhs) > 0 {
			c.counter = s.Lhs[0].Var()
		}
	case s.Kind == loop.For && len(s.Rhs) == 1 && len(s.Post) == 1 && n >= 0 && before[n].Init && before[n].Token == token.DEFINE && len(before[n].Lhs) == 1:
		test, _ := s.Rhs[0].Op.(loop.Binary)
		if c.counter = before[n].Lhs[0].Var(); test.Token != token.LSS && test.Token != token.LEQ || c.counter == nil ||
			s.Rhs[0].Args[0].Var() != c.counter || s.Post[0].Token != token.INC || s.Post[0].Lhs[0].Var() != c.counter {
			return c, false
		}
		first, starts := constantOf(before[n].Rhs[0])
		end, ends := constantOf(s.Rhs[0].Args[1])
		if c.first, c.end, ok = first, end, starts && ends; test.Token == token.LEQ {
			c.end++
		}
	}
	// A stream has one cursor for each place in the code, and a closure's text cannot be given variables of its own.
	return c, ok && c.first < c.end && (c.counter == nil || !c.counter.Escapes) && !loop.Any(s.Body, func(inner *loop.Stmt) bool {
		return inner.Row != nil || inner.HasExpr(func(e *loop.Expr) bool { return loop.Is[loop.Reply](e) || e.Var() != nil && e.Var().InText }) ||
			c.counter != nil && slices.ContainsFunc(inner.Lhs, func(target *loop.Expr) bool { return target.Var() == c.counter })
	})
}

// unrolledSize returns the statements that s becomes, which is the last of a list.
func unrolledSize(upTo []*loop.Stmt, s *loop.Stmt) int64 {
	size := int64(0)
	for _, list := range s.Lists() {
		for at, inner := range *list {
			if list != &s.Post && !inner.Init {
				size += unrolledSize((*list)[:at+1], inner)
			}
		}
	}
	if c, ok := countOf(upTo[:len(upTo)-1], s); ok {
		return min(max(size, 1), mostUnrolled+1) * min(c.end-c.first, mostUnrolled+1)
	}
	return 1 + size
}

func (k *kernel) writeOut(s *loop.Stmt, c count, outer counters) []*loop.Stmt {
	k.note(s.Pos, fmt.Sprintf("writes out the %d trips of a loop", c.end-c.first))
	if c.counter == nil {
		c.counter = loop.NewVar(loop.Int, "trip")
	}
	whole := &loop.Stmt{Kind: loop.Scope, Label: s.Label}
	for value := c.first; value < c.end && !loop.Ends(whole.Body); value++ {
		trip := &loop.Stmt{Kind: loop.Scope, Label: &loop.Label{Name: "trip"}}
		trip.Body = loop.Clone(append([]*loop.Stmt{loop.Define(c.counter, loop.Number(value)).At(s.Pos)}, s.Body...)...)
		counter, known := trip.Body[0].Lhs[0].Var(), counters{}
		maps.Copy(known, outer)
		counter.Mutated, known[counter] = false, value
		loop.Each(trip.Body, func(inner *loop.Stmt) {
			if inner.Kind == loop.Continue && inner.Label == s.Label {
				inner.Kind, inner.Label = loop.Break, trip.Label
			}
			if value > c.first {
				inner.Comments = nil
			}
			inner.Rewrite(func(e *loop.Expr) *loop.Expr { return readInTrip(e, c.counter.Source, value) })
		})
		trip.Body = k.unrollList(trip.Body, known)
		whole.Body = append(whole.Body, dissolve(trip)...)
	}
	list := dissolve(whole)
	list[0].Comments = slices.Concat(s.Comments, list[0].Comments)
	return list
}

// dissolve returns the statements of a Scope, unless a jump needs it.
func dissolve(scope *loop.Stmt) []*loop.Stmt {
	leaves := loop.Leaves(scope.Label)
	if at := slices.IndexFunc(scope.Body, leaves); at >= 0 {
		scope.Body = scope.Body[:at]
	}
	if loop.Any(scope.Body, leaves) {
		return []*loop.Stmt{scope}
	}
	return scope.Body
}

// truth reports whether s is an If whose test the counters decide, and how.
func (known counters) truth(s *loop.Stmt) (holds, decided bool) {
	if s.Kind != loop.If || known == nil {
		return false, false
	}
	value := known.evaluate(s.Rhs[0])
	return value.Kind() == constant.Bool && constant.BoolVal(value), value.Kind() == constant.Bool
}

// evaluate returns an unknown value for anything but a comparison, a sum or a product of small ints.
func (known counters) evaluate(e *loop.Expr) constant.Value {
	if n, ok := known[e.Var()]; ok {
		return constant.MakeInt64(n)
	} else if n, ok := constantOf(e); ok {
		return constant.MakeInt64(n)
	}
	op, _ := e.Op.(loop.Binary)
	if op.Token == token.ILLEGAL {
		return constant.MakeUnknown()
	}
	a, b := known.evaluate(e.Args[0]), known.evaluate(e.Args[1])
	switch {
	case a.Kind() == constant.Unknown || b.Kind() == constant.Unknown:
	case op.Token.Precedence() == token.EQL.Precedence():
		return constant.MakeBool(constant.Compare(a, op.Token, b))
	case slices.Contains([]token.Token{token.LAND, token.LOR, token.ADD, token.SUB, token.MUL}, op.Token):
		if value := constant.BinaryOp(a, op.Token, b); value.Kind() == constant.Bool || constant.BitLen(value) < 31 {
			return value
		}
	}
	return constant.MakeUnknown()
}

// readInTrip gives a closed read the forms that it has in one trip of a loop.
func readInTrip(e *loop.Expr, counter *ir.Var, value int64) *loop.Expr {
	read, ok := e.Op.(loop.Halo)
	if !ok || counter == nil {
		return e
	}
	a := *read.Access
	a.Forms, a.Offsets = nil, nil
	for dim, f := range read.Forms {
		switch f = formInTrip(f, counter, value); {
		case f.Op == ir.Axis && f.N == dim:
			a.Offsets = append(a.Offsets, ir.Int(0))
		case f.Op == ir.Plus && f.A.Op == ir.Axis && f.A.N == dim:
			a.Offsets = append(a.Offsets, f.K)
		}
		a.Forms = append(a.Forms, f)
	}
	if len(a.Offsets) < len(a.Forms) {
		a.Offsets = nil
	}
	fixed := e.With(e.Args...)
	fixed.Op = loop.Halo{Access: &a}
	return fixed
}

func formInTrip(f *ir.Form, counter *ir.Var, value int64) *ir.Form {
	if !f.Any(func(part *ir.Form) bool { return part.Counter == counter }) {
		return f
	} else if f.Counter == counter {
		return &ir.Form{Op: ir.Uniform, K: ir.Int(value)}
	}
	g := *f
	g.A, g.B, g.C = formInTrip(f.A, counter, value), formInTrip(f.B, counter, value), formInTrip(f.C, counter, value)
	if g.Op != ir.Sum || g.B.Op != ir.Uniform {
		return &g
	} else if n, known := g.B.K.IntValue(); known && n == 0 {
		return g.A
	}
	return &ir.Form{Op: ir.Plus, A: g.A, K: g.B.K}
}
