package rewrite

import (
	"cmp"
	"fmt"
	"go/printer"
	"go/token"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"github.com/commopt/commopt/internal/compiler/loop"
)

// A codePrinter prints the loop IR, through a syntax tree in which the user's text has placeholders.
type codePrinter struct {
	placeholders
	marks  *marks
	kernel token.Position // of the block whose code this is
	from   origin         // of the statement that is being printed
	line   int            // of the last operand in it that has been marked, or else its own
}

func newCodePrinter(m *marks) *codePrinter {
	return &codePrinter{placeholders: placeholders{nonce: m.nonce}, marks: m, from: origin{counts: true}}
}

// statement returns the text of s, with its comments.
func (p *codePrinter) statement(s *loop.Stmt) string { return p.print(p.stmt(s)) }

// expressions returns the text of a list.
func (p *codePrinter) expressions(list ...*loop.Expr) string {
	texts := make([]string, len(list))
	for k, e := range list {
		texts[k] = p.operand(e, 0)
	}
	return strings.Join(texts, ", ")
}

// operand returns the text of e, where it has to bind as tightly as prec.
func (p *codePrinter) operand(e *loop.Expr, prec int) string {
	x := p.above(e, prec)
	if name, ok := x.(*dst.Ident); ok {
		return p.fill(name.Name)
	}
	return p.print(&dst.ExprStmt{X: &dst.CallExpr{Fun: dst.NewIdent("_"), Args: []dst.Expr{x}}}, "_(", ")")
}

// print returns the text of a statement, less any that it starts and ends with.
func (p *codePrinter) print(s dst.Stmt, ends ...string) string {
	s.Decorations().Before, s.Decorations().After = dst.NewLine, dst.NewLine
	function := &dst.FuncDecl{Name: dst.NewIdent("_"), Type: &dst.FuncType{}, Body: &dst.BlockStmt{List: []dst.Stmt{s}}}
	restorer := decorator.NewRestorer()
	file, err := restorer.RestoreFile(&dst.File{Name: dst.NewIdent("p"), Decls: []dst.Decl{function}})
	var printed strings.Builder
	if err == nil {
		err = (&printer.Config{Mode: printer.RawFormat}).Fprint(&printed, restorer.Fset, file)
	}
	if err != nil {
		panic(err) // the tree is this package's own, and the writer cannot fail
	}
	_, text, _ := strings.Cut(printed.String(), "{")
	text = strings.TrimSpace(text[:strings.LastIndexByte(text, '}')])
	if ends != nil {
		text = text[len(ends[0]) : len(text)-len(ends[1])]
	}
	return p.fill(text)
}

func (p *codePrinter) block(list []*loop.Stmt) *dst.BlockStmt {
	block := &dst.BlockStmt{}
	for _, s := range list {
		block.List = append(block.List, p.stmt(s))
	}
	if block.List == nil {
		block.Decs.Lbrace.Append("\n")
	}
	return block
}

// stmt returns s on a line of its own, after its label, comments and mark.
func (p *codePrinter) stmt(s *loop.Stmt) dst.Stmt {
	defer func(outer origin, line int) { p.from, p.line = outer, line }(p.from, p.line)
	p.from = p.originOf(s)
	p.line = p.from.Line
	bare := p.bare(s)
	decorations := bare.Decorations()
	decorations.Before, decorations.After = dst.NewLine, dst.NewLine
	decorations.Start.Append(s.Comments...)
	p.marks.before(bare, p.markOf(s))
	if _, isJump := bare.(*dst.BranchStmt); s.Label == nil || isJump {
		return bare
	}
	labeled := &dst.LabeledStmt{Label: dst.NewIdent(s.Label.Name), Stmt: bare}
	labeled.Decs.Before = dst.NewLine
	return labeled
}

var jumps = map[loop.Kind]token.Token{loop.Break: token.BREAK, loop.Continue: token.CONTINUE, loop.Fallthrough: token.FALLTHROUGH}

