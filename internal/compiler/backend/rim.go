package backend

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A test that keeps a neighbour's index in range has one outcome for all threads but those on the
// rim. The sweep leaves those to the checked copy, and the first copy has no boundary conditions:
//
//	if i+1 >= n { s += bc.Ghost(u, i) } else { s += u.Get(i+1) }
//
//	sweep := x.Sweep(rt.Before(0, 1, func() int { return n }), ...)
//	s += uIPlus1[k]
//
// A test counts as one of these if it cuts off no more than the loop's closed reads reach.

// Rims is the name of the optimization, which is part of the sweep.
const Rims = "rim"

type rim struct {
	*sweeper
	indices  []*loop.Var
	known    counters
	values   map[*loop.Var]*loop.Expr // of the variables that keep theirs
	behind   [3]int64                 // how far the reads reach, by index
	ahead    [3]int64
	ends     []end
	unsteady bool // a thread may change a variable of the surroundings
	needs    []*loop.Expr
}

// An end is a bound that some test shows to be the end of an index's range.
type end struct {
	axis   int
	bound  *loop.Expr
	margin int64
}

// leaveRim decides the tests of the first copy, and returns what its threads then need.
func (s *sweeper) leaveRim() []*loop.Expr {
	if slices.Contains(s.file.Disabled, Rims) {
		return nil
	}
	r := &rim{sweeper: s, known: counters{}, values: make(map[*loop.Var]*loop.Expr)}
	loop.Each(s.threads.Body, r.survey)
	if r.indices == nil {
		return nil
	}
	loop.Each(s.threads.Body, func(stmt *loop.Stmt) {
		if stmt.Kind == loop.If {
			stmt.Rhs[0].Any(func(e *loop.Expr) bool { r.outcome(e); return false }) // finds the ends
		}
	})
	r.unsteady = r.mayWrite(s.threads.Body)
	r.needs = nil
	s.threads.Body = r.list(s.threads.Body)
	return r.needs
}

func (r *rim) survey(s *loop.Stmt) {
	for k, target := range s.Lhs {
		switch v := target.Var(); {
		case s.Token != token.DEFINE || v == nil:
		case loop.Is[loop.Indices](s.Rhs[0]):
			if r.indices = append(r.indices, v); !changes(target) {
				r.known[v] = offset{index: v}
			}
		case len(s.Lhs) == len(s.Rhs) && !changes(target):
			r.values[v] = s.Rhs[k]
			if value, ok := r.known.valueOf(s.Rhs[k]); ok {
				r.known[v] = value
			}
		}
	}
	s.EachExpr(func(e *loop.Expr) {
		if read, ok := e.Op.(loop.Halo); ok {
			for axis, offset := range read.Offsets {
				if n, known := offset.IntValue(); known && -widestRim <= n && n <= widestRim {
					r.behind[axis], r.ahead[axis] = max(r.behind[axis], -n), max(r.ahead[axis], n)
				}
			}
		}
	})
}

const widestRim = 8

func (r *rim) list(list []*loop.Stmt) (result []*loop.Stmt) {
	for _, s := range list {
		var rest *loop.Expr
		var holds bool
		if s.Kind == loop.If {
			if rest, holds = r.simplified(s.Rhs[0]); rest != s.Rhs[0] {
				r.file.note(r.plan, Note{Optimization: Rims, Pos: s.Pos, Text: "makes the test only on the rim"})
			}
		}
		switch {
		case s.Kind == loop.If && rest == nil && holds:
			result = append(result, r.list(s.Body)...)
		case s.Kind == loop.If && rest == nil:
			result = append(result, r.list(s.Else)...)
		default:
			if s.Body, s.Else, result = r.list(s.Body), r.list(s.Else), append(result, s); rest != nil {
				s.Rhs[0] = rest
			}
		}
		if loop.Ends(result) {
			break
		}
	}
	return result
}

// simplified returns what is left of a test, or nil and its outcome.
func (r *rim) simplified(test *loop.Expr) (rest *loop.Expr, holds bool) {
	op, _ := test.Op.(loop.Binary)
	if test.Op == (loop.Unary{Token: token.NOT}) {
		if rest, holds = r.simplified(test.Args[0]); rest == nil {
			return nil, !holds
		}
		return test, false
	} else if op.Token != token.LAND && op.Token != token.LOR {
		if holds, decided := r.outcome(test); decided {
			return nil, holds
		}
		return test, false
	}
	decisive := op.Token == token.LOR
	a, holds := r.simplified(test.Args[0])
	if a == nil && holds == decisive {
		return nil, holds
	}
	b, holds := r.simplified(test.Args[1])
	switch {
	case a == nil:
		return b, holds
	case b == nil && holds != decisive:
		return a, false
	case b == nil || a == test.Args[0] && b == test.Args[1]:
		return test, false
	}
	return test.With(a, b), false
}

