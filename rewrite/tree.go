package rewrite

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/printer"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"
	"github.com/dave/dst/dstutil"
)

// render changes the user's syntax tree, with placeholders for the new code,
// which is text and is formatted with the whole.
func (f *piece) render() ([]byte, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, f.Name, f.text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	d := decorator.NewDecorator(fset)
	tree, err := d.DecorateFile(syntax)
	if err != nil {
		return nil, err
	}
	f.edit(fset.File(syntax.FileStart), syntax, d)
	f.label(fset.File(syntax.FileStart), tree, d)
	f.shareVariables(fset, tree, d)
	if f.first {
		f.addImports(tree)
	}

	restorer := decorator.NewRestorer()
	restored, err := restorer.RestoreFile(tree)
	if err != nil {
		return nil, err
	}
	var printed bytes.Buffer
	if err := (&printer.Config{Mode: printer.RawFormat}).Fprint(&printed, restorer.Fset, restored); err != nil {
		return nil, err
	}
	text := f.fill(printed.String())
	if f.last {
		text += "\n" + strings.Join(append(f.appended, f.Edits.Idle), "\n\n") + "\n"
	}
	formatted, err := format.Source([]byte(text))
	if !f.first {
		formatted = bytes.TrimPrefix(formatted, []byte(pieceHeader))
	} else if err == nil && f.Language.Version != "" {
		return raise(formatted, f.Language.Version)
	}
	return formatted, err
}

func (f *piece) edit(source *token.File, syntax *ast.File, d *decorator.Decorator) {
	lines := f.newLineMarker(source, d)
	statements := func(list []ast.Stmt, decorated *[]dst.Stmt) {
		*decorated = nil
		moved := make(map[int][]dst.Stmt) // by the offset of what they follow
		for _, s := range list {
			offset, own := f.shift+source.Offset(s.Pos()), d.Dst.Nodes[s].(dst.Stmt)
			add := func(text string, space dst.SpaceType) {
				added := &dst.ExprStmt{X: f.placeholder(text)}
				added.Decs.Before, added.Decs.After = space, dst.NewLine
				f.marks.before(added, lines.origin(s.Pos(), s.Pos()))
				*decorated = append(*decorated, added)
			}
			for _, text := range f.before[offset] {
				add(text, own.Decorations().Before)
				own.Decorations().Before = dst.NewLine
			}
			lines.mark(s)
			if to, moves := f.Edits.Moved[offset]; moves {
				moved[to] = append(moved[to], own)
				continue
			}
			*decorated = append(append(*decorated, own), moved[offset]...)
			for _, text := range f.after[offset] {
				add(text, dst.NewLine)
			}
		}
	}
	for _, decl := range syntax.Decls {
		if f.Edits.NotInlined[f.shift+source.Offset(decl.Pos())] {
			forbidInlining(d.Dst.Nodes[decl].Decorations())
		}
		if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
			lines.mark(decl)
		}
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			statements(n.List, &d.Dst.Nodes[n].(*dst.BlockStmt).List)
		case *ast.CaseClause:
			statements(n.Body, &d.Dst.Nodes[n].(*dst.CaseClause).Body)
		case *ast.CommClause:
			statements(n.Body, &d.Dst.Nodes[n].(*dst.CommClause).Body)
		case *ast.CallExpr:
			if c, ok := f.calls[f.shift+source.Offset(n.Lparen)]; ok {
				if c.maker != "" {
					f.wrapBody(d.Dst.Nodes[n].(*dst.CallExpr), c.maker, lines.origin(n.Args[1].Pos(), n.Args[1].End()), lines.origin(n.Pos(), n.Pos()))
				}
				f.replace(d.Dst.Nodes[n].(*dst.CallExpr), c)
			}
		}
		return true
	})
	lines.markRest(syntax)
}