func (p *codePrinter) bare(s *loop.Stmt) dst.Stmt {
	switch s.Kind {
	case loop.Assign:
		return p.assignment(s, func(value *loop.Expr) dst.Expr { return p.marked(value, 0) })
	case loop.Declare:
		spec := &dst.ValueSpec{Names: []*dst.Ident{p.expr(s.Lhs[0]).(*dst.Ident)}, Type: p.placeholder(s.Lhs[0].Var().TypeText)}
		return &dst.DeclStmt{Decl: &dst.GenDecl{Tok: token.VAR, Specs: []dst.Spec{spec}}}
	case loop.Eval, loop.DeclareType:
		return &dst.ExprStmt{X: p.expr(s.Rhs[0])}
	case loop.If:
		return p.branch(s)
	case loop.For:
		return p.forLoop(s)
	case loop.Range:
		over := &dst.RangeStmt{X: p.inHeader(s.Rhs[0]), Body: p.block(s.Body)}
		if targets := append(p.exprs(s.Lhs), nil, nil); len(s.Lhs) > 0 {
			over.Key, over.Value, over.Tok = targets[0], targets[1], token.DEFINE
		}
		return over
	case loop.Scope:
		only := &dst.CaseClause{Body: p.block(s.Body).List}
		only.Decs.Before = dst.NewLine
		return &dst.SwitchStmt{Body: &dst.BlockStmt{List: []dst.Stmt{only}}}
	case loop.Switch:
		return &dst.SwitchStmt{Tag: p.expr(s.Rhs[0]), Body: p.block(s.Body)}
	case loop.Case:
		return &dst.CaseClause{List: p.exprs(s.Rhs), Body: p.block(s.Body).List}
	case loop.Break, loop.Continue, loop.Fallthrough:
		jump := &dst.BranchStmt{Tok: jumps[s.Kind]}
		if s.Label != nil {
			jump.Label = dst.NewIdent(s.Label.Name)
		}
		return jump
	case loop.Return:
		return &dst.ReturnStmt{Results: p.exprs(s.Rhs)}
	}
	panic(fmt.Sprintf("rewrite: the back end has left a statement of kind %d", s.Kind))
}

func (p *codePrinter) branch(s *loop.Stmt) dst.Stmt {
	defer func(outer origin) { p.from = outer }(p.from)
	branch := &dst.IfStmt{Cond: p.inHeader(s.Rhs[0]), Body: p.block(s.Body)}
	if len(s.Else) == 1 && s.Else[0].Kind == loop.If && s.Else[0].Chained {
		p.from = p.originOf(s.Else[0])
		p.line = p.from.Line
		p.marks.closing(branch.Body, p.markOf(s.Else[0]))
		branch.Else = p.branch(s.Else[0])
	} else if len(s.Else) > 0 {
		branch.Else = p.block(s.Else)
	}
	return branch
}

// forLoop prints the parts in the order of the text, as marks need.
func (p *codePrinter) forLoop(s *loop.Stmt) dst.Stmt {
	clause := func(list []*loop.Stmt) dst.Stmt {
		if len(list) == 0 {
			return nil
		} else if list[0].Kind != loop.Assign {
			return p.bare(list[0])
		}
		return p.assignment(list[0], p.inHeader)
	}
	f := &dst.ForStmt{Init: clause(s.Head)}
	if len(s.Rhs) > 0 {
		f.Cond = p.inHeader(s.Rhs[0])
	}
	f.Post, f.Body = clause(s.Post), p.block(s.Body)
	return f
}

func (p *codePrinter) assignment(s *loop.Stmt, operand func(*loop.Expr) dst.Expr) dst.Stmt {
	if len(s.Rhs) == 0 {
		return &dst.IncDecStmt{X: p.expr(s.Lhs[0]), Tok: s.Token}
	}
	assign := &dst.AssignStmt{Lhs: p.exprs(s.Lhs), Tok: s.Token}
	for _, value := range s.Rhs {
		assign.Rhs = append(assign.Rhs, operand(value))
	}
	return assign
}

// inHeader protects a composite literal, whose brace would start the body.
func (p *codePrinter) inHeader(e *loop.Expr) dst.Expr {
	if e.Any(func(part *loop.Expr) bool { text, ok := part.Op.(*loop.Opaque); return ok && text.Literal }) {
		return p.placeholder("(" + p.operand(e, 0) + ")")
	}
	return p.expr(e)
}

func (p *codePrinter) exprs(list []*loop.Expr) (nodes []dst.Expr) {
	for _, e := range list {
		nodes = append(nodes, p.expr(e))
	}
	return nodes
}

func precedence(e *loop.Expr) int {
	var prec int
	switch op := e.Op.(type) {
	case loop.Binary:
		prec = op.Token.Precedence()
	case loop.Unary:
		prec = token.UnaryPrec
	case loop.Const:
		prec = op.Prec
	case *loop.Opaque:
		prec = op.Prec
	}
	if prec == 0 {
		return token.HighestPrec
	}
	return prec
}

// above returns e as an operand that binds at least as tightly as prec.
func (p *codePrinter) above(e *loop.Expr, prec int) dst.Expr {
	if precedence(e) < prec {
		return &dst.ParenExpr{X: p.expr(e)}
	}
	return p.expr(e)
}