var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.LEQ: token.GEQ, token.GTR: token.LSS, token.GEQ: token.LEQ, token.EQL: token.EQL, token.NEQ: token.NEQ,
}

// outcome returns that of a comparison off the rim, and adds the need that makes it so.
func (r *rim) outcome(test *loop.Expr) (holds, decided bool) {
	binary, _ := test.Op.(loop.Binary)
	op := binary.Token
	if mirrored[op] == 0 || !ir.IsInt(test.Args[0].Type) || !ir.IsInt(test.Args[1].Type) {
		return false, false
	}
	at, _ := r.known.valueOf(test.Args[0])
	side, other := test.Args[0], test.Args[1]
	if at.index == nil {
		side, other, op = other, side, mirrored[op]
	}
	at, ok := r.known.valueOf(side)
	axis := slices.Index(r.indices, at.index)
	if !ok || axis < 0 {
		return false, false
	}
	later := loop.Number(len(r.indices) - 1 - axis)
	limit, constant := r.known.valueOf(other)
	if first := limit.n - at.n; constant && limit.index == nil && first <= widestRim {
		if op != token.LSS && op != token.GEQ {
			first++
		}
		if decided = first <= r.behind[axis]; decided && first > 0 {
			r.needs = append(r.needs, r.call("From", loop.Handle, later, loop.Number(first)))
		}
		return op == token.GTR || op == token.GEQ || op == token.NEQ, decided
	}
	bound, shift := r.steady(other)
	if bound == nil {
		return false, false
	}
	margin := at.n - shift
	if op == token.GTR || op == token.LEQ {
		margin--
	}
	if margin, decided = r.marginAt(end{axis, bound, margin}); !decided {
		return false, false
	}
	value := loop.New(&loop.Opaque{Text: []string{"func() int { return ", " }"}, Closure: true}, loop.Handle, bound)
	r.needs = append(r.needs, r.call("Before", loop.Handle, later, loop.Number(margin), value))
	return op == token.LSS || op == token.LEQ || op == token.NEQ, true
}

// marginAt reports whether the threads with index+margin >= bound are likely to be few, and returns one margin for all such tests.
func (r *rim) marginAt(test end) (margin int64, few bool) {
	if test.margin > r.ahead[test.axis] {
		return 0, false
	}
	for k, e := range r.ends {
		if e.axis == test.axis && loop.Equal(e.bound, test.bound) {
			r.ends[k].margin = max(e.margin, test.margin)
			return r.ends[k].margin, true
		}
	}
	if test.margin > 0 {
		r.ends = append(r.ends, test)
	}
	return test.margin, test.margin > 0
}

// steady returns e as a variable or field that all threads share, plus a small constant, or nil.
func (r *rim) steady(e *loop.Expr) (base *loop.Expr, shift int64) {
	switch op := e.Op.(type) {
	case loop.Const:
		return e, 0
	case loop.Outer:
		if !r.unsteady {
			return e, 0
		}
	case *loop.Var:
		if value := r.values[op]; value != nil {
			return r.steady(value)
		} else if op.Shared {
			return e, 0
		}
	case *loop.Opaque:
		if !op.Part {
			break
		}
		if whole, _ := r.steady(e.Args[0]); whole != nil && !r.unsteady {
			return loop.New(op, e.Type, whole), 0
		}
	case loop.Binary:
		by, known := r.known.valueOf(e.Args[1])
		sign := map[token.Token]int64{token.ADD: 1, token.SUB: -1}[op.Token]
		if base, shift = r.steady(e.Args[0]); known && by.index == nil && sign != 0 && max(by.n, -by.n) <= widestRim {
			return base, shift + sign*by.n
		}
	}
	return nil, 0
}

// mayWrite reports whether a thread that is off the rim may assign anything but its variables, its elements and floats in slices.
func (r *rim) mayWrite(list []*loop.Stmt) bool {
	return slices.ContainsFunc(list, func(s *loop.Stmt) bool {
		if s.Kind == loop.If {
			if rest, holds := r.simplified(s.Rhs[0]); rest == nil {
				return holds && r.mayWrite(s.Body) || !holds && r.mayWrite(s.Else)
			}
		}
		return slices.ContainsFunc(s.Lhs, func(target *loop.Expr) bool {
			isElement := loop.Is[loop.Load](target) || target.Has(ir.Updates) || loop.Is[loop.Index](target) && ir.IsBasic(target.Type, types.IsFloat)
			return target.Root() == nil && !loop.Is[loop.Blank](target) && !isElement
		}) || s.HasExpr(func(e *loop.Expr) bool { return e.Effects&ir.Writes != 0 }) || r.mayWrite(slices.Concat(s.Body, s.Else, s.Post))
	})
}
