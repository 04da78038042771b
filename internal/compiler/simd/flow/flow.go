// Package flow reduces the control flow of the loop IR to what masks can stand for: ifs, and loops
// that have only a test. [Tidy] makes what has been written in that form fit to read.
//
//	for p := range n { if x[p] < 0 { break }; s += x[p] }
//
//	p, done := 0, false
//	for !done && p < n { if x[p] < 0 { done = true } else { s += x[p] }; p++ }
package flow

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// IsFailure reports whether s panics, or ends the job.
func IsFailure(s *loop.Stmt) bool {
	if s.Kind != loop.Eval {
		return false
	}
	text, _ := s.Rhs[0].Op.(*loop.Opaque)
	return text != nil && (text.Intrinsic == loop.Panic || text.Intrinsic == loop.Exit)
}

// Fails reports whether an arm has a failure of its own.
func Fails(arm []*loop.Stmt) bool { return slices.ContainsFunc(arm, IsFailure) }

// Simplified gives ranges a counter, and cuts an arm that fails down to its failure. length calls len.
func Simplified(list []*loop.Stmt, length func(*loop.Expr) *loop.Expr) []*loop.Stmt {
	return loop.Replace(list, func(s *loop.Stmt) []*loop.Stmt {
		for _, arm := range s.Lists() {
			if at := slices.IndexFunc(*arm, IsFailure); at >= 0 && s.Kind == loop.If {
				*arm = (*arm)[at : at+1]
			}
		}
		if s.Kind == loop.Range {
			return counted(s, length)
		}
		return []*loop.Stmt{s}
	})
}

func counted(s *loop.Stmt, length func(*loop.Expr) *loop.Expr) []*loop.Stmt {
	over := s.Rhs[0]
	if !ir.Countable(over.Type) {
		ir.Refuse(s.Pos, "range over a slice or a number", "it ranges over a %s", types.TypeString(over.Type, (*types.Package).Name))
	}
	var list, first []*loop.Stmt
	define := func(name string, value *loop.Expr) *loop.Expr {
		list = append(list, loop.Define(loop.NewVar(types.Default(value.Type), name), value).At(s.Pos))
		return list[len(list)-1].Lhs[0]
	}
	var items, end *loop.Expr
	array, isArray := over.Type.Underlying().(*types.Array)
	if ir.IsBasic(over.Type, types.IsInteger) {
		end = define("end", over)
	} else if items = define("items", over); isArray {
		end = loop.Number(array.Len())
	} else {
		end = define("end", length(items))
	}
	counter := define("trip", loop.New(loop.Number(0).Op, end.Type))
	list[len(list)-1].Init = true
	for k, target := range s.Lhs {
		if v := target.Var(); v != nil && k == 0 {
			counter.Var().Name, counter.Var().Source = v.Name, v.Source
			first = append(first, loop.Define(v, counter).At(s.Pos))
		} else if v != nil {
			first = append(first, loop.Define(v, loop.New(loop.Index{}, v.Type, items, counter)).At(s.Pos))
		}
	}
	return append(list, &loop.Stmt{
		Kind: loop.For, Label: s.Label, Pos: s.Pos, Rhs: []*loop.Expr{loop.Operation(counter, token.LSS, end)},
		Body: append(first, s.Body...), Post: []*loop.Stmt{loop.Assignment(counter, token.INC).At(s.Pos)},
	})
}

// A jump is a Break or a Continue of a label.
type jump struct {
	kind  loop.Kind
	label *loop.Label
}

// A structurer turns each jump into setting a flag, which the code that it skips tests.
type structurer struct {
	truth func(bool) *loop.Expr
	flags map[jump]*loop.Var
}

// Structured returns a list without jumps, in which a For has only a test. truth spells true and false.
func Structured(list []*loop.Stmt, truth func(bool) *loop.Expr) []*loop.Stmt {
	list, _ = (&structurer{truth, make(map[jump]*loop.Var)}).list(list)
	return list
}