// wrapped is above for an operand that may start a line.
func (p *codePrinter) wrapped(e *loop.Expr, prec int) dst.Expr {
	x := p.marked(e, prec)
	if e.Wrapped {
		x.Decorations().Before = dst.NewLine
	}
	return x
}

// text returns a node for some source, which no operator before it can run into.
func (p *codePrinter) text(source string) dst.Expr {
	if token.IsIdentifier(source) {
		return dst.NewIdent(source)
	} else if source != "" && strings.Contains("+-*&^<", source[:1]) {
		source = " " + source
	}
	return p.placeholder(source)
}

func (p *codePrinter) expr(e *loop.Expr) dst.Expr {
	primary := func() dst.Expr { return p.above(e.Args[0], token.HighestPrec) }
	switch op := e.Op.(type) {
	case *loop.Var:
		return dst.NewIdent(op.Name)
	case loop.Blank:
		return dst.NewIdent("_")
	case loop.Const:
		return p.text(op.Text)
	case loop.Outer:
		return p.text(op.Text)
	case loop.Runtime:
		return p.text(op.Package + "." + op.Name)
	case loop.Line:
		return p.text("\n" + p.marks.at(origin{op.Pos, p.from.counts}))
	case loop.Binary:
		prec := op.Token.Precedence()
		return &dst.BinaryExpr{X: p.above(e.Args[0], prec), Op: op.Token, Y: p.wrapped(e.Args[1], prec+1)}
	case loop.Unary:
		if op.Token == token.MUL {
			return &dst.StarExpr{X: primary()}
		}
		return &dst.UnaryExpr{Op: op.Token, X: primary()}
	case loop.Convert:
		return &dst.CallExpr{Fun: p.text(op.To), Args: p.exprs(e.Args)}
	case loop.Select:
		selector := &dst.SelectorExpr{X: primary(), Sel: dst.NewIdent(op.Name)}
		if e.Wrapped {
			selector.Sel.Decs.Before = dst.NewLine
		}
		return selector
	case loop.Index, loop.Load:
		return &dst.IndexExpr{X: primary(), Index: p.expr(e.Args[1])}
	case loop.Prefix:
		return &dst.SliceExpr{X: primary(), High: p.expr(e.Args[1])}
	case loop.Call:
		call := &dst.CallExpr{Fun: primary()}
		for k, arg := range e.Args[1:] {
			if call.Args = append(call.Args, p.wrapped(arg, 0)); arg.Wrapped && k == len(e.Args)-2 {
				call.Args[k].Decorations().After = dst.NewLine
			}
		}
		return call
	case *loop.Func:
		return p.function(op)
	case *loop.Opaque:
		source := op.Text[0]
		for k, arg := range e.Args {
			prec := 0
			if k == 0 && (op.Part || op.Text[0] == "" && !op.Closure) || strings.HasPrefix(op.Text[k+1], ".At(") {
				prec = token.HighestPrec
			}
			if before := strings.TrimRight(source, " \t\n"); !op.Closure && (strings.HasSuffix(before, ",") || strings.HasSuffix(before, "(")) {
				if pos := p.advanceTo(arg); pos.IsValid() {
					source = before + "\n" + p.marks.at(origin{pos, p.from.counts})
				}
			}
			source += p.operand(arg, prec) + op.Text[k+1]
		}
		return p.text(source)
	}
	panic(fmt.Sprintf("rewrite: the back end has left %s", e))
}

func (p *codePrinter) function(f *loop.Func) dst.Expr {
	defer func(kernel token.Position, outer origin) { p.kernel, p.from = kernel, outer }(p.kernel, p.from)
	end := origin{Position: cmp.Or(f.Pos, p.from.Position)}
	if f.End.IsValid() {
		end = origin{f.End, true}
	}
	p.kernel = cmp.Or(f.Pos, p.kernel)
	p.from = origin{Position: p.kernel}
	literal := &dst.FuncLit{Type: &dst.FuncType{Func: true, Params: &dst.FieldList{Opening: true, Closing: true}}, Body: p.block(f.Body)}
	for _, v := range f.Params {
		literal.Type.Params.List = append(literal.Type.Params.List, &dst.Field{Names: []*dst.Ident{dst.NewIdent(v.Name)}, Type: p.text(v.TypeText)})
	}
	if len(literal.Body.List) == 0 {
		return literal
	}
	last := literal.Body.List[len(literal.Body.List)-1].Decorations()
	if f.Result != "" { // it only returns that, on one line
		literal.Type.Results, *last = &dst.FieldList{List: []*dst.Field{{Type: p.text(f.Result)}}}, dst.NodeDecs{}
	} else {
		p.marks.closing(literal.Body, end)
	}
	return literal
}
