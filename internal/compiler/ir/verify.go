package ir

import (
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"
)

// Verify returns the invariants that k breaks, of those that hold at its Stage.
// Tests call it after every pass.
//
// At every stage, each node has the operands and the payload of its kind, a statement
// is in one place only, a variable is defined once and used only where that definition
// is in scope, one that is assigned is marked so, and a jump is inside its target.
func (k *Kernel) Verify() error {
	v := &verifier{Kernel: k, at: new(Stmt), progress: make(map[*Transfer]StepKind)}
	v.start(inBody, make(map[*Var]bool))
	for _, param := range k.params() {
		v.define(param)
	}
	v.stmts(k.Prologue)
	v.exprs(slices.Concat(k.Assumed, k.Agreed))
	if k.Stage >= Cut {
		v.steps(k.Steps)
	} else {
		v.stmts(k.Body)
	}
	return errors.Join(v.faults...)
}

// A context is the kind of code that a statement is in.
type context uint8

const (
	inBody context = iota
	inLoop
	inInspector
	inWorklist
)

type verifier struct {
	*Kernel
	faults   []error
	at       *Stmt
	progress map[*Transfer]StepKind // Request, and then Wait

	context context
	states  int
	visible map[*Var]bool
	defined map[*Var]bool
	seen    map[*Stmt]bool
	around  []*Stmt // the loops and scopes
	inText  bool    // where the text declares variables
}

func (v *verifier) start(c context, visible map[*Var]bool) {
	v.context, v.visible, v.defined, v.seen = c, visible, make(map[*Var]bool), make(map[*Stmt]bool)
}

func (v *verifier) require(holds bool, format string, args ...any) bool {
	if !holds {
		v.faults = append(v.faults, fmt.Errorf("%s: %s", v.at.Pos, fmt.Sprintf(format, args...)))
	}
	return holds
}

func (v *verifier) define(x *Var) {
	v.require(!v.defined[x], "%s is defined twice", x.Name)
	v.defined[x], v.visible[x] = true, true
}

// scoped runs check, and forgets the variables that it defines.
func (v *verifier) scoped(check func()) {
	outer := v.visible
	v.visible = maps.Clone(outer)
	check()
	v.visible = outer
}

func (v *verifier) stmts(list []*Stmt) {
	for _, s := range list {
		if v.header(s) {
			v.inside(s)
		}
	}
}

// header checks s without the statements inside it, and reports whether it has the shape of its kind.
func (v *verifier) header(s *Stmt) bool {
	v.at = s
	if !v.require(!v.seen[s], "one %s is in two places", stmtNames[s.Kind]) || !v.require(wellShaped(s), "malformed %s", stmtNames[s.Kind]) {
		return false
	}
	v.seen[s] = true
	v.require(v.allows(s.Kind), "%s does not belong here", stmtNames[s.Kind])
	switch s.Kind {
	case Break, Continue:
		inside := slices.ContainsFunc(v.around, func(outer *Stmt) bool { return outer.Target == s.Target && (s.Kind == Break || outer.IsLoop()) })
		v.require(inside, "%s is not inside %s", stmtNames[s.Kind], s.Target.Name)
	case Goto, Await, SyncAt:
		v.require(s.State < v.states, "there is no state %d", s.State)
	case Want:
		v.exprs(slices.Concat(s.Rhs[0].Indices(), s.Rhs[1:]))
		return true
	}
	v.exprs(s.Rhs)
	for _, target := range s.Lhs {
		if x := target.AsVar(); !s.Defines() {
			v.expr(target)
			if root := target.Root(); root != nil {
				v.require(root.Mutated || root.Escapes, "%s is assigned, and not marked as mutated", root.Name)
			}
		} else if x != nil && s.Kind != Range {
			v.define(x)
		}
	}
	return true
}

