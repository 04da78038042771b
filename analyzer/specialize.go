package analyzer

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/commopt/commopt/analyzer/internal/lower"
	"github.com/commopt/commopt/analyzer/internal/scope"
	"github.com/commopt/commopt/internal/compiler/ir"
)

// A block that calls a function or an interface which was passed in cannot be
// compiled where it stands. So the function around it is copied to each of its
// calls, and compiled there. If a caller only passes its own parameter on, the
// caller is copied in turn.

// maxCopyDepth is how many calls may lie between a closure and the block that runs it.
const maxCopyDepth = 4

type specializer struct {
	*planner
	wanted map[ast.Node]bool // the functions to copy
	copies map[token.Pos]*copied
}

// copied is the outcome for one call.
type copied struct {
	edit   ir.Copy
	blocks []*block
}

func (p *planner) specialize() {
	s := &specializer{p, make(map[ast.Node]bool), make(map[token.Pos]*copied)}
	replaced := make(map[*block]bool)
	for _, b := range p.blocks {
		if host := p.hostOf(b.stack); b.versions == nil && host != nil && b.file.Source != nil {
			replaced[b] = s.copyToCallers(b, host, 1)
		}
	}
	p.blocks = slices.DeleteFunc(p.blocks, func(b *block) bool { return replaced[b] })
	for _, pos := range slices.Sorted(maps.Keys(s.copies)) {
		edits := p.edits.Of(p.view.File(pos))
		p.copied[pos] = true
		edits.Copies, p.blocks = append(edits.Copies, s.copies[pos].edit), append(p.blocks, s.copies[pos].blocks...)
	}
}

// hostOf returns the innermost function of a stack that takes a function or an interface.
func (p *planner) hostOf(stack []ast.Node) ast.Node {
	for _, n := range slices.Backward(stack) {
		if lower.MayBeCopied(p.view.File(stack[len(stack)-1].Pos()).Info, n) {
			return n
		}
	}
	return nil
}

// copyToCallers reports whether b is compiled in every run that reaches it through host.
func (s *specializer) copyToCallers(b *block, host ast.Node, depth int) (all bool) {
	s.wanted[host] = true
	calls, all := s.oracle.Callers(host), true
	for _, lparen := range calls {
		file := s.view.File(lparen)
		if file == nil || file.Source == nil {
			all = false
			continue
		}
		path, _ := astutil.PathEnclosingInterval(file.AST, lparen, lparen+1)
		slices.Reverse(path)
		call, ok := path[len(path)-1].(*ast.CallExpr)
		if ok && s.copyTo(call, host, b) {
			continue
		}
		outer := s.hostOf(path)
		all = outer != nil && outer != host && depth < maxCopyDepth && s.copyToCallers(b, outer, depth+1) && all
	}
	return all && len(calls) > 0
}

// copyTo keeps the copy for a call if b is compiled in it.
func (s *specializer) copyTo(call *ast.CallExpr, host ast.Node, b *block) bool {
	c := &copied{edit: ir.Copy{Offset: s.view.File(call.Pos()).Offset(call.Lparen)}}
	copier := &lower.Copier{
		Wanted: func(syntax ast.Node) bool { return s.wanted[syntax] },
		Block: func(inner *ast.CallExpr, context lower.Context) []*ir.Kernel {
			original := s.byCall[inner]
			if original == nil {
				return nil
			}
			clone := &block{file: original.file, call: inner, callee: original.callee, stack: original.stack, home: context.Scope.File, copied: true}
			s.compile(clone, context)
			clone.Caller, c.blocks = s.view.Fset.Position(call.Pos()), append(c.blocks, clone)
			return clone.kernels()
		},
	}
	context := lower.Context{View: s.view, Oracle: s.oracle, Scope: scope.At(s.view, s.edits, call.Pos())}
	if guarded(func() { c.edit.Literal, c.edit.Receiver = copier.Copy(context, call, host) }) != nil {
		return false
	}
	clones := slices.DeleteFunc(slices.Clone(c.blocks), func(clone *block) bool { return clone.call != b.call })
	if len(clones) == 0 || slices.ContainsFunc(clones, func(clone *block) bool { return clone.versions == nil }) {
		return false
	}
	s.copies[call.Lparen] = c
	return true
}
