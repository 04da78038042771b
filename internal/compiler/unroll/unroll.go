// Package unroll writes out the trips of inner loops with a constant count. A read whose form ranged
// over all trips gets the form of one, and so can have a lane, and the body may be fit for vectors:
//
//	for p := -1; p <= 1; p++ { if p != 0 { s += u[i+p] } }
//
//	p := -1; s += u[i+p]
//	p2 := 1; s += u[i+p2]
//
// The counter stays a variable, since Go computes with constants differently.
//
// The bounds may also be constants plus one of the thread's indices. A loop stays if its body
// assigns the counter, or if it reads the replies of a gather or a schedule.
package unroll

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/token"
	"maps"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// Loops returns the body of a thread with its loops written out, and tells note of each.
func Loops(body []*loop.Stmt, note func(token.Position, string)) []*loop.Stmt {
	indices := counters{}
	loop.Each(body, func(s *loop.Stmt) {
		for _, index := range s.Lhs {
			if len(s.Rhs) == 1 && loop.Is[loop.Indices](s.Rhs[0]) && index.Var() != nil && !index.Var().Changes() {
				indices[index.Var()] = offset{index: index.Var()}
			}
		}
	})
	return (&unroller{note, indices}).list(body, indices)
}

type unroller struct {
	note    func(token.Position, string)
	indices counters
}

// mostUnrolled is how many statements a nest of loops may become.
const mostUnrolled = 128

// An offset is a constant, plus one of the thread's indices if that is set. Neither is near an overflow.
type offset struct {
	index *loop.Var
	n     int64
}

// counters has the values of the thread's indices, and of the counters that have been written out.
type counters map[*loop.Var]offset

func (u *unroller) list(list []*loop.Stmt, known counters) (result []*loop.Stmt) {
	for at, s := range list {
		count, counted := u.countOf(list[:at], s)
		holds, decided := false, false
		if s.Kind == loop.If && len(known) > len(u.indices) {
			holds, decided = known.truth(s.Rhs[0])
		}
		switch {
		case decided && holds:
			result = append(result, u.list(s.Body, known)...)
		case decided:
			result = append(result, u.list(s.Else, known)...)
		case counted && u.size(list[max(at-1, 0):at+1], s) <= mostUnrolled:
			if s.Kind == loop.For {
				result = result[:len(result)-1]
			}
			result = append(result, u.writeOut(s, count, known)...)
		default:
			s.Body, s.Else = u.list(s.Body, known), u.list(s.Else, known)
			result = append(result, s)
		}
		if loop.Ends(result) {
			break
		}
	}
	return result
}

// A count is the values that a loop's counter takes, which may be nil.
type count struct {
	counter *loop.Var
	first   offset
	trips   int64
}

// countOf recognizes "for v := range n" and "for v := first; v < end; v++", after the statements before it.
func (u *unroller) countOf(before []*loop.Stmt, s *loop.Stmt) (c count, ok bool) {
	switch n := len(before) - 1; {
	case s.Kind == loop.Range:
		end, ends := u.indices.valueOf(s.Rhs[0])
		if c.trips, ok = end.n, ends && end.index == nil; len(s.Lhs) > 0 {
			c.counter = s.Lhs[0].Var()
		}
	case s.Kind == loop.For && len(s.Rhs) == 1 && len(s.Post) == 1 && n >= 0 && before[n].Init && before[n].Token == token.DEFINE && len(before[n].Lhs) == 1:
		test, _ := s.Rhs[0].Op.(loop.Binary)
		if c.counter = before[n].Lhs[0].Var(); test.Token != token.LSS && test.Token != token.LEQ || c.counter == nil ||
			s.Rhs[0].Args[0].Var() != c.counter || s.Post[0].Token != token.INC || s.Post[0].Lhs[0].Var() != c.counter {
			return c, false
		}
		first, starts := u.indices.valueOf(before[n].Rhs[0])
		end, ends := u.indices.valueOf(s.Rhs[0].Args[1])
		if c.first, c.trips, ok = first, end.n-first.n, starts && ends && first.index == end.index; test.Token == token.LEQ {
			c.trips++
		}
	}
	// A stream has one cursor for each place in the code, and a closure's text cannot be given variables of its own.
	return c, ok && c.trips > 0 && (c.counter == nil || !c.counter.Escapes) && !loop.Any(s.Body, func(inner *loop.Stmt) bool {
		return inner.Row != nil || inner.HasExpr(func(e *loop.Expr) bool { return loop.Is[loop.Reply](e) || e.Var() != nil && e.Var().InText }) ||
			c.counter != nil && slices.ContainsFunc(inner.Lhs, func(target *loop.Expr) bool { return target.Var() == c.counter })
	})
}

