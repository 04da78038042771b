// Package rim takes boundary conditions out of a loop over threads.
//
// A test that keeps a neighbour's index in range has one outcome for all threads but those on the
// rim. A sweep can leave those to the checked copy of the loop, and the first copy has no test:
//
//	if i+1 >= n { s += bc.Ghost(u, i) } else { s += u.Get(i+1) }
//
//	sweep := x.Sweep(rt.Before(0, 1, func() int { return n }), ...)
//	s += uIPlus1[k]
//
// A test counts as one of these if it cuts off no more than the loop's closed reads reach.
//
// It has to compare a thread's index with a value that all threads share. If the length
// is a constant, the greatest index that is tested counts as the end.
package rim

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// An Edge is a condition that the threads off the rim meet: index+N < End or, if that is nil, index >= N.
type Edge struct {
	Later int // the indices after this one
	N     int64
	End   *loop.Expr // it may panic
}

// An offset is a small constant, plus one of the thread's indices if that is set.
type offset struct {
	index *loop.Var
	n     int64
}

type rim struct {
	indices  []*loop.Var
	known    map[*loop.Var]offset
	values   map[*loop.Var]*loop.Expr // of the variables that keep theirs
	behind   [3]int64                 // how far the reads reach, by index
	ahead    [3]int64
	ends     []end
	starts   [3]bool  // a test has been seen to keep the index from the start of its range
	greatest [3]int64 // of the constants that it is compared with
	unsteady bool     // a thread may change a variable of the surroundings
	stores   bool     // it may change at least a float in a slice, which a call may read
	edges    []Edge
	tests    []token.Position
}

// An end is a bound that some test shows to be the end of an index's range.
type end struct {
	axis   int
	bound  *loop.Expr
	margin int64
}

// Leave changes a body into that of the threads which meet some edges. It returns where it has decided tests.
func Leave(body *[]*loop.Stmt) (edges []Edge, tests []token.Position) {
	r := &rim{known: make(map[*loop.Var]offset), values: make(map[*loop.Var]*loop.Expr)}
	loop.Each(*body, r.survey)
	loop.Each(*body, func(stmt *loop.Stmt) {
		if stmt.Kind == loop.If {
			stmt.Rhs[0].Any(func(e *loop.Expr) bool { r.outcome(e); return false }) // finds the ends
		}
	})
	// A store that the first look finds may leave more tests undecided, and so more code to run.
	r.unsteady = r.mayWrite(*body) || r.stores && r.mayWrite(*body)
	r.edges = nil
	*body = r.list(*body)
	return r.edges, r.tests
}

func changes(e *loop.Expr) bool { return e.Var().Mutated || e.Var().Escapes }

func (r *rim) valueOf(e *loop.Expr) (value offset, ok bool) {
	switch op := e.Op.(type) {
	case *loop.Var:
		value, ok = r.known[op]
	case loop.Const:
		value.n, ok = op.Int, op.IsInt && ir.IsInt(e.Type)
	case loop.Binary:
		a, okA := r.valueOf(e.Args[0])
		b, okB := r.valueOf(e.Args[1])
		if op.Token == token.ADD && (a.index == nil || b.index == nil) {
			value, ok = offset{cmp.Or(a.index, b.index), a.n + b.n}, okA && okB
		} else if op.Token == token.SUB && b.index == nil {
			value, ok = offset{a.index, a.n - b.n}, okA && okB
		}
	}
	if !ok || value.n > 1<<30 || value.n < -1<<30 {
		return offset{}, false
	}
	return value, true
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
			if value, ok := r.valueOf(s.Rhs[k]); ok {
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
				r.tests = append(r.tests, s.Pos)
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

// outcome returns that of a comparison off the rim, and adds the edge that makes it so.
func (r *rim) outcome(test *loop.Expr) (holds, decided bool) {
	binary, _ := test.Op.(loop.Binary)
	op := binary.Token
	if mirrored[op] == 0 || !ir.IsInt(test.Args[0].Type) || !ir.IsInt(test.Args[1].Type) {
		return false, false
	}
	at, _ := r.valueOf(test.Args[0])
	side, other := test.Args[0], test.Args[1]
	if at.index == nil {
		side, other, op = other, side, mirrored[op]
	}
	at, ok := r.valueOf(side)
	axis := slices.Index(r.indices, at.index)
	if !ok || axis < 0 {
		return false, false
	}
	later := len(r.indices) - 1 - axis
	limit, constant := r.valueOf(other)
	if first := limit.n - at.n; constant && limit.index == nil && first <= widestRim {
		if op != token.LSS && op != token.GEQ {
			first++
		}
		if decided = first <= r.behind[axis]; decided && first > 0 {
			r.edges, r.starts[axis] = append(r.edges, Edge{Later: later, N: first}), true
		}
		return op == token.GTR || op == token.GEQ || op == token.NEQ, decided
	} else if constant && limit.index == nil && at.n <= 0 {
		// A constant n-1 does not show that it is an end. The greatest is taken for one, if the start has a test too.
		if r.greatest[axis] = max(r.greatest[axis], first); !r.starts[axis] || first <= r.greatest[axis]-r.ahead[axis] {
			return false, false
		} else if op == token.GTR || op == token.LEQ {
			first++
		}
		r.edges = append(r.edges, Edge{later, 0, loop.Number(first)})
		return op == token.LSS || op == token.LEQ || op == token.NEQ, true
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
	r.edges = append(r.edges, Edge{later, margin, bound})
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
