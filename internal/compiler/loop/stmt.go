package loop

import (
	"go/token"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A Kind classifies a statement.
type Kind uint8

// The statements that Go has.
const (
	Assign      Kind = iota // Lhs Token Rhs, where Token is :=, =, an operator with =, ++ or --
	Declare                 // Lhs[0], zeroed
	DeclareType             // Rhs[0] is the whole declaration
	Eval                    // Rhs[0], for its effects
	If                      // Rhs[0], Body, Else
	For                     // Head, Rhs[0] if any, Body, Post
	Range                   // Lhs := range Rhs[0], Body
	Scope                   // Body, which a Break can leave
	Switch                  // on Rhs[0], with a Body of Cases
	Case                    // Rhs[0], Body
	Fallthrough
	Break    // Label
	Continue // Label
	Return   // Rhs

	// The statements that passes replace.

	// Loop is one of the plan's. Its Head runs once, and its Body holds a Threads for each copy of it.
	Loop
	// Threads takes the runs of threads that Rhs[0] gives. For each it sets Lhs[0] to the run and
	// Lhs[1] to its length, and runs Head. Then Lhs[2] counts the threads, which run Body.
	// Else may hold a Vectors, which takes the first threads of a long run.
	Threads
	// Vectors runs Head and Body if Rhs[0] holds. They advance the count past the threads that they take.
	// If they may stop early, Rhs[1] is the count at which to try them again.
	Vectors
)

// A Stmt is a statement. Passes change these in place.
type Stmt struct {
	Kind                   Kind
	Token                  token.Token
	Lhs, Rhs               []*Expr
	Head, Body, Else, Post []*Stmt
	Label                  *Label // that a jump names, or that names this statement

	Init       bool        // it belongs in the header of the For that follows
	Swept      bool        // of a Threads: Rhs[0] is a sweep, and the run is a pointer
	Checked    bool        // of a Threads: it takes those that do not meet the needs of the sweep
	Folded     bool        // of a Threads: a run may be several rows, though its threads know theirs
	HasMembers bool        // of a Threads: it has lanes of a slice of arrays
	PerBlock   bool        // in the Head of a Threads: it is the same for all the runs of a sweep's block
	Chained    bool        // of an If: it follows the "else" of another
	Plan       *ir.Loop    // of a Loop
	Row        *ir.RowLoop // of a Range, each trip of which takes some replies

	Pos      token.Position
	Comments []string
}

// A Label is the target of some jumps.
type Label struct{ Name string }

// Define returns "v := value".
func Define(v *Var, value *Expr) *Stmt { return Assignment(v.Ref(), token.DEFINE, value) }

// Assignment returns "target op value".
func Assignment(target *Expr, op token.Token, value ...*Expr) *Stmt {
	return &Stmt{Kind: Assign, Token: op, Lhs: []*Expr{target}, Rhs: value}
}

// Discard returns "_ = value".
func Discard(value *Expr) *Stmt { return Assignment(New(Blank{}, nil), token.ASSIGN, value) }

// Do returns the statement that makes a call.
func Do(call *Expr) *Stmt { return &Stmt{Kind: Eval, Rhs: []*Expr{call}} }

// When returns "if test { body }".
func When(test *Expr, body ...*Stmt) *Stmt { return &Stmt{Kind: If, Rhs: []*Expr{test}, Body: body} }

// At gives s a position, and returns it.
func (s *Stmt) At(pos token.Position) *Stmt {
	s.Pos = pos
	return s
}

// Defines reports whether s declares the variables on its left.
func (s *Stmt) Defines() bool {
	return s.Kind == Declare || s.Kind == Range || s.Kind == Threads || s.Token == token.DEFINE
}

// Lists returns the statement lists inside s, with the bodies of the function literals that it passes.
func (s *Stmt) Lists() []*[]*Stmt {
	var lists []*[]*Stmt
	for _, list := range [...]*[]*Stmt{&s.Head, &s.Body, &s.Else, &s.Post} {
		if len(*list) > 0 {
			lists = append(lists, list)
		}
	}
	for _, f := range s.Funcs() {
		lists = append(lists, &f.Body)
	}
	return lists
}

// Funcs returns the function literals that s passes to a call.
func (s *Stmt) Funcs() (funcs []*Func) {
	for _, e := range s.Rhs {
		for _, arg := range e.Args {
			if f, ok := arg.Op.(*Func); ok {
				funcs = append(funcs, f)
			}
		}
	}
	return funcs
}

// HasExpr reports whether an expression of s itself, at any depth, satisfies test.
func (s *Stmt) HasExpr(test func(*Expr) bool) bool {
	has := func(e *Expr) bool { return e.Any(test) }
	return slices.ContainsFunc(s.Lhs, has) || slices.ContainsFunc(s.Rhs, has)
}

// EachExpr visits the expressions of s itself, at any depth.
func (s *Stmt) EachExpr(visit func(*Expr)) {
	s.HasExpr(func(e *Expr) bool { visit(e); return false })
}

// Rewrite replaces the nodes of s's own expressions, each after its operands.
func (s *Stmt) Rewrite(replace func(*Expr) *Expr) {
	for _, list := range [...][]*Expr{s.Lhs, s.Rhs} {
		for k, e := range list {
			list[k] = e.Rewrite(replace)
		}
	}
}

// Any reports whether a statement of a list, at any depth, satisfies test.
func Any(list []*Stmt, test func(*Stmt) bool) bool {
	return slices.ContainsFunc(list, func(s *Stmt) bool {
		return test(s) || slices.ContainsFunc(s.Lists(), func(inner *[]*Stmt) bool { return Any(*inner, test) })
	})
}

// AnyExpr reports whether an expression in a list satisfies test.
func AnyExpr(list []*Stmt, test func(*Expr) bool) bool {
	return Any(list, func(s *Stmt) bool { return s.HasExpr(test) })
}

// Each visits the statements of a list, each before those inside it.
func Each(list []*Stmt, visit func(*Stmt)) {
	Any(list, func(s *Stmt) bool { visit(s); return false })
}

// Leaves returns the test for a Break of a label.
func Leaves(label *Label) func(*Stmt) bool {
	return func(s *Stmt) bool { return s.Kind == Break && s.Label == label }
}

// Ends reports whether control never reaches the end of a list.
func Ends(list []*Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1]; s.Kind {
	case Break, Continue, Return:
		return true
	case Eval:
		text, ok := s.Rhs[0].Op.(*Opaque)
		return ok && text.Intrinsic == Panic
	case If:
		return Ends(s.Body) && Ends(s.Else)
	case For:
		return len(s.Rhs) == 0 && !Any(s.Body, Leaves(s.Label))
	case Scope:
		return Ends(s.Body) && !Any(s.Body, Leaves(s.Label))
	}
	return false
}

