package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/commopt/commopt/internal/compiler/ir"
)

// A jumpTarget is an enclosing statement that break or continue can name.
type jumpTarget struct {
	label     string
	exit      *ir.Label
	next      *ir.Label // nil for a switch
	nextLeave bool      // continue is a Break of next
}

func (l *lowerer) list(list []ast.Stmt) {
	for _, s := range list {
		if ir.Ends(*l.out) {
			return
		}
		l.stmt(s, "")
	}
}

func (l *lowerer) nested(list []ast.Stmt) []*ir.Stmt { return l.collect(func() { l.list(list) }) }

// moveTo makes s the statement that is being lowered.
func (l *lowerer) moveTo(s ast.Stmt) {
	at := &ir.Stmt{Pos: l.position(s), Site: l.at.Site, Comments: l.at.Comments}
	if l.own {
		at.Site = ir.AsWritten(at.Pos)
	}
	if !l.file.Model {
		for _, line := range l.file.Comments(s) {
			if !slices.Contains(at.Comments, line) {
				at.Comments = append(at.Comments, line)
			}
		}
	}
	l.at = at
}

func (l *lowerer) stmt(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	l.moveTo(s)
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		l.list(s.List)
	case *ast.LabeledStmt:
		l.stmt(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		l.emit(&ir.Stmt{Kind: ir.Eval, Rhs: []*ir.Expr{l.expr(s.X)}})
	case *ast.IncDecStmt:
		l.emit(&ir.Stmt{Kind: ir.Assign, Op: s.Tok, Lhs: []*ir.Expr{l.expr(s.X)}})
	case *ast.AssignStmt:
		l.assign(s.Lhs, s.Tok, s.Rhs, nil)
	case *ast.DeclStmt:
		l.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IfStmt:
		l.header(s, s.Init)
		branch := &ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{l.expr(s.Cond)}}
		l.emit(branch).Body = l.nested(s.Body.List)
		branch.Else = l.collect(func() { l.stmt(s.Else, "") })
	case *ast.SwitchStmt:
		l.switchStmt(s, label)
	case *ast.ForStmt:
		l.forStmt(s, label)
	case *ast.RangeStmt:
		l.rangeStmt(s, label)
	case *ast.BranchStmt:
		l.branch(s)
	case *ast.ReturnStmt:
		l.returnStmt(s)
	case *ast.DeferStmt:
		l.pushDeferred(s)
	case *ast.TypeSwitchStmt:
		l.opaqueStmt(s, "a type switch")
	default:
		l.opaqueStmt(s, "a select")
	}
}

// header lowers the simple statement that opens s.
func (l *lowerer) header(s, init ast.Stmt) {
	if init != nil {
		l.stmt(init, "")
		l.at = new(ir.Stmt).At(l.at)
		l.at.Pos = l.position(s)
	}
}

// assign lowers an assignment, or a declaration with values and perhaps a type.
func (l *lowerer) assign(lhs []ast.Expr, op token.Token, rhs []ast.Expr, declared ast.Expr) {
	s := &ir.Stmt{Kind: ir.Assign, Op: op}
	defined := func(e ast.Expr) *types.Var {
		id, _ := e.(*ast.Ident)
		v, _ := l.file.Info.Defs[id].(*types.Var)
		return v
	}
	if v := defined(lhs[0]); op == token.DEFINE && len(lhs) == 1 && v != nil && v.Name() != "_" && l.View.Variable(v).Fixed() && declared == nil {
		if result, ok := l.produce(rhs[0]); ok {
			l.bindings[v.Pos()] = binding{fn: result.fn}
			if result.fn == nil {
				l.emit(ir.Define(l.declare(lhs[0].(*ast.Ident)).AsVar(), l.convert(result.value, l.typeArgs.Substitute(v.Type()))))
			}
			return
		}
	}
	if op == token.DEFINE && len(lhs) == len(rhs) {
		lhs, rhs = slices.Clone(lhs), slices.Clone(rhs)
		for k := len(lhs) - 1; k >= 0; k-- {
			if v := defined(lhs[k]); v != nil && v.Name() != "_" && l.View.Variable(v).Fixed() {
				if t := l.delay(rhs[k]); t != nil && !types.IsInterface(v.Type()) {
					l.bindings[v.Pos()] = binding{fn: t}
					lhs, rhs = slices.Delete(lhs, k, k+1), slices.Delete(rhs, k, k+1)
				}
			}
		}
		if len(lhs) == 0 {
			return
		}
	}
	s.Rhs = l.exprs(rhs)
	s.Lhs = l.exprs(lhs)
	if op == token.DEFINE {
		isOld := func(e ast.Expr) bool { return defined(e) == nil && e.(*ast.Ident).Name != "_" }
		if slices.ContainsFunc(lhs, isOld) || declared != nil && len(lhs) != len(rhs) {
			s.Op = token.ASSIGN
			for k, e := range lhs {
				if defined(e) != nil && s.Lhs[k].AsVar() != nil {
					s.Lhs[k].AsVar().Mutated = true
					l.emitDeclare(s.Lhs[k])
				}
			}
		} else if declared != nil {
			for k := range s.Rhs {
				s.Rhs[k] = l.convert(s.Rhs[k], l.typeOf(declared))
			}
		}
	}
	l.emit(s)
}