// size returns the statements that s becomes, which is the last of a list.
func (u *unroller) size(upTo []*loop.Stmt, s *loop.Stmt) int64 {
	size := int64(0)
	for _, list := range s.Lists() {
		for at, inner := range *list {
			if list != &s.Post && !inner.Init {
				size += u.size((*list)[:at+1], inner)
			}
		}
	}
	if c, ok := u.countOf(upTo[:len(upTo)-1], s); ok {
		return min(max(size, 1), mostUnrolled+1) * min(c.trips, mostUnrolled+1)
	}
	return 1 + size
}

func (u *unroller) writeOut(s *loop.Stmt, c count, outer counters) []*loop.Stmt {
	u.note(s.Pos, fmt.Sprintf("writes out the %d trips of a loop", c.trips))
	if c.counter == nil {
		c.counter = loop.NewVar(loop.Int, "trip")
	}
	whole := &loop.Stmt{Kind: loop.Scope, Label: s.Label}
	for value := c.first; value.n < c.first.n+c.trips && !loop.Ends(whole.Body); value.n++ {
		trip := &loop.Stmt{Kind: loop.Scope, Label: &loop.Label{Name: "trip"}}
		trip.Body = loop.Clone(append([]*loop.Stmt{loop.Define(c.counter, value.expr()).At(s.Pos)}, s.Body...)...)
		counter, known := trip.Body[0].Lhs[0].Var(), counters{}
		maps.Copy(known, outer)
		counter.Mutated, known[counter] = false, value
		loop.Each(trip.Body, func(inner *loop.Stmt) {
			if inner.Kind == loop.Continue && inner.Label == s.Label {
				inner.Kind, inner.Label = loop.Break, trip.Label
			}
			if value != c.first {
				inner.Comments = nil
			}
			inner.Rewrite(func(e *loop.Expr) *loop.Expr { return readInTrip(e, c.counter.Source, value.n) })
		})
		trip.Body = u.list(trip.Body, known)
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

// truth reports whether the counters decide a test, and how.
func (known counters) truth(test *loop.Expr) (holds, decided bool) {
	switch op, _ := test.Op.(loop.Binary); {
	case op.Token == token.LAND || op.Token == token.LOR:
		if holds, decided = known.truth(test.Args[0]); !decided || holds == (op.Token == token.LOR) {
			return holds, decided
		}
		return known.truth(test.Args[1])
	case op.Token.Precedence() == token.EQL.Precedence():
		a, okA := known.valueOf(test.Args[0])
		b, okB := known.valueOf(test.Args[1])
		return constant.Compare(constant.MakeInt64(a.n), op.Token, constant.MakeInt64(b.n)), okA && okB && a.index == b.index
	}
	return false, false
}

// valueOf computes with sums and products of small ints.
func (known counters) valueOf(e *loop.Expr) (value offset, ok bool) {
	switch op := e.Op.(type) {
	case *loop.Var:
		value, ok = known[op]
	case loop.Const:
		value.n, ok = op.Int, op.IsInt && ir.IsInt(e.Type)
	case loop.Binary:
		a, okA := known.valueOf(e.Args[0])
		b, okB := known.valueOf(e.Args[1])
		switch {
		case !okA || !okB:
		case op.Token == token.ADD && (a.index == nil || b.index == nil):
			value, ok = offset{cmp.Or(a.index, b.index), a.n + b.n}, true
		case op.Token == token.SUB && b.index == nil:
			value, ok = offset{a.index, a.n - b.n}, true
		case op.Token == token.MUL && a.index == nil && b.index == nil:
			value, ok = offset{n: a.n * b.n}, true
		}
	}
	return value, ok && -1<<30 < value.n && value.n < 1<<30
}

func (o offset) expr() *loop.Expr {
	switch {
	case o.index == nil:
		return loop.Number(o.n)
	case o.n < 0:
		return loop.Operation(o.index.Ref(), token.SUB, loop.Number(-o.n))
	case o.n > 0:
		return loop.Operation(o.index.Ref(), token.ADD, loop.Number(o.n))
	}
	return o.index.Ref()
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
	} else if f.Counter == counter && f.Axes() == 0 {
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