// label wraps the function literals that compiled code must recognize.
func (f *piece) label(source *token.File, tree *dst.File, d *decorator.Decorator) {
	if len(f.Edits.Labels) == 0 {
		return
	}
	dstutil.Apply(tree, nil, func(c *dstutil.Cursor) bool {
		if literal, ok := c.Node().(*dst.FuncLit); ok && d.Ast.Nodes[literal] != nil {
			if label, ok := f.Edits.Labels[f.shift+source.Offset(d.Ast.Nodes[literal].Pos())]; ok {
				wrapped := &dst.CallExpr{Fun: f.placeholder(label.RT + ".Label"), Args: []dst.Expr{f.placeholder(strconv.Quote(label.Name)), literal}}
				for _, name := range label.Captured {
					wrapped.Args = append(wrapped.Args, f.placeholder(label.RT+".Capture(&"+name+")"))
				}
				wrapped.Decs.NodeDecs, literal.Decs.NodeDecs = literal.Decs.NodeDecs, dst.NodeDecs{}
				c.Replace(wrapped)
			}
		}
		return true
	})
}

// forbidInlining gives a function the directive, which needs a line of its own.
func forbidInlining(decs *dst.NodeDecs) {
	if n := len(decs.Start); n > 0 && strings.HasPrefix(decs.Start[n-1], "/*") {
		decs.Start.Append("\n")
	}
	decs.Before = max(decs.Before, dst.NewLine)
	decs.Start.Append("//go:noinline")
}

// wrapBody gives a block a function that returns its body, which keeps its line.
func (f *piece) wrapBody(block *dst.CallExpr, bodyType string, from, call origin) {
	body := block.Args[1]
	returned := &dst.ReturnStmt{Results: []dst.Expr{body}}
	returned.Decs.Before, returned.Decs.After = dst.NewLine, dst.NewLine
	f.marks.before(returned, from)
	maker := &dst.FuncLit{
		Type: &dst.FuncType{Func: true, Params: &dst.FieldList{}, Results: &dst.FieldList{List: []*dst.Field{{Type: f.placeholder(bodyType)}}}},
		Body: &dst.BlockStmt{List: []dst.Stmt{returned}},
	}
	f.marks.closing(maker.Body, call)
	maker.Decs.NodeDecs, *body.Decorations(), block.Args[1] = *body.Decorations(), dst.NodeDecs{}, maker
}

func (f *piece) replace(original *dst.CallExpr, c call) {
	original.Fun = f.placeholder(c.callee)
	if c.first != "" {
		first := f.placeholder(c.first)
		first.Decs.Before = original.Args[0].Decorations().Before
		original.Args = slices.Insert(original.Args, 0, dst.Expr(first))
	}
	if c.last != "" {
		last := f.placeholder(c.last)
		last.Decs.After = original.Args[len(original.Args)-1].Decorations().After
		original.Args = append(original.Args, last)
	}
}

// addImports puts a standard package first and any other last, where gofmt sorts it in.
func (f *piece) addImports(tree *dst.File) {
	isStandard := func(importPath string) bool { return !strings.Contains(strings.Split(importPath, "/")[0], ".") }
	for _, name := range slices.Sorted(maps.Keys(f.Edits.Imports)) {
		if !f.words[name+"."] {
			continue
		}
		importPath := f.Edits.Imports[name]
		spec := &dst.ImportSpec{Path: &dst.BasicLit{Kind: token.STRING, Value: strconv.Quote(importPath)}}
		if spec.Decs.Before = dst.NewLine; name != path.Base(importPath) {
			spec.Name = dst.NewIdent(name)
		}
		var imports *dst.GenDecl
		if len(tree.Decls) > 0 {
			imports, _ = tree.Decls[0].(*dst.GenDecl)
		}
		if imports == nil || imports.Tok != token.IMPORT {
			imports = &dst.GenDecl{Tok: token.IMPORT}
			tree.Decls = slices.Insert(tree.Decls, 0, dst.Decl(imports))
		}
		at := len(imports.Specs)
		if isStandard(importPath) {
			if at = 0; len(imports.Specs) > 0 && !isStandard(imports.Specs[0].(*dst.ImportSpec).Path.Value) {
				spec.Decs.After = dst.EmptyLine
			}
		}
		if last := len(imports.Specs) - 1; last >= 0 && !imports.Lparen {
			imports.Specs[last].Decorations().After = dst.NewLine
		}
		imports.Specs, imports.Lparen, imports.Rparen = slices.Insert(imports.Specs, at, dst.Spec(spec)), true, true
	}
}
