package simd

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// prepare leaves the body with assignments, calls, ifs and loops that have only a test.
func (c *choices) prepare() {
	body := c.simplified(loop.Clone(c.threads.Body...))
	loop.Each(body, func(s *loop.Stmt) {
		c.unpost(s)
		s.Rewrite(c.unchecked)
	})
	declarations, effects := c.putOff(body)
	body = c.structured([]*loop.Stmt{{Kind: loop.Scope, Label: c.threads.Label, Body: body}})
	c.body = slices.Concat(declarations, body, effects)
}

// unchecked makes a Load of a thread's own element in an array that may be too short for the run.
// Vectors then take only the runs for which it is not.
func (c *choices) unchecked(e *loop.Expr) *loop.Expr {
	if !loop.Is[loop.Index](e) || e.Args[0].Var() == nil || e.Args[1].Var() != c.threads.Lhs[2].Var() || !mentions(c.threads.Head, e.Args[0].Var()) {
		return e
	}
	c.covering = union(c.covering, []*loop.Var{e.Args[0].Var()})
	return loop.New(loop.Load{}, e.Type, e.Args...)
}

// helper returns the function that e calls, prepared like the body. It returns
// nil for one that is not in view, stores to memory, or uses its caller's variables.
func (c *choices) helper(e *loop.Expr) *loop.Func {
	if callee(e) == nil || callee(e).Expansion == nil {
		return nil
	}
	m := callee(e).Expansion
	if _, tried := c.helpers[m]; !tried {
		c.helpers[m] = nil
		if f := c.Restate(m); loop.Verify(f) == nil {
			last := len(f.Body) - 1
			if f.Body = append(c.structured(c.simplified(f.Body[:last])), f.Body[last]); !hasEffect(f.Body) {
				c.helpers[m] = f
			}
		}
	}
	return c.helpers[m]
}

func intrinsic(e *loop.Expr) string {
	if text, ok := e.Op.(*loop.Opaque); ok {
		return text.Intrinsic
	}
	return ""
}

func isFailure(s *loop.Stmt) bool {
	return s.Kind == loop.Eval && (intrinsic(s.Rhs[0]) == loop.Panic || intrinsic(s.Rhs[0]) == loop.Exit)
}

// fails reports whether an arm is the scalar loop's business.
func fails(arm []*loop.Stmt) bool { return slices.ContainsFunc(arm, isFailure) }

// simplified gives ranges a counter, and cuts an arm that fails down to its failure.
func (c *choices) simplified(list []*loop.Stmt) []*loop.Stmt {
	list = loop.Replace(list, func(s *loop.Stmt) []*loop.Stmt {
		for _, arm := range s.Lists() {
			if at := slices.IndexFunc(*arm, isFailure); at >= 0 && s.Kind == loop.If {
				*arm = (*arm)[at : at+1]
			}
		}
		if s.Kind == loop.Range {
			return c.counted(s)
		}
		return []*loop.Stmt{s}
	})
	// Only an operation that gives more than numbers can hand out a pointer, since vectors take no other effect.
	loop.Each(list, func(s *loop.Stmt) {
		s.EachExpr(func(e *loop.Expr) {
			for _, operand := range e.Args {
				if v := operand.Root(); v != nil && v.Escapes && !isNumbers(e.Type) && !isFailure(s) {
					c.aliased[v] = true
				}
			}
		})
	})
	return list
}

func isNumbers(t types.Type) bool {
	parts := partTypes(t)
	if results, ok := t.(*types.Tuple); ok {
		for v := range results.Variables() {
			parts = append(parts, v.Type())
		}
	}
	return isLane(t) || parts != nil && !slices.ContainsFunc(parts, func(part types.Type) bool { return !isNumbers(part) })
}

func (c *choices) counted(s *loop.Stmt) []*loop.Stmt {
	over := s.Rhs[0]
	if !ir.Countable(over.Type) {
		ir.Refuse(s.Pos, "range over a slice or a number", "it ranges over a %s", typeName(over.Type))
	}
	var list, first []*loop.Stmt
	define := func(name string, value *loop.Expr) *loop.Expr {
		list = append(list, loop.Define(loop.NewVar(types.Default(value.Type), name), value).At(s.Pos))
		return list[len(list)-1].Lhs[0]
	}
	var items, end *loop.Expr
	if ir.IsBasic(over.Type, types.IsInteger) {
		end = define("end", over)
	} else if items = define("items", over); isArray(over.Type) {
		end = loop.Number(over.Type.Underlying().(*types.Array).Len())
	} else {
		end = define("end", c.length(items))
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

func (k *Kernel) length(e *loop.Expr) *loop.Expr {
	return loop.New(loop.Outer{Text: k.Plan.Len}, loop.Handle).Call(loop.Int, e)
}

// A jump is a Break or a Continue of a label.
type jump struct {
	kind  loop.Kind
	label *loop.Label
}

// A structurer turns each jump into setting a flag, which the code that it skips tests.
type structurer struct {
	*choices
	flags map[jump]*loop.Var
}

func (c *choices) structured(list []*loop.Stmt) []*loop.Stmt {
	list, _ = (&structurer{c, make(map[jump]*loop.Var)}).list(list)
	return list
}

// list also returns the flags of the jumps that leave it.
func (t *structurer) list(list []*loop.Stmt) (result []*loop.Stmt, left []*loop.Var) {
	for at, s := range list {
		rest := list[at+1:]
		if s.Kind == loop.If && !fails(s.Body) && !fails(s.Else) {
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

// assigned returns the variables that some lists change.
func assigned(lists ...[]*loop.Stmt) (all []*loop.Var) {
	loop.Each(slices.Concat(lists...), func(s *loop.Stmt) {
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil && !s.Defines() {
				all = union(all, []*loop.Var{v})
			}
		}
	})
	return all
}

func mentions(list []*loop.Stmt, v *loop.Var) bool {
	return loop.AnyExpr(list, func(e *loop.Expr) bool { return e.Var() == v })
}
