package chain

import (
	"go/ast"
	"slices"

	"github.com/commopt/commopt/analyzer/internal/view"
)

// A Mark is a call of a method of rt.Chain, which goes before a statement.
type Mark struct {
	Stmt   ast.Stmt
	Method string
	// Deferred says that the call is deferred after the statement, and so runs before what that defers.
	Deferred bool
}

// A Marked is a function that needs an rt.Chain.
type Marked struct {
	Body  *ast.BlockStmt
	Marks []Mark
}

// Marks returns the functions that have to be changed.
func (p *Program) Marks() (all []Marked) {
	called := make(map[ast.Node]bool) // while blocks are being put off
	marked := make(map[ast.Node]int)
	work := slices.Clone(p.roots)
	var held func(function ast.Node)
	held = func(function ast.Node) {
		if !called[function] && p.leads[function] {
			if called[function], work = true, append(work, function); !p.canMark(function) {
				eachCall(view.BodyOf(function), func(call *ast.CallExpr) { p.eachCallee(call, held) })
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		if !p.canMark(f) {
			continue
		}
		m := &marker{Program: p, called: called[f], held: held}
		entry := paused
		if m.called {
			entry = inherited
		}
		m.list(view.BodyOf(f).List, entry)
		if marked[f] == 0 {
			all = append(all, Marked{Body: view.BodyOf(f)})
			marked[f] = len(all)
		}
		all[marked[f]-1].Marks = m.marks
	}
	return slices.DeleteFunc(all, func(m Marked) bool { return m.Marks == nil })
}

// A state is a set of what the runtime may be doing at a place.
type state uint8

const (
	paused state = 1 << iota
	begun
	inherited // whatever the caller has it do

	unknown = paused | begun | inherited
)

type marker struct {
	*Program
	called bool
	held   func(callee ast.Node)
	marks  []Mark
	loops  int  // around the statement, that run blocks
	muted  bool // a loop around it is not quiet between its trips
}

func (m *marker) list(list []ast.Stmt, s state) state {
	for _, stmt := range list {
		s = m.stmt(stmt, s)
	}
	return s
}

func (m *marker) stmt(outer ast.Stmt, s state) state {
	stmt := unlabeled(outer)
	header, bodies := partsOf(stmt)
	loud := m.stopInHeader(stmt, header) != nil
	_, defers := stmt.(*ast.DeferStmt)
	switch {
	case loud && s != paused:
		m.marks, s = append(m.marks, Mark{Stmt: outer, Method: "Pause"}), paused
	case loud || m.muted || !slices.ContainsFunc(header, m.runsBlocks):
	case m.loops > 0 && s != begun:
		m.marks, s = append(m.marks, Mark{Stmt: outer, Method: "Begin"}), begun
	case m.called && s&paused != 0:
		m.marks, s = append(m.marks, Mark{Stmt: outer, Method: "End"}), inherited
	}
	if defers && (loud || m.runsBlocks(stmt)) {
		m.marks = append(m.marks, Mark{Stmt: outer, Method: "Pause", Deferred: true})
	}
	for k := 0; k < len(header) && (s != paused || isLoop(stmt) && !loud); k++ {
		eachCall(header[k], func(call *ast.CallExpr) { m.eachCallee(call, m.held) })
	}
	if bodies == nil {
		return s
	}
	if isLoop(stmt) {
		defer func(loops int, muted bool) { m.loops, m.muted = loops, muted }(m.loops, m.muted)
		if m.muted = m.muted || loud; m.runsBlocks(stmt) {
			m.loops++
		}
	}
	// A jump may come from anywhere in it, and so may the next trip or case.
	entry := s
	if _, isBranch := stmt.(*ast.IfStmt); !isBranch && !m.muted && m.runsBlocks(stmt) {
		entry = unknown
	} else if !isBranch {
		entry |= paused
	}
	after := entry
	for _, body := range bodies {
		after |= m.list(body, entry)
	}
	return after
}

func unlabeled(stmt ast.Stmt) ast.Stmt {
	if labeled, ok := stmt.(*ast.LabeledStmt); ok {
		return unlabeled(labeled.Stmt)
	}
	return stmt
}

func (p *Program) stopInHeader(stmt ast.Stmt, header []ast.Node) *Stop {
	switch stmt.(type) {
	case *ast.RangeStmt, *ast.SelectStmt:
		if reason := p.noiseOf(p.infoAt(stmt), stmt); reason != "" {
			return &Stop{stmt.Pos(), reason}
		}
	}
	return p.stopIn(header...)
}

// partsOf returns the lists of statements in a statement, and all else that it runs.
func partsOf(stmt ast.Stmt) (header []ast.Node, bodies [][]ast.Stmt) {
	add := func(parts ...ast.Node) {
		for _, part := range parts {
			if part != nil {
				header = append(header, part)
			}
		}
	}
	clauses := func(body *ast.BlockStmt) {
		for _, clause := range body.List {
			switch c := clause.(type) {
			case *ast.CaseClause:
				for _, e := range c.List {
					add(e)
				}
				bodies = append(bodies, c.Body)
			case *ast.CommClause:
				add(c.Comm)
				bodies = append(bodies, c.Body)
			}
		}
	}
	switch s := stmt.(type) {
	case *ast.BlockStmt:
		bodies = append(bodies, s.List)
	case *ast.IfStmt:
		if add(s.Init, s.Cond); s.Else != nil {
			more, arms := partsOf(s.Else)
			add(more...)
			bodies = arms
		}
		bodies = slices.Insert(bodies, 0, s.Body.List)
	case *ast.ForStmt:
		add(s.Init, s.Cond, s.Post)
		bodies = append(bodies, s.Body.List)
	case *ast.RangeStmt:
		add(s.X, s.Key, s.Value)
		bodies = append(bodies, s.Body.List)
	case *ast.SwitchStmt:
		add(s.Init, s.Tag)
		clauses(s.Body)
	case *ast.TypeSwitchStmt:
		add(s.Init, s.Assign)
		clauses(s.Body)
	case *ast.SelectStmt:
		clauses(s.Body)
	default:
		add(stmt)
	}
	return header, bodies
}
