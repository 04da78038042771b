package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"
	"github.com/dave/dst/dstutil"
	"golang.org/x/sync/errgroup"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/ir"
)

// Options say how the rewritten files will be used.
type Options struct {
	// InPlace says that they will replace their sources.
	InPlace bool
}

// Files returns the new contents of the files that a plan changes, by name.
func Files(p *plan.Program, opts Options) (map[string][]byte, error) {
	var files []*file
	used := make(map[string]bool)
	for _, pkg := range p.Packages {
		for _, source := range pkg.Files {
			f := &file{File: source, pkg: pkg.Path, marks: newMarks(source, !opts.InPlace), words: make(map[string]bool)}
			f.generate()
			maps.Copy(used, f.words)
			files = append(files, f)
		}
	}
	files = slices.DeleteFunc(files, func(f *file) bool { return !f.chooseBridges(used) && len(f.calls)+len(f.Edits.Labels) == 0 })

	contents := make([][]byte, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k, f := range files {
		group.Go(func() (err error) {
			if contents[k], err = f.render(); err != nil {
				return fmt.Errorf("rewriting %s, which is a bug in commopt: %w", f.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := make(map[string][]byte)
	for k, f := range files {
		result[f.Name] = contents[k]
	}
	return result, nil
}

// A file is one that is being rewritten.
type file struct {
	*plan.File
	pkg   string
	marks *marks

	calls      map[int]call     // by the offset of the call's parenthesis
	prefetches map[int][]string // by the offset of the next statement
	appended   []string
	words      map[string]bool // of the new code
	pending    []string        // the text of each placeholder
}

// A call is what replaces a call's function, and the arguments that it gains.
type call struct{ callee, first, last string }

func (f *file) space(k *ir.Kernel) string { return k.RT + ".Version1(" + strconv.Quote(f.pkg) + ")" }

func (f *file) compiledCall(kernels []*ir.Kernel) call {
	var versions []string
	for _, k := range kernels {
		versions = append(versions, newEmitter(k, f.marks).function(true))
	}
	k := kernels[0]
	return call{k.RT + ".Block" + suffix(len(k.Index)), f.space(k), strings.Join(versions, ", ")}
}

// copied returns the text of a copied function, with its blocks compiled.
func (f *file) copied(literal *ir.Expr) string {
	return literal.Print(func(x *ir.Expr) string {
		switch {
		case x.Kind == ir.Line:
			return "\n" + f.marks.at(x.Pos)
		case x.Kernels != nil:
			c := f.compiledCall(x.Kernels)
			// The lines after it go on from the original's last.
			last := strings.TrimSuffix(c.last, "}") + f.marks.at(x.Pos) + "}"
			return fmt.Sprintf("%s(%s, %s, %s, %s)", c.callee, c.first, f.copied(x.Args[0]), f.copied(x.Args[1]), last)
		}
		return ""
	})
}

func (f *file) generate() {
	f.calls, f.prefetches = make(map[int]call), make(map[int][]string)
	for _, b := range f.Edits.Blocks {
		f.calls[b.Offset] = f.compiledCall(b.Kernels)
	}
	for _, c := range f.Edits.Copies {
		f.calls[c.Offset] = call{callee: f.copied(c.Literal)}
		if c.Receiver != nil {
			f.calls[c.Offset] = call{callee: f.calls[c.Offset].callee, first: f.copied(c.Receiver)}
		}
	}
	for _, label := range f.Edits.Labels {
		f.noteWords(label.RT + ".Label")
	}
	for _, c := range f.calls {
		f.noteWords(c.callee + ";" + c.first + ";" + c.last)
	}
	for _, p := range f.Edits.Prefetches {
		e := newEmitter(p.Kernel, f.marks)
		text := fmt.Sprintf("// Ask now for what the block below reads.\n%s%s.Prefetch(%s, func() %s { return %s }, %s)",
			f.marks.at(p.Block), p.Kernel.RT, f.space(p.Kernel), p.DomainType, e.expr(p.Domain), e.function(false))
		f.prefetches[p.Offset] = append(f.prefetches[p.Offset], text)
		f.noteWords(text)
	}
}

// noteWords records the identifiers of some code, with a dot after those that may name a package.
func (f *file) noteWords(text string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for qualifier, previous := "", token.ILLEGAL; previous != token.EOF; {
		_, kind, word := s.Scan()
		if kind == token.PERIOD && qualifier != "" {
			f.words[qualifier+"."] = true
		}
		if qualifier = ""; kind == token.IDENT {
			if f.words[word] = true; previous != token.PERIOD {
				qualifier = word
			}
		}
		previous = kind
	}
}

func (f *file) chooseBridges(used map[string]bool) bool {
	for _, name := range slices.Sorted(maps.Keys(f.Edits.Bridges)) {
		if used[name] {
			f.appended = append(f.appended, f.Edits.Bridges[name])
			f.noteWords(f.Edits.Bridges[name])
		}
	}
	return f.appended != nil
}

// render changes the user's syntax tree, with placeholders for the new code,
// which is text and is formatted with the whole.
func (f *file) render() ([]byte, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, f.Name, f.Source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	d := decorator.NewDecorator(fset)
	tree, err := d.DecorateFile(syntax)
	if err != nil {
		return nil, err
	}
	f.edit(fset, syntax, d)
	f.label(fset.File(syntax.FileStart), tree, d)
	f.addImports(tree)

	var printed bytes.Buffer
	if err := decorator.Fprint(&printed, tree); err != nil {
		return nil, err
	}
	text := f.fill(printed.String())
	if f.Edits.Idle != "" {
		f.appended = append(f.appended, f.Edits.Idle)
	}
	for _, declaration := range f.appended {
		text += "\n" + declaration + "\n"
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, err
	}
	return f.marks.resolve(formatted)
}

func (f *file) edit(fset *token.FileSet, syntax *ast.File, d *decorator.Decorator) {
	source := fset.File(syntax.FileStart)
	mark := func(n ast.Node) {
		line := source.LineStart(source.PositionFor(n.Pos(), false).Line)
		starts := len(bytes.TrimSpace(f.Source[source.Offset(line):source.Offset(n.Pos())])) == 0
		if text := f.marks.at(fset.Position(n.Pos())); text != "" && starts {
			d.Dst.Nodes[n].Decorations().Start.Append(strings.TrimSuffix(text, "\n"))
		}
	}
	statements := func(list []ast.Stmt, decorated *[]dst.Stmt) {
		*decorated = nil
		for _, s := range list {
			for _, text := range f.prefetches[source.Offset(s.Pos())] {
				prefetch := &dst.ExprStmt{X: f.placeholder(text)}
				prefetch.Decs.Before, prefetch.Decs.After = d.Dst.Nodes[s].Decorations().Before, dst.NewLine
				d.Dst.Nodes[s].Decorations().Before = dst.NewLine
				*decorated = append(*decorated, prefetch)
			}
			mark(s)
			*decorated = append(*decorated, d.Dst.Nodes[s].(dst.Stmt))
		}
	}
	for _, decl := range syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
			mark(decl)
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
			if c, ok := f.calls[source.Offset(n.Lparen)]; ok {
				f.replace(d.Dst.Nodes[n].(*dst.CallExpr), c)
			}
		}
		return true
	})
}

// label wraps the function literals that compiled code must recognize.
func (f *file) label(source *token.File, tree *dst.File, d *decorator.Decorator) {
	if len(f.Edits.Labels) == 0 {
		return
	}
	dstutil.Apply(tree, nil, func(c *dstutil.Cursor) bool {
		if literal, ok := c.Node().(*dst.FuncLit); ok {
			if label, ok := f.Edits.Labels[source.Offset(d.Ast.Nodes[literal].Pos())]; ok {
				wrapped := &dst.CallExpr{Fun: f.placeholder(label.RT + ".Label"), Args: []dst.Expr{f.placeholder(strconv.Quote(label.Name)), literal}}
				wrapped.Decs.NodeDecs, literal.Decs.NodeDecs = literal.Decs.NodeDecs, dst.NodeDecs{}
				c.Replace(wrapped)
			}
		}
		return true
	})
}

func (f *file) replace(original *dst.CallExpr, c call) {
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

func (f *file) placeholder(text string) *dst.Ident {
	f.pending = append(f.pending, text)
	return dst.NewIdent(fmt.Sprintf("%s%d_", f.marks.nonce+"_", len(f.pending)-1))
}

func (f *file) fill(text string) string {
	var b strings.Builder
	for k, part := range strings.Split(text, f.marks.nonce+"_") {
		if number, rest, _ := strings.Cut(part, "_"); k > 0 {
			n, _ := strconv.Atoi(number)
			part = f.pending[n] + rest
		}
		b.WriteString(part)
	}
	return b.String()
}

// addImports puts a standard package first and any other last, where gofmt sorts it in.
func (f *file) addImports(tree *dst.File) {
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

func suffix(dims int) string { return [...]string{"", "", "2", "3"}[dims] }