// list also returns the flags of the jumps that leave it.
func (t *structurer) list(list []*loop.Stmt) (result []*loop.Stmt, left []*loop.Var) {
	for at, s := range list {
		rest := list[at+1:]
		if s.Kind == loop.If && !Fails(s.Body) && !Fails(s.Else) {
			if loop.Ends(s.Body) {
				s.Else, rest = slices.Concat(s.Else, rest), nil
			} else if loop.Ends(s.Else) {
				s.Body, rest = slices.Concat(s.Body, rest), nil
			}
		}
		own, left := t.stmt(s, list[:at])
		result = append(result, own...)
		if len(rest) == 0 || s.Kind == loop.Break || s.Kind == loop.Continue {
			return result, left
		} else if len(left) > 0 {
			rest, more := t.list(rest)
			return append(result, loop.When(noneOf(left), rest...).At(s.Pos)), union(left, more)
		}
	}
	return result, nil
}

func (t *structurer) stmt(s *loop.Stmt, before []*loop.Stmt) (list []*loop.Stmt, left []*loop.Var) {
	// land declares the flag of a jump that ends here.
	land := func(kind loop.Kind) []*loop.Stmt {
		flag := t.flags[jump{kind, s.Label}]
		if flag == nil {
			return nil
		}
		left = slices.DeleteFunc(left, func(v *loop.Var) bool { return v == flag })
		return []*loop.Stmt{loop.Define(flag, t.truth(false)).At(s.Pos)}
	}
	switch s.Kind {
	case loop.Break, loop.Continue:
		j := jump{s.Kind, s.Label}
		if t.flags[j] == nil {
			t.flags[j] = loop.NewVar(loop.Bool, "done")
		}
		return []*loop.Stmt{loop.Assignment(t.flags[j].Ref(), token.ASSIGN, t.truth(true)).At(s.Pos)}, []*loop.Var{t.flags[j]}
	case loop.If:
		var more []*loop.Var
		s.Body, left = t.list(s.Body)
		s.Else, more = t.list(s.Else)
		return []*loop.Stmt{s}, union(left, more)
	case loop.Scope:
		list, left = t.list(s.Body)
		list = slices.Concat(land(loop.Break), land(loop.Continue), list)
		return list, left
	case loop.For:
		s.Body, left = t.list(s.Body)
		s.Body = append(land(loop.Continue), s.Body...)
		if len(s.Rhs) == 0 {
			s.Rhs = []*loop.Expr{t.truth(true)}
		}
		if len(left) > 0 {
			s.Rhs[0] = loop.Operation(noneOf(left), token.LAND, s.Rhs[0])
			if !onlyCounts(s.Post, before) {
				s.Post = []*loop.Stmt{loop.When(noneOf(left), s.Post...).At(s.Pos)}
			}
		}
		s.Body, s.Post = append(s.Body, s.Post...), nil
		list = append(land(loop.Break), s)
		return list, left
	}
	return []*loop.Stmt{s}, nil
}

// onlyCounts reports whether a post statement may as well run after a break. That keeps a counter steady.
func onlyCounts(post, before []*loop.Stmt) bool {
	n := len(before) - 1
	return len(post) == 1 && n >= 0 && before[n].Init && before[n].Defines() && len(post[0].Lhs) == 1 &&
		post[0].Lhs[0].Var() != nil && post[0].Lhs[0].Var() == before[n].Lhs[0].Var() &&
		!post[0].HasExpr(func(e *loop.Expr) bool { return e.Effects != 0 })
}

func noneOf(flags []*loop.Var) *loop.Expr {
	none := flags[0].Ref().Not()
	for _, flag := range flags[1:] {
		none = loop.Operation(none, token.LAND, flag.Ref().Not())
	}
	return none
}

func union(a, b []*loop.Var) []*loop.Var {
	for _, v := range b {
		if !slices.Contains(a, v) {
			a = append(a, v)
		}
	}
	return a
}

// Assigned returns the variables that some lists change.
func Assigned(lists ...[]*loop.Stmt) (all []*loop.Var) {
	loop.Each(slices.Concat(lists...), func(s *loop.Stmt) {
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil && !s.Defines() {
				all = union(all, []*loop.Var{v})
			}
		}
	})
	return all
}

// Mentions reports whether a list uses or sets a variable.
func Mentions(list []*loop.Stmt, v *loop.Var) bool {
	return loop.AnyExpr(list, func(e *loop.Expr) bool { return e.Var() == v })
}
