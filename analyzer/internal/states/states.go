// Package states rewrites statements as numbered states, for a worklist. A thread can then stop before a read
// or at a Sync, and later go on from there. Only the statements around those points are taken apart.
package states

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

type stateMachine struct {
	scope  *scope.Scope
	states [][]*ir.Stmt
	number []int // of each mark's state, once it is placed
	used   []bool
	exits  map[*ir.Label]int
	nexts  map[*ir.Label]int
}

// Of returns the states of a body, whose variables belong to a scope.
func Of(body []*ir.Stmt, there *scope.Scope) [][]*ir.Stmt {
	body = ir.Extractor{NewVar: there.NewVar, Reads: func(a *ir.Access) bool { return a.Route == ir.Awaited }}.List(body)
	m := &stateMachine{scope: there, states: make([][]*ir.Stmt, 1), exits: make(map[*ir.Label]int), nexts: make(map[*ir.Label]int)}
	m.list(body)
	m.emit(&ir.Stmt{Kind: ir.Finish})
	for _, state := range m.states {
		ir.Each(state, func(s *ir.Stmt) {
			if s.Kind == ir.Goto || s.Kind == ir.Await || s.Kind == ir.SyncAt {
				s.State = m.number[s.State]
			}
		})
	}
	return m.states
}

func stops(s *ir.Stmt) bool { return s.Kind == ir.Sync || ir.Takes(ir.Awaited)(s) }

func (m *stateMachine) mark() int {
	m.number, m.used = append(m.number, 0), append(m.used, false)
	return len(m.number) - 1
}

func (m *stateMachine) jump(kind ir.StmtKind, mark int) *ir.Stmt {
	m.used[mark] = true
	return &ir.Stmt{Kind: kind, State: mark}
}

func (m *stateMachine) current() []*ir.Stmt { return m.states[len(m.states)-1] }

func (m *stateMachine) emit(s *ir.Stmt) {
	if !ir.Ends(m.current()) {
		m.states[len(m.states)-1] = append(m.current(), s)
	}
}

// place starts the state of a mark, if anything jumps there or will.
func (m *stateMachine) place(mark int) {
	if !m.used[mark] {
		return
	}
	if len(m.current()) > 0 {
		m.emit(m.jump(ir.Goto, mark))
		m.states = append(m.states, nil)
	}
	m.number[mark] = len(m.states) - 1
}

func (m *stateMachine) list(list []*ir.Stmt) {
	for _, s := range list {
		if ir.Ends(m.current()) {
			return
		}
		if s.Init = false; !s.Any(stops) {
			m.emit(m.redirected(s))
			continue
		}
		switch s.Kind {
		case ir.Sync:
			resume := m.mark()
			m.emit(m.jump(ir.SyncAt, resume).At(s))
			m.place(resume)
		case ir.If:
			m.branch(s)
		case ir.Scope:
			m.exits[s.Target] = m.mark()
			m.list(s.Body)
			m.place(m.exits[s.Target])
		case ir.Range:
			m.list(m.counted(s))
		case ir.For:
			m.loop(s)
		default:
			await := m.jump(ir.Await, m.mark()).At(s)
			await.Rhs, await.Comments, s.Comments = s.Rhs, s.Comments, nil
			m.place(await.State)
			m.emit(await)
			m.emit(s)
		}
	}
}

// redirected turns the jumps out of a statement that stays whole into changes of state.
func (m *stateMachine) redirected(s *ir.Stmt) *ir.Stmt {
	ir.Each([]*ir.Stmt{s}, func(jump *ir.Stmt) {
		marks := map[ir.StmtKind]map[*ir.Label]int{ir.Break: m.exits, ir.Continue: m.nexts}[jump.Kind]
		if mark, ok := marks[jump.Target]; ok {
			*jump = *m.jump(ir.Goto, mark).At(jump)
		}
	})
	return s
}

func (m *stateMachine) unless(test *ir.Expr, mark int, at *ir.Stmt) {
	m.emit(&ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{ir.Not(test)}, Body: []*ir.Stmt{m.jump(ir.Goto, mark)}, Pos: at.Pos, Comments: at.Comments})
}

func (m *stateMachine) branch(s *ir.Stmt) {
	otherwise, end := m.mark(), m.mark()
	m.unless(s.Rhs[0], otherwise, s)
	m.list(s.Body)
	if len(s.Else) > 0 && !ir.Ends(m.current()) {
		m.emit(m.jump(ir.Goto, end))
	}
	m.place(otherwise)
	m.list(s.Else)
	m.place(end)
}

func (m *stateMachine) loop(s *ir.Stmt) {
	head, next, exit := m.mark(), m.mark(), m.mark()
	m.exits[s.Target], m.nexts[s.Target], m.used[head] = exit, next, true
	m.place(head)
	if len(s.Rhs) > 0 {
		m.unless(s.Rhs[0], exit, s)
	}
	m.list(s.Body)
	m.place(next)
	m.list(s.Post)
	m.emit(m.jump(ir.Goto, head))
	m.place(exit)
}

// counted rewrites a range as a loop whose position is in a variable.
func (m *stateMachine) counted(s *ir.Stmt) []*ir.Stmt {
	over := s.Rhs[0]
	if !ir.Countable(over.Type) {
		ir.Refuse(s.Pos, "range over a slice or an integer", "a loop over %s, which cannot be resumed, has a Sync or a read that needs rounds", over)
	}
	integer := types.Type(types.Typ[types.Int])
	items := m.scope.NewVar("items", types.Default(over.Type))
	count := ir.Ref(items)
	if ir.IsBasic(ir.Core(over.Type), types.IsInteger) {
		items.Name, integer = "count", items.Type
	} else {
		count = &ir.Expr{Kind: ir.Builtin, Payload: ir.BuiltinName(m.scope.Builtin("len", s.Pos)), Args: []*ir.Expr{count}, Type: integer}
	}
	if over.Kind == ir.Constant {
		over = ir.Conversion(over, items.Type, items.TypeText)
	}
	position := ir.Ref(m.scope.NewVar("trip", integer))
	position.AsVar().Mutated = true

	var body []*ir.Stmt
	for k, target := range s.Lhs {
		if value := position; target.AsVar() != nil {
			if k == 1 {
				value = ir.Indexing(ir.Ref(items), position, target.Type)
			}
			body = append(body, ir.Define(target.AsVar(), value).At(s))
		}
	}
	return []*ir.Stmt{
		ir.Define(items, over).At(s),
		(&ir.Stmt{Kind: ir.Declare, Lhs: []*ir.Expr{position}}).At(s),
		(&ir.Stmt{
			Kind: ir.For, Target: s.Target, Comments: s.Comments, Rhs: []*ir.Expr{ir.Operation(position, token.LSS, count)},
			Body: slices.Concat(body, s.Body), Post: []*ir.Stmt{(&ir.Stmt{Kind: ir.Assign, Op: token.INC, Lhs: []*ir.Expr{position}}).At(s)},
		}).At(s),
	}
}