func (v *verifier) inside(s *Stmt) {
	if s.IsLoop() || s.Kind == Scope {
		v.around = append(v.around, s)
		defer func() { v.around = v.around[:len(v.around)-1] }()
	}
	for _, list := range s.Lists() {
		if len(*list) > 0 {
			v.scoped(func() { v.defineCounters(s); v.stmts(*list) })
		}
	}
}

func (v *verifier) defineCounters(s *Stmt) {
	for _, target := range s.Lhs {
		if x := target.AsVar(); x != nil {
			v.define(x)
		}
	}
}

func wellShaped(s *Stmt) bool {
	lhs, rhs := len(s.Lhs), len(s.Rhs)
	hasBody := s.Kind == If || s.IsLoop() || s.Kind == Scope
	hasTarget := hasBody && s.Kind != If || s.Kind == Break || s.Kind == Continue
	if len(s.Body) > 0 && !hasBody || len(s.Else) > 0 && s.Kind != If || len(s.Post) > 0 && s.Kind != For || hasTarget != (s.Target != nil) {
		return false
	}
	switch s.Kind {
	case Assign:
		if s.Op == token.INC || s.Op == token.DEC {
			return lhs == 1 && rhs == 0
		}
		return lhs > 0 && (rhs == 1 || rhs == lhs)
	case Declare:
		return lhs == 1 && rhs == 0 && s.Lhs[0].Kind == Local
	case Eval, If, Await:
		return lhs == 0 && rhs == 1
	case For:
		return lhs == 0 && rhs <= 1
	case Range:
		return lhs <= 2 && rhs == 1
	case Want:
		return lhs == 0 && rhs > 0 && s.Rhs[0].Kind == Touch
	}
	return lhs == 0 && rhs == 0
}

func (v *verifier) allows(kind StmtKind) bool {
	switch kind {
	case Sync:
		return v.context == inBody
	case Want, Trip:
		return v.context == inInspector
	case Goto, Await, SyncAt, Finish:
		return v.context == inWorklist
	}
	return true
}

func (v *verifier) exprs(list []*Expr) {
	for _, e := range list {
		v.expr(e)
	}
}

func (v *verifier) expr(e *Expr) {
	if !v.require(e.wellShaped(), "malformed expression of kind %d, with %d operands", e.Kind, len(e.Args)) {
		return
	}
	operands := e.Args
	switch e.Kind {
	case Local:
		v.require(v.inText || v.inScope(e.AsVar()), "%s is used outside its scope", e)
	case Closure:
		defer func(inText bool) { v.inText = inText }(v.inText)
		v.inText = true
	case Inline:
		v.require(v.Stage < Flat, "%s is still an expression", e)
		at := v.at
		v.stmts(e.Body())
		v.at = at
	case Touch:
		if v.access(e); v.context != inBody {
			operands = e.Evaluated()
		}
	}
	v.exprs(operands)
}

func (e *Expr) wellShaped() bool {
	if e.Payload != nil && !e.Payload.isFor(e.Kind) || e.Source.Text != nil && len(e.Source.Text) != len(e.Args)+1 {
		return false
	}
	has, written, n := e.Payload != nil, e.Source.Text != nil, len(e.Args)
	switch e.Kind {
	case Local, Constant:
		return has && n == 0
	case Outer:
		return has && written && n == 0
	case Unary, Convert:
		return has && n == 1
	case Field:
		return has && written && n == 1
	case Binary:
		return has && n == 2
	case Index:
		return n == 2
	case Composite, Call:
		return has && written
	case Builtin, Inline, Compiled:
		return has
	case Element:
		return n > 1
	case Touch:
		return has && n > e.AsAccess().Dims
	}
	return written || e.Kind == Underscore || e.Kind == Line
}

func (v *verifier) inScope(x *Var) bool {
	// Until variables are spilled, a loop may use those of an earlier one.
	return v.visible[x] || v.Stage == Cut && !x.Shared || slices.Contains(v.Spilled, x)
}
