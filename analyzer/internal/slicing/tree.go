package slicing

import "github.com/commopt/commopt/internal/compiler/ir"

// A Tree numbers a body's statements, each before those inside it.
type Tree struct {
	All     []*ir.Stmt
	place   map[*ir.Stmt]place
	Assigns map[*ir.Var][]*ir.Stmt // the definition comes first
	targets map[*ir.Label]*ir.Stmt
	jumps   []*ir.Stmt
	Holder  map[*ir.Access]*ir.Stmt
}

type place struct {
	first, last int // its own number, and the greatest inside it
	parent      *ir.Stmt
}

// NewTree numbers a body.
func NewTree(body []*ir.Stmt) *Tree {
	t := &Tree{
		place: make(map[*ir.Stmt]place), Assigns: make(map[*ir.Var][]*ir.Stmt),
		targets: make(map[*ir.Label]*ir.Stmt), Holder: make(map[*ir.Access]*ir.Stmt),
	}
	t.add(body, nil)
	return t
}

func (t *Tree) add(list []*ir.Stmt, parent *ir.Stmt) {
	for _, s := range list {
		first := len(t.All)
		t.All = append(t.All, s)
		s.EachExpr(func(e *ir.Expr) {
			if e.Kind == ir.Touch {
				t.Holder[e.AsAccess()] = s
			}
		})
		for _, target := range s.Lhs {
			if v := target.Root(); v != nil {
				t.Assigns[v] = append(t.Assigns[v], s)
			}
		}
		if s.IsLoop() || s.Kind == ir.Scope {
			t.targets[s.Target] = s
		} else if s.Kind == ir.Break || s.Kind == ir.Continue || s.Kind == ir.Return {
			t.jumps = append(t.jumps, s)
		}
		for _, inner := range s.Lists() {
			t.add(*inner, s)
		}
		t.place[s] = place{first, len(t.All) - 1, parent}
	}
}

// Number returns a statement's index in All.
func (t *Tree) Number(s *ir.Stmt) int { return t.place[s].first }

// Last returns the greatest number in a statement.
func (t *Tree) Last(s *ir.Stmt) int { return t.place[s].last }

// Parent returns the statement around another, or nil.
func (t *Tree) Parent(s *ir.Stmt) *ir.Stmt { return t.place[s].parent }

// repeats reports whether s runs on each trip of loop.
func (t *Tree) repeats(loop, s *ir.Stmt) bool {
	p, n := t.place[loop], t.Number(s)
	return loop.IsLoop() && p.first < n && n <= p.last || s == loop && s.Kind == ir.For
}