func (l *lowerer) declaration(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			obj := l.file.Info.Defs[spec.Name].(*types.TypeName)
			if l.Oracle.Revealed(obj) {
				l.refuse(spec, "declare it at package level", "the local type %s goes into an interface, where a copy of it would be another type", spec.Name.Name)
			}
			if len(l.typeArgs) > 0 || !l.Scope.DeclareType(obj) {
				l.refuse(spec, "declare it at package level", "the local type %s cannot be moved to the block", spec.Name.Name)
			}
		case *ast.ValueSpec:
			if d.Tok == token.CONST {
				continue // its uses are replaced by its value
			}
			var names []ast.Expr
			for _, name := range spec.Names {
				if names = append(names, name); spec.Values == nil {
					l.emitDeclare(l.declare(name))
				}
			}
			if spec.Values != nil {
				l.assign(names, token.DEFINE, spec.Values, spec.Type)
			}
		}
	}
}

func (l *lowerer) withJumps(target jumpTarget, lower func()) []*ir.Stmt {
	f := l.frame
	defer func(jumps []jumpTarget) { f.jumps = jumps }(f.jumps)
	f.jumps = append(slices.Clip(f.jumps), target)
	return l.collect(lower)
}

func (l *lowerer) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		l.refuse(s, "use a loop, or a labelled break", "a thread uses goto")
	}
	for _, t := range slices.Backward(l.jumps) {
		switch {
		case s.Label != nil && s.Label.Name != t.label, s.Tok == token.CONTINUE && t.next == nil:
			continue
		case s.Tok == token.BREAK:
			l.emit(&ir.Stmt{Kind: ir.Break, Target: t.exit})
		case t.nextLeave:
			l.emit(&ir.Stmt{Kind: ir.Break, Target: t.next})
		default:
			l.emit(&ir.Stmt{Kind: ir.Continue, Target: t.next})
		}
		return
	}
}

func (l *lowerer) returnStmt(s *ast.ReturnStmt) {
	if l.thread {
		l.emit(&ir.Stmt{Kind: ir.Return})
		return
	}
	if s.Results != nil {
		values := l.exprs(s.Results)
		if !slices.EqualFunc(values, l.results, func(a, b *ir.Expr) bool { return a.AsVar() == b.AsVar() }) {
			l.emit(&ir.Stmt{Kind: ir.Assign, Op: token.ASSIGN, Lhs: slices.Clone(l.results), Rhs: values})
		}
	}
	l.emit(&ir.Stmt{Kind: ir.Break, Target: l.exit})
}

// switchStmt writes a switch as a chain of ifs.
func (l *lowerer) switchStmt(s *ast.SwitchStmt, label string) {
	l.header(s, s.Init)
	var tag *ir.Expr
	if s.Tag != nil {
		tag = l.temporary("tag", l.expr(s.Tag))
	}
	clauses := s.Body.List
	var body func(k int)
	body = func(k int) {
		list := clauses[k].(*ast.CaseClause).Body
		if n := len(list) - 1; n >= 0 {
			if jump, ok := list[n].(*ast.BranchStmt); ok && jump.Tok == token.FALLTHROUGH {
				l.list(list[:n])
				body(k + 1)
				return
			}
		}
		l.list(list)
	}
	var chain func(from int)
	chain = func(from int) {
		for k := from; k < len(clauses); k++ {
			if clause := clauses[k].(*ast.CaseClause); clause.List != nil {
				l.moveTo(clause)
				branch := l.emit(&ir.Stmt{Kind: ir.If, Rhs: []*ir.Expr{l.matches(tag, clause.List)}})
				branch.Body, branch.Else = l.collect(func() { body(k) }), l.collect(func() { chain(k + 1) })
				return
			}
		}
		if k := slices.IndexFunc(clauses, func(c ast.Stmt) bool { return c.(*ast.CaseClause).List == nil }); k >= 0 {
			body(k)
		}
	}
	exit := &ir.Label{Name: labelName(label, "cases")}
	l.emitScope(exit, l.withJumps(jumpTarget{label: label, exit: exit}, func() { chain(0) }))
}

func (l *lowerer) matches(tag *ir.Expr, cases []ast.Expr) (either *ir.Expr) {
	for _, test := range l.exprs(cases) {
		if tag != nil {
			test = ir.Operation(tag, token.EQL, test)
			test.Effects = test.Hazard()
		}
		if either != nil {
			test = ir.Operation(either, token.LOR, test)
		}
		either = test
	}
	return either
}

func labelName(given, otherwise string) string {
	if given != "" {
		return given
	}
	return otherwise
}
