package rewrite

import (
	"bytes"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"
	"github.com/dave/dst/dstutil"

	"github.com/commopt/commopt/analyzer/plan"
)

// raise adds a version of Go to the build constraint of a formatted file, which makes it the file's version.
func raise(source []byte, version string) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, group := range file.Comments {
		for _, c := range group.List {
			if !constraint.IsGoBuild(c.Text) || c.Pos() > file.Package {
				continue
			}
			own, err := constraint.Parse(c.Text)
			if err != nil {
				return nil, err
			}
			both := &constraint.AndExpr{X: &constraint.TagExpr{Tag: version}, Y: own}
			// Formatting brings any // +build lines into step.
			return format.Source(slices.Concat(source[:c.Pos()-file.FileStart], []byte("//go:build "+both.String()), source[c.End()-file.FileStart:]))
		}
	}
	return append([]byte("//go:build "+version+"\n\n"), source...), nil
}

// shareVariables keeps the meaning of the loops in a file that is raised past Go 1.22.
func (f *piece) shareVariables(fset *token.FileSet, tree *dst.File, d *decorator.Decorator) {
	if len(f.Language.Shared) == 0 {
		return
	}
	dstutil.Apply(tree, nil, func(c *dstutil.Cursor) bool {
		loop, _ := c.Node().(dst.Stmt)
		var label *dst.Ident
		if labeled, ok := loop.(*dst.LabeledStmt); ok {
			loop, label = labeled.Stmt, labeled.Label
		} else if _, ok := c.Parent().(*dst.LabeledStmt); ok {
			return true
		}
		switch loop.(type) {
		case *dst.ForStmt, *dst.RangeStmt:
			position := fset.Position(d.Ast.Nodes[loop].Pos())
			if shared, ok := f.Language.Shared[f.shift+position.Offset]; ok {
				position.Line += f.lines
				outer := *c.Node().Decorations()
				*loop.Decorations() = dst.NodeDecs{}
				replacement := f.share(loop, label, shared, strings.TrimSpace(f.marks.at(origin{position, true})))
				*replacement.Decorations() = outer
				c.Replace(replacement)
			}
		}
		return true
	})
}

// share returns a block that declares a loop's variables once, and then runs it. The package's doc shows how.
func (f *piece) share(loop dst.Stmt, label *dst.Ident, shared plan.SharedLoop, mark string) dst.Stmt {
	id := dst.NewIdent
	assign := func(op token.Token, targets []dst.Expr, values ...dst.Expr) dst.Stmt {
		return &dst.AssignStmt{Lhs: targets, Tok: op, Rhs: values}
	}
	marked := func(s dst.Stmt) dst.Stmt {
		if s.Decorations().Before = dst.NewLine; mark != "" {
			s.Decorations().Start.Append(mark)
		}
		return s
	}
	labeled := func(s dst.Stmt) dst.Stmt {
		if label == nil {
			return marked(s)
		}
		name := label.Name
		if shared.Entered { // the label stays outside for goto, and break and continue get another
			if name = f.unusedName(label.Name + "Loop"); !relabel(s, label.Name, name) {
				return marked(s)
			}
		}
		return &dst.LabeledStmt{Label: id(name), Stmt: marked(s)}
	}

	block := new(dst.BlockStmt)
	switch loop := loop.(type) {
	case *dst.ForStmt:
		block.List, loop.Init = []dst.Stmt{marked(loop.Init), labeled(loop)}, nil
	case *dst.RangeStmt:
		operand := f.unusedName("ranged")
		evaluate := assign(token.DEFINE, []dst.Expr{id(operand)}, loop.X)
		once := &dst.RangeStmt{Key: dst.Clone(loop.Key).(dst.Expr), Tok: token.DEFINE, X: id(operand)}
		if loop.Value != nil {
			once.Value = dst.Clone(loop.Value).(dst.Expr)
		}
		var inner dst.Stmt = loop
		if loop.Tok, loop.X = token.ASSIGN, id(operand); shared.Channel {
			next, open := f.unusedName("received"), f.unusedName("open")
			isTrue := &dst.BinaryExpr{X: id("0"), Op: token.EQL, Y: id("0")} // true may be hidden
			inner = &dst.ForStmt{
				Init: assign(token.DEFINE, []dst.Expr{id(next), id(open)}, dst.Clone(loop.Key).(dst.Expr), isTrue),
				Cond: id(open),
				Post: assign(token.ASSIGN, []dst.Expr{id(next), id(open)}, &dst.UnaryExpr{Op: token.ARROW, X: id(operand)}),
				Body: &dst.BlockStmt{List: []dst.Stmt{assign(token.ASSIGN, []dst.Expr{loop.Key}, id(next)), marked(loop.Body)}},
			}
		}
		once.Body = &dst.BlockStmt{List: []dst.Stmt{labeled(inner), &dst.BranchStmt{Tok: token.BREAK}}}
		block.List = []dst.Stmt{marked(evaluate), once}
	}
	if shared.Entered {
		return &dst.LabeledStmt{Label: label, Stmt: block}
	}
	return block
}

// relabel renames the target of a loop's break and continue statements, and reports whether it has any.
func relabel(loop dst.Stmt, from, to string) (found bool) {
	dst.Inspect(loop, func(n dst.Node) bool {
		if jump, ok := n.(*dst.BranchStmt); ok && jump.Tok != token.GOTO && jump.Label != nil && jump.Label.Name == from {
			jump.Label.Name, found = to, true
		}
		_, hasOwnLabels := n.(*dst.FuncLit)
		return !hasOwnLabels
	})
	return found
}

// unusedName returns one that neither the source nor the new code has.
func (f *file) unusedName(base string) string {
	name := base
	for n := 2; f.words[name] || bytes.Contains(f.Source, []byte(name)); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}
