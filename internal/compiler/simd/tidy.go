package simd

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// tidy writes loops as a person would. Go makes the same code of both:
//
//	p := 0
//	for p < n { s2 := s.Add(x); p2 := p + 1; s = s2; p = p2 }
//
//	for p := 0; p < n; p++ { s = s.Add(x) }
func tidy(s *loop.Stmt) {
	for _, list := range s.Lists() {
		for at := 0; at < len(*list); at++ {
			tidy((*list)[at])
			if assignsInPlace(*list, at) {
				*list = slices.Delete(*list, at, at+1)
				at--
			}
		}
		for at, inner := range *list {
			if inner.Kind == loop.For && inner.Post == nil && inner.Rhs != nil {
				countInHeader(*list, at)
			}
		}
	}
}

// assignsInPlace gives "x = y" the place of y's definition, if nothing in between can tell.
func assignsInPlace(list []*loop.Stmt, at int) bool {
	s := list[at]
	if s.Token != token.ASSIGN || s.Lhs[0].Var() == nil || s.Rhs[0].Var() == nil || s.Rhs[0].Var().Mutated {
		return false
	}
	x, y := s.Lhs[0].Var(), s.Rhs[0].Var()
	from := slices.IndexFunc(list[:at], func(earlier *loop.Stmt) bool { return len(earlier.Lhs) == 1 && earlier.Lhs[0].Var() == y })
	if from < 0 || mentions(list[from+1:at], x) || loop.Any(list[from+1:at], func(between *loop.Stmt) bool { return between.Kind == loop.Break }) {
		return false
	}
	list[from].Token = token.ASSIGN
	loop.Each(list[from:], func(later *loop.Stmt) {
		later.Rewrite(func(e *loop.Expr) *loop.Expr {
			if e.Var() == y {
				return x.Ref()
			}
			return e
		})
	})
	return true
}

func countInHeader(list []*loop.Stmt, at int) {
	s := list[at]
	n := len(s.Body) - 1
	if n < 0 || s.Body[n].Token != token.ASSIGN || s.Body[n].Lhs[0].Var() == nil {
		return
	}
	post, counter := s.Body[n], s.Body[n].Lhs[0].Var()
	sum, _ := post.Rhs[0].Op.(loop.Binary)
	if sum.Token != token.ADD && sum.Token != token.SUB || post.Rhs[0].Args[0].Var() != counter {
		return
	}
	step, known := literal(post.Rhs[0].Args[1])
	if !known {
		return
	} else if step == 1 {
		post.Token, post.Rhs = map[token.Token]token.Token{token.ADD: token.INC, token.SUB: token.DEC}[sum.Token], nil
	} else {
		post.Token, post.Rhs = sum.Token-token.ADD+token.ADD_ASSIGN, post.Rhs[0].Args[1:]
	}
	s.Body, s.Post = s.Body[:n], []*loop.Stmt{post}
	if at > 0 && list[at-1].Defines() && list[at-1].Lhs[0].Var() == counter && !mentions(list[at+1:], counter) {
		list[at-1].Init, list[at-1].Pos = true, s.Pos
	}
}
