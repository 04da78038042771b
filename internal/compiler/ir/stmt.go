package ir

import (
	"go/token"
	"slices"
)

// StmtKind classifies a statement.
type StmtKind uint8

// The kinds of statement. A switch has become Ifs.
const (
	Assign   StmtKind = iota // Lhs Op Rhs; Op is :=, =, an operator with =, ++ or --
	Declare                  // Lhs[0], zeroed
	Eval                     // Rhs[0], for its effects
	If                       // Rhs[0], Body, Else
	For                      // Rhs[0] if any, Body, Post
	Range                    // Lhs := range Rhs[0], Body
	Scope                    // Body, which a Break can leave
	Break                    // Target
	Continue                 // Target
	Return                   // ends the thread
	Sync

	Want   // in an inspector: record the indices of the read Rhs[0], and keep Rhs[1] if any
	Trip   // in an inspector: count a trip of a loop that may not end
	Goto   // in a worklist: go on at State
	Await  // in a worklist: unless the read Rhs[0] is at hand, suspend at State
	SyncAt // in a worklist: go on at State in the next phase
	Finish // in a worklist: the thread has run all of it
)

// A Stmt is a Go statement.
type Stmt struct {
	Kind     StmtKind
	Op       token.Token
	Lhs, Rhs []*Expr
	Body     []*Stmt
	Else     []*Stmt
	Post     []*Stmt
	Target   *Label // that a jump leaves, or that names this loop or Scope
	State    int

	Row *RowLoop // for some Ranges

	// Init marks the statement before a For that belongs in its header.
	Init bool

	Pos      token.Position // where it was written
	Site     token.Position // the block's own statement that it came from
	Comments []string
}

// A RowLoop is a Range over a slice, every trip of which makes some streamed reads.
type RowLoop struct {
	Reads []*Access
	// Kept is a field of the slice's elements that the first read's inspector keeps beside its slots.
	Kept     *Expr
	KeptType string
}

// A Label stands for a loop or Scope, through all the copies made of it.
type Label struct{ Name string }

// Define returns "v := value".
func Define(v *Var, value *Expr) *Stmt {
	return &Stmt{Kind: Assign, Op: token.DEFINE, Lhs: []*Expr{Ref(v)}, Rhs: []*Expr{value}}
}

// Store returns "target = value".
func Store(target, value *Expr) *Stmt {
	return &Stmt{Kind: Assign, Op: token.ASSIGN, Lhs: []*Expr{target}, Rhs: []*Expr{value}}
}

// At gives s the positions of another statement, and returns it.
func (s *Stmt) At(other *Stmt) *Stmt {
	s.Pos, s.Site = other.Pos, other.Site
	return s
}

// IsLoop reports whether s repeats its body.
func (s *Stmt) IsLoop() bool { return s.Kind == For || s.Kind == Range }

// Defines reports whether s declares the variables on its left.
func (s *Stmt) Defines() bool {
	return s.Kind == Declare || s.Kind == Range || s.Kind == Assign && s.Op == token.DEFINE
}

// Lists returns the statement lists inside s.
func (s *Stmt) Lists() [3]*[]*Stmt { return [3]*[]*Stmt{&s.Body, &s.Else, &s.Post} }

// EachExpr visits the expressions of s itself, at any depth.
func (s *Stmt) EachExpr(visit func(*Expr)) {
	for _, list := range [2][]*Expr{s.Lhs, s.Rhs} {
		for _, e := range list {
			e.Each(visit)
		}
	}
}

// HasExpr reports whether an expression of s itself satisfies f.
func (s *Stmt) HasExpr(f func(*Expr) bool) bool {
	has := func(e *Expr) bool { return e.Any(f) }
	return slices.ContainsFunc(s.Lhs, has) || slices.ContainsFunc(s.Rhs, has)
}

// Effects returns the effects of s, without the statements inside it.
func (s *Stmt) Effects() (all Effects) {
	s.EachExpr(func(e *Expr) { all |= e.Effects })
	for _, target := range s.Lhs {
		if v := target.Root(); target.Kind != Underscore && (v == nil || v.Escapes) {
			all |= Writes
		}
	}
	all |= s.Hazard()
	switch s.Kind {
	case Sync:
		all |= Syncs
	case Range:
		all |= RangeEffects(s.Rhs[0].Type)
	}
	return all
}