// Replace returns a list with each statement replaced, after those inside it have been.
func Replace(list []*Stmt, replace func(*Stmt) []*Stmt) (result []*Stmt) {
	for _, s := range list {
		for _, inner := range s.Lists() {
			*inner = Replace(*inner, replace)
		}
		result = append(result, replace(s)...)
	}
	return result
}

// Clone returns a copy of a list, with variables and labels of its own for those that the list declares.
func Clone(list ...*Stmt) []*Stmt {
	c := cloner{make(map[*Var]*Var), make(map[*Label]*Label)}
	return c.list(list)
}

type cloner struct {
	vars   map[*Var]*Var
	labels map[*Label]*Label
}

func (c cloner) list(list []*Stmt) (copies []*Stmt) {
	for _, original := range list {
		s := *original
		for _, target := range s.Lhs {
			if v := target.Var(); v != nil && s.Defines() {
				c.vars[v] = new(*v)
			}
		}
		if s.Label != nil && s.Kind != Break && s.Kind != Continue {
			c.labels[s.Label] = new(*s.Label)
		}
		if own := c.labels[s.Label]; own != nil {
			s.Label = own
		}
		s.Lhs, s.Rhs = slices.Clone(s.Lhs), slices.Clone(s.Rhs)
		s.Rewrite(func(e *Expr) *Expr {
			if own := c.vars[e.Var()]; own != nil {
				return &Expr{Op: own, Type: e.Type, Effects: e.Effects, Safe: e.Safe, Wrapped: e.Wrapped}
			}
			return e
		})
		s.Head, s.Body, s.Else, s.Post = c.list(s.Head), c.list(s.Body), c.list(s.Else), c.list(s.Post)
		copies = append(copies, &s)
	}
	return copies
}

// Hoist returns a variable that a list defines as value, and adds one if there is none.
func Hoist(list *[]*Stmt, value *Expr, name string, synonyms ...string) *Expr {
	for _, s := range *list {
		if len(s.Lhs) == 1 && s.Defines() && s.Lhs[0].Var() != nil && s.Lhs[0].Var().Source == nil && Equal(s.Rhs[0], value) {
			return s.Lhs[0]
		}
	}
	v := NewVar(value.Type, name, synonyms...)
	*list = append(*list, Define(v, value))
	return v.Ref()
}