// Hazard returns Panics if the operator of an assignment can.
func (s *Stmt) Hazard() Effects {
	if s.Op < token.ADD_ASSIGN || s.Op > token.AND_NOT_ASSIGN {
		return 0
	}
	return Operation(s.Lhs[0], Operator(s.Op), s.Rhs[0]).Hazard()
}

// Operator returns the operator of an assignment such as +=.
func Operator(assign token.Token) token.Token { return assign - token.ADD_ASSIGN + token.ADD }

// Any reports whether s or a statement inside it satisfies f.
func (s *Stmt) Any(f func(*Stmt) bool) bool {
	return f(s) || Any(s.Body, f) || Any(s.Else, f) || Any(s.Post, f)
}

// Any reports whether a statement of the list, at any depth, satisfies f.
func Any(list []*Stmt, f func(*Stmt) bool) bool {
	return slices.ContainsFunc(list, func(s *Stmt) bool { return s.Any(f) })
}

// Each visits the statements of a list, each before those inside it.
func Each(list []*Stmt, visit func(*Stmt)) {
	Any(list, func(s *Stmt) bool { visit(s); return false })
}

// EachExpr visits every expression of a list.
func EachExpr(list []*Stmt, visit func(*Expr)) { Each(list, func(s *Stmt) { s.EachExpr(visit) }) }

// Is returns the test for a kind of statement.
func Is(kind StmtKind) func(*Stmt) bool { return func(s *Stmt) bool { return s.Kind == kind } }

// Leaves returns the test for a jump to a label.
func Leaves(kind StmtKind, target *Label) func(*Stmt) bool {
	return func(s *Stmt) bool { return s.Kind == kind && s.Target == target }
}

// Ends reports whether control never reaches the end of a list.
func Ends(list []*Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1]; s.Kind {
	case Break, Continue, Return, Goto, SyncAt, Finish:
		return true
	case Eval:
		return s.Rhs[0].IsBuiltin("panic")
	case If:
		return Ends(s.Body) && Ends(s.Else)
	case For:
		return len(s.Rhs) == 0 && !Any(s.Body, Leaves(Break, s.Target))
	case Scope:
		return Ends(s.Body) && !Any(s.Body, Leaves(Break, s.Target))
	}
	return false
}

// Scoped returns body, in which a Break of label goes to its end. Where it
// can, it says so with if and else instead of a Scope.
func Scoped(label *Label, body []*Stmt, at *Stmt) []*Stmt {
	body = withoutTailBreaks(label, body)
	if !Any(body, Leaves(Break, label)) {
		return body
	}
	return []*Stmt{(&Stmt{Kind: Scope, Target: label, Body: body}).At(at)}
}

func withoutTailBreaks(label *Label, list []*Stmt) []*Stmt {
	for k, s := range list {
		if s.Kind == Break && s.Target == label {
			return list[:k]
		}
		if s.Kind != If || !s.Any(Leaves(Break, label)) {
			continue
		}
		switch rest := list[k+1:]; {
		case Ends(s.Body):
			s.Else = slices.Concat(s.Else, rest)
		case Ends(s.Else):
			s.Body = slices.Concat(s.Body, rest)
		case len(rest) > 0:
			continue
		}
		s.Body, s.Else = withoutTailBreaks(label, s.Body), withoutTailBreaks(label, s.Else)
		return list[:k+1]
	}
	// To leave the last statement is to leave the list.
	if n := len(list) - 1; n >= 0 && (list[n].IsLoop() || list[n].Kind == Scope) {
		Each(list[n].Body, func(s *Stmt) {
			if s.Kind == Break && s.Target == label {
				s.Target = list[n].Target
			}
		})
	}
	return list
}

// JumpsOut reports whether control can leave a list other than at its end.
func JumpsOut(list []*Stmt) bool { return jumpsOut(list, make(map[*Label]bool)) }

func jumpsOut(list []*Stmt, inside map[*Label]bool) bool {
	return Any(list, func(s *Stmt) bool {
		if s.IsLoop() || s.Kind == Scope {
			inside[s.Target] = true
		}
		return s.Kind == Return || (s.Kind == Break || s.Kind == Continue) && !inside[s.Target] ||
			s.HasExpr(func(e *Expr) bool { return jumpsOut(e.Body(), inside) })
	})
}
